package table

import (
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

var delimiterNames = map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": whitespace}

// sniffCells bounds the work of trying each delimiter on a very wide table.
const sniffCells = 256

// A trial is the later rows of the sample as one delimiter splits them, without the comments.
type trial [][]string

func newTrial(first []string, delimiter rune) trial {
	var t trial
	for _, row := range body(splitSample(first, 0, delimiter)) {
		if !isComment(row.cells, len(row.cells)) {
			t = append(t, row.cells[:min(len(row.cells), sniffCells)])
		}
	}
	return t
}

// mostRows reports whether at least half of the rows are split, and pass a test.
func (t trial) mostRows(test func(cells []string) bool) bool {
	passed := 0
	for _, cells := range t {
		if len(cells) > 1 && test(cells) {
			passed++
		}
	}
	return passed > 0 && 2*passed >= len(t)
}

// unexplained counts the bytes in cells that are not numbers, gaps or times.
func (t trial) unexplained() (n int) {
	for _, cells := range t {
		for _, text := range cells {
			if _, isTime := clock.Parse(text); !isTime && !isValue(text) && !cell.IsGap(text) {
				n += len(text)
			}
		}
	}
	return n
}

func hasValue(cells []string) bool {
	return slices.ContainsFunc(cells, func(text string) bool { return isValue(text) || cell.IsMissing(text) || cell.IsComplex(text) })
}

func areSpacedNumbers(cells []string) bool {
	return countValues(cells) == len(cells) && !strings.HasSuffix(cells[0], ",") && !strings.HasPrefix(cells[1], ",")
}

// sniffDelimiter returns the first delimiter that splits most rows and leaves a number in them. The comma
// may be a decimal mark, so it goes before a tab, semicolon or pipe only if it explains more of the text.
func sniffDelimiter(first []string) rune {
	commas := newTrial(first, ',')
	for _, delimiter := range []rune{'\t', ';', '|'} {
		if t := newTrial(first, delimiter); t.mostRows(hasValue) {
			if commas.mostRows(hasValue) && commas.unexplained() < t.unexplained() {
				return ','
			}
			return delimiter
		}
	}
	switch spaces := newTrial(first, whitespace); {
	case spaces.mostRows(areSpacedNumbers):
		return whitespace
	case commas.mostRows(hasValue):
		return ','
	case spaces.mostRows(hasValue):
		return whitespace
	}
	return noDelimiter
}
