package signalfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ErrNoChannel is within the error of a CH list that names a channel which the file lacks.
var ErrNoChannel = errors.New("no channel")

// channelFinder resolves CH lists: comma-separated names, zero-based indices and inclusive ranges.
type channelFinder struct {
	channels []Channel
	byName   map[string][]int
}

func newChannelFinder(channels []Channel) *channelFinder {
	f := &channelFinder{channels: channels, byName: make(map[string][]int, len(channels))}
	for i, c := range channels {
		f.byName[c.Name] = append(f.byName[c.Name], i)
		if c.Unit != "" {
			f.byName[c.heading()] = append(f.byName[c.heading()], i)
		}
	}
	return f
}

// resolve returns the indices that list names, each once, in order of first mention.
func (f *channelFinder) resolve(list string) ([]int, error) {
	if list == "" {
		return allIndices(len(f.channels)), nil
	}
	items, err := f.resolveItems(list)
	return withoutRepeats(slices.Concat(items...)), err
}

// resolveItems returns the indices that each item of a list names.
func (f *channelFinder) resolveItems(list string) ([][]int, error) {
	items := strings.Split(list, ",")
	if _, nameWithComma := f.byName[list]; nameWithComma {
		items = []string{list}
	}
	var indices [][]int
	for _, item := range items {
		found, err := f.item(strings.TrimSpace(item))
		if err != nil {
			return nil, fmt.Errorf("channel list %q: %w", list, err)
		}
		indices = append(indices, found)
	}
	return indices, nil
}

func (f *channelFinder) item(item string) ([]int, error) {
	if name, ok := strings.CutPrefix(item, "name:"); ok {
		return f.named(name)
	}
	if span, ok := strings.CutPrefix(item, "index:"); ok {
		return f.span(span)
	}
	if _, _, isSpan := parseSpan(item); !isSpan {
		return f.named(item)
	}
	byIndex, err := f.span(item)
	byName := f.byName[item]
	switch {
	case byName == nil || slices.Equal(byName, byIndex):
		return byIndex, err
	case err != nil:
		return f.named(item)
	}
	return nil, fmt.Errorf("%[1]s is an index and also the name of channel %[2]d; write index:%[1]s or name:%[1]s", item, byName[0])
}

func (f *channelFinder) span(text string) ([]int, error) {
	first, last, ok := parseSpan(text)
	switch {
	case !ok:
		return nil, fmt.Errorf("%q is not an index or a range such as 0-6", text)
	case first > last:
		return nil, fmt.Errorf("the range %s runs backwards; write %d-%d", text, last, first)
	case last >= len(f.channels):
		return nil, fmt.Errorf("there is %w %d; the indices are 0 to %d", ErrNoChannel, last, len(f.channels)-1)
	}
	indices := allIndices(last - first + 1)
	for i := range indices {
		indices[i] += first
	}
	return indices, nil
}

func (f *channelFinder) named(name string) ([]int, error) {
	found := f.byName[name]
	if found == nil {
		for i, c := range f.channels {
			if strings.EqualFold(appearance(c.Name), appearance(name)) {
				found = append(found, i)
			}
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%q names channels %s; choose by index", name, formatIndices(found))
	}
	if found == nil {
		return nil, fmt.Errorf("%w is named %q; the names are %s", ErrNoChannel, name, abridge(channelNames(f.channels)))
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

// formatIndices writes indices as a CH list, with runs as ranges.
func formatIndices(indices []int) string {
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

func allIndices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func withoutRepeats(indices []int) []int {
	seen := make(map[int]bool, len(indices))
	return slices.DeleteFunc(indices, func(i int) bool {
		repeat := seen[i]
		seen[i] = true
		return repeat
	})
}

func channelNames(channels []Channel) []string {
	names := make([]string, len(channels))
	for i, c := range channels {
		names[i] = c.Name
	}
	return names
}

// abridge joins a list for a message, which must stay readable at thousands of channels.
func abridge(items []string) string {
	const shown = 8
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
