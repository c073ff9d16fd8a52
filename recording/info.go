package recording

import (
	"github.com/rffbank/rffbank/recording/internal/chlist"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Info is what a file holds: its Path, Format, Rows, Rate, Channels and Time columns, with Notes on what was
// assumed and Warnings of what is wrong with it.
type Info = format.Info

// Channel is one signal of a file: its Index, Name, Unit, Rate and Length, and what the file says of it.
//
//   - Text is set for a column of words, and Trigger for event codes or a counter. Auxiliary and Bad are the source's own marks.
//   - Breaks lists the rows that do not follow on from the row before.
//   - Classes and Sorted describe a channel of [Options.Labels].
//   - Seasons, in rows, are set by [Reader.PlaceByTime], and Offset by [Reader.Centre].
type Channel = format.Channel

// Unknown is the length of a stream that has not been read to its end.
const Unknown = format.Unknown

// ErrNoChannel is within the error of a channel list that names a channel which the file lacks.
var ErrNoChannel = chlist.ErrNoChannel
