package signalfile

import (
	"fmt"
	"strconv"
)

// maxChannels bounds what a header or an option may claim, before anything is allocated for it.
const maxChannels = 1 << 21

// Unknown is the length of a stream that has not been read to its end.
const Unknown = -1

// Channel is one signal of a file.
type Channel struct {
	Index  int     `json:"index"` // in the file, as CH lists count
	Name   string  `json:"name"`  // "ch" and the index if the file gives none
	Unit   string  `json:"unit,omitempty"`
	Rate   float64 `json:"rate,omitempty"` // samples a second; 0 if not known
	Length int64   `json:"samples"`        // or Unknown; blocks hold NaN past it
	Text   bool    `json:"text,omitempty"` // a column of words, read only as labels
	// Trigger is set if the header says, other than by the name, that the channel holds event codes.
	Trigger bool `json:"-"`
	// Classes are the two labels of a channel in [Options.Labels], for which blocks hold 0 and 1.
	Classes []string `json:"-"`
}

// Info is what a file holds.
type Info struct {
	Path     string    `json:"path"`
	Format   Format    `json:"format"`
	Encoding string    `json:"encoding"`       // how samples are stored, in words
	Rows     int64     `json:"samples"`        // of the longest channel, or Unknown
	Rate     float64   `json:"rate,omitempty"` // 0 if not known, or if the channels differ
	Time     []string  `json:"time_columns,omitempty"`
	Long     bool      `json:"long,omitempty"` // a table of series, time and value
	Channels []Channel `json:"channels"`
	Notes    []string  `json:"notes,omitempty"` // what was skipped or assumed, for the user
}

// heading is the channel's name with its unit, as a table's header holds it.
func (c Channel) heading() string {
	if c.Unit == "" {
		return c.Name
	}
	return c.Name + " [" + c.Unit + "]"
}

func defaultName(index int) string { return "ch" + strconv.Itoa(index) }

// unnamedChannels returns the channels of a format that has no names.
func unnamedChannels(count int, length int64, rate float64) []Channel {
	channels := make([]Channel, count)
	for i := range channels {
		channels[i] = Channel{Index: i, Name: defaultName(i), Rate: rate, Length: length}
	}
	return channels
}

// setChannels also derives the rows and the rate that the channels share.
func (info *Info) setChannels(channels []Channel) {
	info.Channels, info.Rows, info.Rate = channels, Unknown, channels[0].Rate
	for _, c := range channels {
		info.Rows = max(info.Rows, c.Length)
		if c.Rate != info.Rate {
			info.Rate = 0
		}
	}
}

func cutOff(have, want int64) error {
	return fmt.Errorf("the file is cut off: its header promises %d bytes of samples and %d are there; copy or export it again", want, have)
}
