// Package format is the interface between package recording and each file format.
//
// A format is a folder beneath this one that knows nothing of the others. It declares a [Format], whose Open
// returns a [Source] with a [Decoder], and whose Create returns an [Encoder]. One line in recording/formats.go lists it.
package format

import (
	"errors"

	"github.com/rffbank/rffbank/recording/internal/clock"
)

// Format is a way of storing a recording.
type Format struct {
	// Extensions are in lower case, without the dot. The first is the format's name.
	Extensions []string
	Open       func(Input, Options) (*Source, error)
	// Create is nil if the format is only read.
	Create func(*Output) (Encoder, error)

	// Streams is set if the format is read and written from start to end, and so suits a pipe or gzip.
	Streams bool
	// HoldsText is set if a label can be written as text.
	HoldsText bool
	// Folders is set if a recording may be a folder of files. Its Input then has no File.
	Folders bool
	// Recognise is nil, or reports whether a file's first bytes are this format's signature.
	Recognise func(head []byte) bool
	// Companions is nil, or returns the other files that belong to a recording.
	Companions func(path string) []string
}

// Name returns the format's usual extension.
func (f Format) Name() Name { return Name(f.Extensions[0]) }

// Name is a format's extension, without the dot.
type Name string

// Decoder reads a format's samples.
type Decoder interface {
	// Decode fills up to b.Rows rows with the chosen channels, and returns how many: 0 at the end.
	// With an error, it returns the good rows before the fault.
	Decode(b *Block, chosen *Selection) (rows int, err error)
}

// A Placeable is a Decoder of a long table whose rows can be given places in time before the first is decoded.
// Until then, row n of a series is its step n.
type Placeable interface {
	// ReadTimes fills times with those of a series from a row on. It is asked for each row once, in order, and gives
	// clock.None for one that has no time.
	ReadTimes(times []clock.Time, series int, row int64)
	// Put is told the step of each row of a series, in order. Steps rise, but for those that are Skipped.
	Put(series int, step int64)
}

// Skipped is the step of a row whose time has been stepped already.
const Skipped = -1

// A Warner is a Decoder that may find faults as it goes. It is asked after its last row.
type Warner interface {
	Warnings() []string
}

// Encoder writes a format's samples.
type Encoder interface {
	Encode(f *Frame) error
	// Finish writes what could only be known at the end, given the number of rows.
	Finish(rows int64) error
}

// An Annotator is an Encoder whose format can mark stretches of rows.
type Annotator interface {
	Annotate(row, rows int64, text string) error
}

// ErrCutOff is within the error of a Decoder whose input ends inside a row.
var ErrCutOff = errors.New("cut off")
