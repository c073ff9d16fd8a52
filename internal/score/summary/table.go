package summary

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"github.com/rffbank/rffbank/bank"
)

const (
	maxListed    = 16 // more channels than this are cut down to the worst and the best
	worstListed  = 5
	bestListed   = 2
	maxNamed     = 6 // on one line of remarks
	maxNameWidth = 28
)

// Table returns the summary as text for a terminal: about 25 lines at most, however many channels there are.
func (s Summary) Table() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s, %s\n", s.Job, quantity(len(s.Channels), "channel"), quantity(s.Rows, "row"))
	b.WriteString(s.Headline() + "\n")
	if rows := s.tableRows(); len(rows) > 0 {
		b.WriteString("\n")
		writeColumns(&b, append([][]string{s.heading()}, rows...))
	}
	if remarks := s.Remarks(); len(remarks) > 0 {
		b.WriteString("\n" + strings.Join(remarks, "\n") + "\n")
	}
	return b.String()
}

// Headline returns the result in one sentence.
func (s Summary) Headline() string {
	if s.Array != nil {
		return s.Array.headline()
	}
	if s.Job == bank.Clean {
		return fmt.Sprintf("Replaced %s (%.2f%%) and filled %s of %s missing.", quantity(s.Total.Replaced, "sample"),
			s.Total.ReplacedPercent(), comma(s.Total.Filled), comma(s.Total.Missing))
	}
	if s.HeadlineGain == nil {
		return "No channel could be scored."
	}
	return fmt.Sprintf("Median gain against %s: %s over the second half, %s overall.",
		s.Baseline, decibels(s.HeadlineGain), decibels(s.Median.RawOverall))
}

// Remarks returns a sentence for each thing that needs attention, naming the first few channels.
func (s Summary) Remarks() []string {
	var remarks []string
	if s.Array != nil {
		remarks = s.Array.remarks()
	}
	name := func(what string, is func(Channel) bool) {
		if list, count := s.list(is); count > 0 {
			remarks = append(remarks, what+": "+list)
		}
	}
	name("Passed through as a trigger", func(c Channel) bool { return c.Status == Trigger })
	name("Passed through, as it is not data", func(c Channel) bool { return c.Status == Auxiliary })
	name("Dead, every sample missing", func(c Channel) bool { return c.Status == Empty })
	name("Dead, flat", func(c Channel) bool { return c.Status == Flat })
	name("Flat or missing over the second half", func(c Channel) bool { return c.Status == Stopped })
	name("Too short to learn", func(c Channel) bool { return c.Status == Short })
	name("Too many gaps to score", func(c Channel) bool { return c.Status == Sparse })
	name("Reset after a numerical failure", func(c Channel) bool { return c.Resets > 0 })
	name("Recalibrated", func(c Channel) bool { return c.Recalibrations > 0 })
	if s.Total.Impulses > 0 && s.Median.SecondHalf != nil && decibels(s.Median.RawSecondHalf) != decibels(s.Median.SecondHalf) {
		remarks = append(remarks, fmt.Sprintf("Without %s (far from both baseline and filter), the second-half median would be %s.",
			quantity(s.Total.Impulses, "impulse"), decibels(s.Median.SecondHalf)))
	}
	return remarks
}

// list names the first few channels of a kind, and counts them all.
func (s Summary) list(is func(Channel) bool) (list string, count int) {
	var names []string
	for _, c := range s.Channels {
		if !is(c) {
			continue
		}
		count++
		if count <= maxNamed {
			names = append(names, label(c))
		}
	}
	list = strings.Join(names, ", ")
	if count > maxNamed {
		list += fmt.Sprintf(" and %s more", comma(count-maxNamed))
	}
	return list, count
}

func (s Summary) heading() []string {
	if s.Job == bank.Clean {
		return []string{"channel", "replaced", "share", "missing", "filled"}
	}
	return []string{"channel", "second half", "overall", "impulses", "missing"}
}

func (s Summary) tableRows() [][]string {
	notOK := func(c Channel) bool { return c.Status != OK }
	listed := slices.DeleteFunc(slices.Clone(s.Channels), notOK)
	if len(listed) <= maxListed {
		return s.cells(listed)
	}
	ranked := slices.DeleteFunc(s.WorstFirst(), notOK)
	between := fmt.Sprintf("(%s between)", comma(len(ranked)-worstListed-bestListed))
	return slices.Concat(s.cells(ranked[:worstListed]), [][]string{{between}}, s.cells(ranked[len(ranked)-bestListed:]))
}

func (s Summary) cells(channels []Channel) [][]string {
	rows := make([][]string, len(channels))
	for i, c := range channels {
		if s.Job == bank.Clean {
			rows[i] = []string{label(c), comma(c.Replaced), fmt.Sprintf("%.2f%%", c.ReplacedPercent()), comma(c.Missing), comma(c.Filled)}
		} else {
			rows[i] = []string{label(c), decibels(c.RawSecondHalf), decibels(c.RawOverall), comma(c.Impulses), comma(c.Missing)}
		}
	}
	return rows
}

// writeColumns aligns the first column left and the others right. text/tabwriter can do neither
// that nor measure wide characters.
func writeColumns(b *strings.Builder, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, row := range rows {
		b.WriteString("  " + row[0])
		gap := widths[0] - uniseg.StringWidth(row[0])
		for i, cell := range row[1:] {
			fmt.Fprintf(b, "%*s", gap+3+widths[i+1], cell)
			gap = 0
		}
		b.WriteString("\n")
	}
}

func label(c Channel) string {
	if strings.TrimSpace(c.Name) == "" {
		return fmt.Sprintf("#%d", c.Index)
	}
	return printable(c.Name)
}

// printable returns a name shortened, and without the control and direction characters with which a file
// could redraw the terminal.
func printable(text string) string {
	name := []rune(text)
	for i, r := range name {
		if !unicode.IsGraphic(r) {
			name[i] = unicode.ReplacementChar
		}
	}
	// Names in a fleet tend to differ at the end, so the middle goes.
	if len(name) > maxNameWidth {
		return string(name[:maxNameWidth/2]) + "…" + string(name[len(name)-maxNameWidth/2+1:])
	}
	return string(name)
}

func decibels(gain *float64) string { return fmt.Sprintf("%+.1f dB", *gain) }

func comma(n int) string { return humanize.Comma(int64(n)) }

func quantity(n int, noun string) string { return comma(n) + " " + english.PluralWord(n, noun, "") }
