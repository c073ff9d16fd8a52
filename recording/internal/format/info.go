package format

import (
	"strconv"

	"github.com/rffbank/rffbank/internal/text/phrase"
)

// MaxChannels bounds what a header or an option may claim, before anything is allocated for it.
const MaxChannels = 1 << 21

// Unknown is the length of a stream that has not been read to its end.
const Unknown = -1

// Channel is one signal of a file.
type Channel struct {
	Index  int     `json:"index"` // in the file, as channel lists count
	Name   string  `json:"name"`  // "ch" and the index if the file gives none
	Unit   string  `json:"unit,omitempty"`
	Rate   float64 `json:"rate,omitempty"` // samples a second; 0 if not known
	Length int64   `json:"samples"`        // or Unknown; blocks hold NaN past it
	Text   bool    `json:"text,omitempty"` // a column of words, read only as labels
	// Seasons are the calendar's cycles in rows, shortest first: 24, 168 and 8765.82 for hourly rows.
	// They are known only where rows are placed by their times.
	Seasons []float64 `json:"-"`
	// Trigger is set if the header says, other than by the name, that the channel holds event codes.
	Trigger bool `json:"-"`
	// Offset has been taken off the samples that blocks hold, so that float32 keeps their changes. See Reader.Centre.
	Offset float64 `json:"-"`
	// Auxiliary is set if the source, which is then Typed, gives it a type that is not the recording's data, such as an eye's or a head's position.
	Auxiliary bool `json:"-"`
	// Bad is set if the source marks it as bad.
	Bad bool `json:"-"`
	// Breaks lists, in order, the rows that the source declares not to follow on from the row before.
	Breaks []int64 `json:"-"`
	// Sorted is set for a channel of labels in a file whose classes come in long runs.
	Sorted bool `json:"-"`
	// Classes are the two labels of a channel in Options.Labels, for which blocks hold 0 and 1.
	Classes []string `json:"-"`
}

// Info is what a file holds.
type Info struct {
	Path     string   `json:"path"`
	Format   Name     `json:"format"`
	Encoding string   `json:"encoding"`       // how samples are stored, in words
	Rows     int64    `json:"samples"`        // of the longest channel, or Unknown
	Rate     float64  `json:"rate,omitempty"` // 0 if not known, or if the channels differ
	Time     []string `json:"time_columns,omitempty"`
	Long     bool     `json:"long,omitempty"` // a table of series, time and value
	// Live is set for a long table that is read in the order of its rows. Its one channel holds the values of all series.
	Live bool `json:"-"`
	// Typed is set if the source says which channels are Auxiliary, so that their names need not.
	Typed    bool      `json:"-"`
	Channels []Channel `json:"channels"`
	Notes    []string  `json:"notes,omitempty"` // what was skipped or assumed
	Warnings []string  `json:"warnings"`        // what is wrong with the file
}

// Heading is the channel's name with its unit, as a table's header holds it.
func Heading(c Channel) string {
	if c.Unit == "" {
		return c.Name
	}
	return c.Name + " [" + c.Unit + "]"
}

// DefaultName is the name of a channel that the file does not name.
func DefaultName(index int) string { return "ch" + strconv.Itoa(index) }

// UnnamedChannels returns the channels of a format that has no names.
func UnnamedChannels(count int, length int64, rate float64) []Channel {
	channels := make([]Channel, count)
	for i := range channels {
		channels[i] = Channel{Index: i, Name: DefaultName(i), Rate: rate, Length: length}
	}
	return channels
}

// SetChannels also derives the rows and the rate that the channels share.
func SetChannels(info *Info, channels []Channel) {
	info.Channels, info.Rows, info.Rate = channels, Unknown, channels[0].Rate
	for _, c := range channels {
		info.Rows = max(info.Rows, c.Length)
		if c.Rate != info.Rate {
			info.Rate = 0
		}
	}
}

// Names returns the channels' names.
func Names(channels []Channel) []string {
	names := make([]string, len(channels))
	for i, c := range channels {
		names[i] = c.Name
	}
	return names
}

// Tidy removes the rounding error of a division, so that 51/0.102 is 500.
func Tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64) // reads what was just written
	return v
}

// LeftOut returns the note on columns of text that are not read, or none if there are none.
func LeftOut(names []string) []string {
	if names == nil {
		return nil
	}
	return []string{"left out, because they hold text: " + phrase.Names(names)}
}
