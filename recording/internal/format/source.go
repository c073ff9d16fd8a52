package format

import (
	"fmt"
	"io"
	"time"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Input is a file or a stream to read.
type Input struct {
	io.Reader
	Path   string
	Format Name
	// File and Size are nil and Unknown for a pipe or compressed input, which only a format that Streams is given.
	File io.ReaderAt
	Size int64
	// Reopen returns another reader from the start. It is nil for a pipe.
	Reopen func() (io.Reader, error)
}

// Options are the parts of recording.Options that concern a format.
type Options struct {
	Labels string
	Live   bool
	// Chosen is set if channels are listed, for which a long table must show all its series first.
	Chosen     bool
	Width      int
	Features   int
	SampleType string
	WholeRows  bool
	Transpose  bool
	Table      TableOptions
	Spelling   message.Spelling
}

// TableOptions settle what a table leaves open. Empty fields are worked out from the file.
type TableOptions struct {
	Encoding  string // --encoding: a name that browsers know, for text with no byte-order mark; UTF-8 if empty
	Delimiter string // --delimiter: comma, semicolon, tab, pipe or space
	Decimal   string // --decimal: point or comma
	Header    string // --header: yes or no
	SkipLines int    // --skip-lines: lines to drop from the top
	EmptyRows string // --empty-rows: gap (a missing sample in every channel) or skip
	Time      string // --time-column: names, zero-based positions in the table, or none
	Series    string // --series-column: likewise; naming one makes the table long, none makes it wide
	Value     string // --value-column: for a long table with several other columns
	DateOrder string // --date-order: dmy or mdy, for dates such as 01/02/2024
	// IgnoreTimes (--ignore-times) takes rows as they come, whatever their times.
	IgnoreTimes bool
}

// Source is an opened file, before any channel is chosen.
type Source struct {
	Info    Info
	Decoder Decoder
	// Close is nil, or frees what the Decoder holds.
	Close func()

	// Stored is the binary type that holds every sample without loss.
	Stored sample.Type
	// Textual is set if the Decoder keeps each sample's text. CodesLabels is set if it codes the labels itself.
	Textual, CodesLabels bool

	// TimeWidth is the cells of time that a row has, or in a long table that each sample has.
	TimeWidth int
	// Clock lists those cells that together tell the time, as a counter does not.
	Clock []int
	// Zone is nil, or the place whose midnights and weekdays the times follow.
	Zone *time.Location
	// TimeAt is nil, or gives the time of a row of a wide table whose blocks have no text for it.
	TimeAt func(row int64) clock.Time
	// LastTimes is nil, or gives the last times of a long table's series as text, up to clock.Recent of them.
	LastTimes func(channel int) []string

	// OwnRows is 0, or the rows after which the source only shows the start of a later piece.
	OwnRows int64

	// Unnamed is set if the channels' names are ours, not the file's.
	Unnamed bool
	// Vector is set for a one-dimensional array.
	Vector bool
	// Transposable is set if nothing in the format says that a row is a sample.
	Transposable bool
}

// Note tells the user what was assumed.
func (s *Source) Note(text string) { s.Info.Notes = append(s.Info.Notes, text) }

// Warn tells the user what is wrong with the file.
func (s *Source) Warn(text string) { s.Info.Warnings = append(s.Info.Warnings, text) }

// WholeRows returns the rows that so many bytes hold, since a length in a header is only a claim. It warns if
// that is not the number claimed, which may be Unknown, or if bytes are left over. A row is called by the noun.
func (s *Source) WholeRows(claimed, bytes, rowBytes int64, noun string) (int64, error) {
	rows, rest := bytes/rowBytes, bytes%rowBytes
	switch {
	case rows == 0 && (claimed > 0 || rest > 0):
		return 0, fmt.Errorf("the file is cut off before the end of its first %s; copy or export it again", noun)
	case claimed == Unknown:
		s.Warn(fmt.Sprintf("its header gives no length, as when a recording is never closed; read to its end, which is %s", phrase.Count(rows, noun)))
	case claimed > rows:
		s.Warn(fmt.Sprintf("its header gives a length of %s, and the file is cut off after %s; those are read", phrase.Count(claimed, noun), phrase.Count(rows, noun)))
	case claimed < rows:
		s.Warn(fmt.Sprintf("its header gives a length of %s, and the file holds %s; all are read", phrase.Count(claimed, noun), phrase.Count(rows, noun)))
	}
	if rest > 0 {
		s.Warn(fmt.Sprintf("an incomplete last %s of %s is ignored", noun, phrase.Count(rest, "byte")))
	}
	return rows, nil
}

// Selection is the channels that a Decoder is to deliver.
type Selection struct {
	Indices []int     // the file's index of each block column
	Whole   bool      // every channel, in the file's order
	Labels  []*Labels // by block column, nil for a signal; nil without labels
}

// IsLabel reports whether a block column holds labels.
func (s *Selection) IsLabel(column int) bool { return s.Labels != nil && s.Labels[column] != nil }
