package signalfile

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Options says how to read a file. The zero value reads every channel and works out the rest.
// Error messages suggest the command-line flag named beside each field.
type Options struct {
	// Select holds CH lists, such as "0-6,Fp1". A block has each channel that they name, once, in
	// order of first mention. An empty list, or no list, names every channel of numbers.
	Select []string
	// Labels is a CH list of channels that hold two classes of label, numeric or text. They are selected
	// too, and read as indices into [Channel.Classes], or NaN where there is no label.
	Labels string
	// Classes is nil, or returns the two classes of a label channel, or nil to take them from the file.
	Classes func(channel string) []string
	// Exact makes blocks carry the file's own values, and writers keep them.
	Exact bool

	Format Format    // --format: overrides the extension
	Width  int       // --width: the channels of raw float32, or the features of LIBSVM
	Rate   float64   // --sample-rate: samples a second, in place of the file's own
	Stdin  io.Reader // what "-" reads; nil is os.Stdin
	Text   TextOptions
}

// TextOptions settles what a text table leaves open. Empty fields are worked out from the file.
type TextOptions struct {
	Encoding  string // --encoding: a name that browsers know, for text with no byte-order mark; UTF-8 if empty
	Delimiter string // --delimiter: comma, semicolon, tab, pipe or space
	Decimal   string // --decimal: point or comma
	Header    string // --header: yes or no
	SkipLines int    // --skip-lines: lines to drop from the top
	EmptyRows string // --empty-rows: gap (a missing sample in every channel) or skip
	Time      string // --time-column: a name, a zero-based position in the table, or none
	Series    string // --series-column: likewise; naming one makes the table long, none makes it wide
	Value     string // --value-column: for a long table with several other columns
}

func (o TextOptions) encoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("--encoding is %q; it must be a name such as windows-1252, shift_jis or utf-16le", o.Encoding)
	}
	return named, nil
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
	// ReadBack has Write replace each result by what the file holds for it, if the Writer [Writer.Quantises].
	ReadBack bool
	Format   Format    // --output-format: overrides the extension
	Stdout   io.Writer // what "-" writes; nil is os.Stdout
}

func (o Options) validate() error {
	if o.Width < 0 || o.Width > maxChannels {
		return fmt.Errorf("--width is %d; it must be from 1 to %d", o.Width, maxChannels)
	}
	if o.Rate < 0 || math.IsNaN(o.Rate) || math.IsInf(o.Rate, 0) {
		return fmt.Errorf("--sample-rate is %g; it must be a positive number of samples a second", o.Rate)
	}
	if o.Text.SkipLines < 0 {
		return fmt.Errorf("--skip-lines is %d; it cannot be negative", o.Text.SkipLines)
	}
	for _, choice := range []struct {
		flag, value string
		allowed     []string
	}{
		{"--delimiter", o.Text.Delimiter, []string{"comma", "semicolon", "tab", "pipe", "space"}},
		{"--decimal", o.Text.Decimal, []string{"point", "comma"}},
		{"--header", o.Text.Header, []string{"yes", "no"}},
		{"--empty-rows", o.Text.EmptyRows, []string{"gap", "skip"}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return fmt.Errorf("%s is %q; it must be one of %s", choice.flag, choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	return nil
}
