package format

import (
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Output is what an Encoder writes to, and what it is told about it.
type Output struct {
	io.Writer
	// File is nil for a pipe or compressed output, which only a format that Streams is given.
	File   *atomicfile.File
	Path   string
	Format Name

	// Source is the input, Selected the channels that are read of it, and Channels those that are written.
	Source   *Source
	Selected Info
	Channels []Channel
	// Exact is set if blocks carry the source's own values.
	Exact bool
	// Wide is set if results get offsets, which a float32 would round away.
	Wide bool
	// Foreign is set if the channels are not the source's, so that its layout has no place for them.
	Foreign bool
	// Ahead is set if the rows follow the source's end, and come in one frame.
	Ahead bool
	// Classes is nil, or has the labels of each channel, whose results are then indices into them.
	Classes [][]string
	// Scratch is for formats that need all samples before they can write any.
	Scratch *spool.Spool

	// The Encoder sets the rest.

	// Close is nil, or frees what the Encoder holds.
	Close func()
	// Companions has the text of any small files that belong beside the output, by their paths.
	Companions map[string]string
	// Quantises is set if results are rounded to steps that were fixed beforehand.
	Quantises bool
	// KeepsTimes is set if the output says when each row was.
	KeepsTimes bool
	Losses     []sample.Loss // by channel
	Warnings   []string
}

// Warn tells the user what the output lost.
func (o *Output) Warn(text string) { o.Warnings = append(o.Warnings, text) }

// ResultType returns the type that holds the results, in a format that has them all.
func (o *Output) ResultType() sample.Type {
	switch {
	case o.Exact:
		return o.Source.Stored
	case o.Wide:
		return sample.Float64
	}
	return sample.Float32
}

// TimeNames returns the columns that tell the time in a table: the source's, or seconds if it has only a rate.
func (o *Output) TimeNames() []string {
	if o.Selected.Time == nil && o.Selected.Rate > 0 {
		return []string{"time"}
	}
	return slices.Clone(o.Selected.Time)
}
