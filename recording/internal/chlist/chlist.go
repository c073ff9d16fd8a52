// Package chlist resolves lists of channels, such as "0-6,Fp1" or "EEG*,!EEG 12".
package chlist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// ErrNoChannel is within the error of a channel list that names a channel which the file lacks.
var ErrNoChannel = errors.New("no channel")

// Finder resolves channel lists: comma-separated names, patterns, zero-based indices and inclusive ranges.
// An item that starts with ! is left out, from the other items or, if there are none, from all channels of numbers.
type Finder struct {
	channels []format.Channel
	// byName is made only after a few searches, since a file may have millions of channels.
	byName   map[string][]int
	searches int
}

// NewFinder returns a Finder for a file's channels.
func NewFinder(channels []format.Channel) *Finder { return &Finder{channels: channels} }

// exactly returns the channels that have a name, with or without their unit.
func (f *Finder) exactly(name string) []int {
	const fewSearches = 8
	f.searches++
	if f.byName == nil && f.searches > fewSearches {
		f.byName = f.index(func(string) bool { return true })
	}
	if f.byName != nil {
		return f.byName[name]
	}
	return f.index(func(other string) bool { return other == name })[name]
}

func (f *Finder) index(wanted func(name string) bool) map[string][]int {
	byName := map[string][]int{}
	for i, c := range f.channels {
		if wanted(c.Name) {
			byName[c.Name] = append(byName[c.Name], i)
		}
		if heading := format.Heading(c); c.Unit != "" && wanted(heading) {
			byName[heading] = append(byName[heading], i)
		}
	}
	return byName
}

// Resolve returns the indices that list names, each once, in order of first mention.
func (f *Finder) Resolve(list string) ([]int, error) {
	if list == "" {
		return pick.All(len(f.channels)), nil
	}
	listed, _, err := f.resolve(list)
	return listed, err
}

// Singles returns the indices that a list gives one by one, and not as part of a range or a pattern.
func (f *Finder) Singles(list string) ([]int, error) {
	_, singles, err := f.resolve(list)
	return singles, err
}

func (f *Finder) resolve(list string) (listed, singles []int, err error) {
	items := strings.Split(list, ",")
	if len(items) > 1 && f.exactly(list) != nil {
		items = []string{list}
	}
	var excluded []int
	for _, item := range items {
		item = strings.TrimSpace(item)
		excludes := strings.HasPrefix(item, "!") && f.exactly(item) == nil
		if excludes {
			item = strings.TrimSpace(item[1:])
		}
		found, err := f.item(item)
		switch {
		case err != nil:
			return nil, nil, &message.ValueError{Value: list, Err: fmt.Errorf("channel list %q: %w", list, err)}
		case excludes:
			excluded = append(excluded, found...)
			continue
		case len(found) == 1 && !f.isPattern(item):
			singles = append(singles, found[0])
		}
		listed = append(listed, found...)
	}
	if excluded == nil {
		return WithoutRepeats(listed), singles, nil
	}
	if listed == nil {
		listed = slices.DeleteFunc(pick.All(len(f.channels)), func(i int) bool { return f.channels[i].Text })
	}
	isExcluded := pick.Mask(excluded, len(f.channels))
	listed = slices.DeleteFunc(WithoutRepeats(listed), func(i int) bool { return isExcluded[i] })
	if len(listed) == 0 {
		return nil, nil, &message.ValueError{Value: list, Err: fmt.Errorf("channel list %q leaves out every channel", list)}
	}
	return listed, singles, nil
}

func (f *Finder) item(item string) ([]int, error) {
	if name, ok := strings.CutPrefix(item, "name:"); ok {
		return f.named(name)
	}
	if span, ok := strings.CutPrefix(item, "index:"); ok {
		return f.span(span)
	}
	if f.isPattern(item) {
		return f.matching(item)
	}
	if _, _, isSpan := parseSpan(item); !isSpan {
		return f.named(item)
	}
	byIndex, err := f.span(item)
	byName := f.exactly(item)
	switch {
	case byName == nil || slices.Equal(byName, byIndex):
		return byIndex, err
	case err != nil:
		return f.named(item)
	}
	return nil, fmt.Errorf("%[1]s is an index and also the name of channel %[2]d; write index:%[1]s or name:%[1]s", item, byName[0])
}

func (f *Finder) span(text string) ([]int, error) {
	first, last, ok := parseSpan(text)
	switch {
	case !ok:
		return nil, fmt.Errorf("%q is not an index or a range such as 0-6", text)
	case first > last:
		return nil, fmt.Errorf("the range %s runs backwards; write %d-%d", text, last, first)
	case last >= len(f.channels):
		return nil, fmt.Errorf("there is %w %d; the indices are 0 to %d", ErrNoChannel, last, len(f.channels)-1)
	}
	indices := pick.All(last - first + 1)
	for i := range indices {
		indices[i] += first
	}
	return indices, nil
}

func (f *Finder) named(name string) ([]int, error) {
	found := f.exactly(name)
	if found == nil {
		for i, c := range f.channels {
			if strings.EqualFold(cell.Appearance(c.Name), cell.Appearance(name)) {
				found = append(found, i)
			}
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%q names channels %s; choose by index", name, Spell(found))
	}
	if found == nil {
		return nil, fmt.Errorf("%w is named %q; the names are %s", ErrNoChannel, name, phrase.List(format.Names(f.channels)))
	}
	return found, nil
}

func parseSpan(text string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	a, errA := strconv.ParseUint(strings.TrimSpace(from), 10, 31)
	b, errB := strconv.ParseUint(strings.TrimSpace(to), 10, 31)
	return int(a), int(b), errA == nil && errB == nil
}

// Spell writes indices as a channel list, with runs as ranges.
func Spell(indices []int) string {
	var items []string
	for start := 0; start < len(indices); {
		end := start
		for end+1 < len(indices) && indices[end+1] == indices[end]+1 {
			end++
		}
		item := strconv.Itoa(indices[start])
		if end > start {
			item += "-" + strconv.Itoa(indices[end])
		}
		items = append(items, item)
		start = end + 1
	}
	return strings.Join(items, ",")
}

// WithoutRepeats keeps the first mention of each index.
func WithoutRepeats(indices []int) []int {
	if len(indices) == 0 {
		return indices
	}
	seen := make([]bool, slices.Max(indices)+1)
	return slices.DeleteFunc(indices, func(i int) bool {
		repeat := seen[i]
		seen[i] = true
		return repeat
	})
}
