package recording

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Options says how to read a file. The zero value reads every channel and works out the rest.
// Error messages suggest the command-line flag named beside each field.
type Options struct {
	// Select holds channel lists, such as "0-6,Fp1". A block has each channel that they name, once, in
	// order of first mention. An empty list, or no list, names every channel of numbers.
	Select []string
	// Labels is a channel list of channels that hold two classes of label, numeric or text. They are selected
	// too, and read as indices into Channel.Classes, or NaN where there is no label.
	Labels string
	// Classes is nil, or returns the two classes of a label channel, or nil to take them from the file.
	Classes func(channel string) []string
	// Features is 0, or the features of a sparse file whose Width is not given, such as those that a model was trained on.
	Features int
	// Exact makes blocks carry the file's own values, and writers keep them.
	Exact bool

	// Live asks for a table on a pipe to be given as its rows arrive. If it is a long table that can be,
	// Info.Live is set and [Block.Series] says whose each row is.
	Live bool

	Format     Format    // --format: overrides the extension
	Width      int       // --width: the channels of raw samples, or the features of LIBSVM
	SampleType string    // --sample-type: says that the file is raw samples of a type, such as int16
	WholeRows  bool      // --whole-rows: reads raw samples that end within a row
	Transpose  bool      // --transpose: reads an .npy array that is channels × samples
	Rate       float64   // --sample-rate: samples a second, in place of the file's own
	Stdin      io.Reader // what "-" reads; nil is os.Stdin
	Table      TableOptions

	// Arrays is nil, or has arrays in memory that stand in for the input and for outputs modelled on it.
	// It serves this module's C interface.
	Arrays *memory.Arrays
	// Spelling is how notes and warnings name these options. Its zero value gives flags.
	Spelling message.Spelling
}

// TableOptions settle what a table leaves open: its Encoding, Delimiter, Decimal mark, Header, SkipLines and EmptyRows,
// its Time, Series and Value columns, DateOrder and IgnoreTimes. Each takes what the flag of that name does.
type TableOptions = format.TableOptions

func (o Options) forFormat() format.Options {
	return format.Options{
		Labels: o.Labels, Live: o.Live, Chosen: strings.Join(o.Select, "")+o.Labels != "",
		Width: o.Width, SampleType: o.SampleType, WholeRows: o.WholeRows, Transpose: o.Transpose, Table: o.Table,
		Features: o.Features, Spelling: o.Spelling,
	}
}

// WriteOptions says what to write.
type WriteOptions struct {
	// Columns lists the source's block columns that the results stand for, in the order written.
	// They give the output its names and units. Nil means all.
	Columns []int
	// Names is for results that stand for none of the source's channels, and replaces Columns.
	// The output then takes only the source's times and rate.
	Names []string
	// Classes is nil, or has the labels of each output column, whose results are then indices into them.
	Classes [][]string
	// Offsets is nil, or has a number to add to the results of each output column: the Channel.Offset of a signal.
	// In a live table, the number is added to the series' own offset.
	Offsets []float64
	// ReadBack has Write replace each result by what the file holds for it, if the Writer [Writer.Quantises].
	ReadBack bool
	// Ahead makes the output so many rows that follow the source's end, which [Writer.WriteAhead] takes.
	// Write then only follows the source's times.
	Ahead  int
	Format Format    // --output-format: overrides the extension
	Stdout io.Writer // what "-" writes; nil is os.Stdout
}

func (o Options) validate() error {
	if o.Width < 0 || o.Width > format.MaxChannels {
		return message.Errorf("--width is %d; it must be from 1 to %d", o.Width, format.MaxChannels)
	}
	if o.Rate < 0 || math.IsNaN(o.Rate) || math.IsInf(o.Rate, 0) {
		return message.Errorf("--sample-rate is %g; it must be a positive number of samples a second", o.Rate)
	}
	if o.Table.SkipLines < 0 {
		return message.Errorf("--skip-lines is %d; it cannot be negative", o.Table.SkipLines)
	}
	for _, choice := range []struct {
		field   message.Field
		value   string
		allowed []string
	}{
		{"delimiter", o.Table.Delimiter, []string{"comma", "semicolon", "tab", "pipe", "space"}},
		{"decimal", o.Table.Decimal, []string{"point", "comma"}},
		{"header", o.Table.Header, []string{"yes", "no"}},
		{"date-order", o.Table.DateOrder, []string{"dmy", "mdy"}},
		{"empty-rows", o.Table.EmptyRows, []string{"gap", "skip"}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return message.Errorf("%s is %q; it must be one of %s", choice.field, choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	return nil
}
