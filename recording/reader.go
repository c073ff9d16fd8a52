package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/place"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Reader streams the selected channels of a file.
type Reader struct {
	in       *input
	source   *format.Source
	chosen   format.Selection
	selected Info
	exact    bool
	// rows is the most that the source gives of the selected channels, or Unknown.
	rows    int64
	options Options

	next   int64
	end    error // what Read gives once the rows run out: io.EOF, or the fault that ended them
	peeked peeked
	// delivered counts the source's rows that nextRows has given.
	delivered int64
	// steps is nil unless the rows of a wide or live table are placed by their times. lines has the outcome for any table.
	steps *stepper
	lines *place.Lines
	// offsets is nil unless some channel has one.
	offsets []float64
	// centring is nil unless the series of a live table get offsets.
	centring *centring
	// digits is nil unless GuardDigits has found a use for it.
	digits *digitGuard
	checks checks
}

// Open opens a file, or standard input for "-".
func Open(path string, options Options) (*Reader, error) {
	r, labels, err := openSource(path, options)
	if err != nil {
		return nil, err
	}
	if err := r.choose(options, labels); err != nil {
		r.Close()
		return nil, readFailure(path, err)
	}
	return r, nil
}

// openSource returns a reader with no channel chosen, and the classes of Options.Labels.
func openSource(path string, options Options) (r *Reader, labels []*format.Labels, err error) {
	if err := options.validate(); err != nil {
		return nil, nil, err
	}
	in, err := openInput(path, options)
	if err != nil {
		return nil, nil, readFailure(path, err)
	}
	r = &Reader{in: in, exact: options.Exact, options: options}
	if options.Labels != "" {
		labels, err = surveyLabels(in, options)
	}
	if err == nil {
		err = r.parse(options)
	}
	if err != nil {
		r.Close()
		return nil, nil, readFailure(path, err)
	}
	return r, labels, nil
}

func (r *Reader) parse(options Options) error {
	options.Live = options.Live && r.in.piped()
	source, err := r.in.format.Open(r.in.Input, options.forFormat())
	if err != nil {
		return err
	}
	r.source, r.lines = source, place.New(Placing{}, source, options.Table)
	info := &source.Info
	info.Path, info.Format = r.in.Path, cmp.Or(info.Format, r.in.Format)
	if options.Rate == 0 {
		return nil
	}
	if info.Rate != info.Channels[0].Rate {
		return message.Errorf("its channels differ in rate, so --sample-rate cannot apply; leave it out")
	}
	for i := range info.Channels {
		info.Channels[i].Rate = options.Rate
	}
	info.Rate = options.Rate
	return nil
}

// Info describes the selected channels, in the order of a block's columns.
func (r *Reader) Info() Info { return r.selected }

// Piped reports whether the input can be read only once, and so may also keep a reader waiting.
func (r *Reader) Piped() bool { return r.in.piped() }

// KeepExact turns on [Options.Exact], for a caller who learns from Info that it is needed, as for a trigger's codes.
// It must come before any Read, and before Create.
func (r *Reader) KeepExact() { r.exact = true }

// NewBlock returns a block with room for the given number of rows.
func (r *Reader) NewBlock(rows int) *Block {
	return &Block{Data: make([]float32, 0, rows*len(r.chosen.Indices))}
}

// Read fills b with the next rows, or returns io.EOF when there are none. A block is short only at the end,
// before a fault or a break, at the end of the rows that were looked at first, where rows are placed by time, or from a pipe that gives the whole rows that have arrived.
func (r *Reader) Read(b *Block) (err error) {
	if channels := len(r.chosen.Indices); cap(b.Data) < channels {
		return readFailure(r.in.Path, fmt.Errorf("a block of %d values has no room for a row of %d channels", cap(b.Data), channels))
	}
	if r.steps != nil {
		err = r.steps.read(b)
	} else {
		b.held.Data = b.Data
		err = r.nextRows(&b.held)
		b.show()
	}
	r.markCut(b)
	if err != nil && !errors.Is(err, io.EOF) {
		return readFailure(r.in.Path, err)
	}
	return err
}

// Warnings returns what is wrong with the input, as far as it has been read. It may be called during a Read.
func (r *Reader) Warnings() []string { return r.checks.list(r) }

// nextRows gives the source's next rows, whether or not they have been peeked at, less their offsets.
func (r *Reader) nextRows(b *format.Block) (err error) {
	if r.digits != nil && r.digits.fault != nil {
		r.shape(b, 0, false)
		return r.digits.fault
	}
	whole := b.Data
	b.Data = whole[:0:r.roomBeforeCut(b)]
	if len(r.peeked.blocks) > 0 {
		r.replay(b)
	} else {
		err = r.read(b, r.exact)
	}
	// The first rows have every digit, which may not be wanted.
	r.cutTo(b, b.Rows)
	b.Data, r.delivered = whole[:len(b.Data)], r.delivered+int64(b.Rows)
	if r.centring != nil && b.Rows > 0 && b.Series[0].Index == r.centring.series {
		r.centreSeries(b)
	}
	if r.takeOffsets(b); r.digits != nil {
		r.guardDigits(b)
	}
	return err
}

// cutTo keeps the first rows of a block, with no more digits than are wanted.
func (r *Reader) cutTo(b *format.Block, rows int) {
	told := b.Told
	r.shape(b, rows, r.exact)
	b.Told = told[:min(len(told), rows)]
}

// read gives the rows before a fault first, and the fault on the next call.
func (r *Reader) read(b *format.Block, exact bool) error {
	rows := cap(b.Data) / len(r.chosen.Indices)
	if r.rows != Unknown {
		rows = int(min(int64(rows), r.rows-r.next))
	}
	if r.end != nil {
		rows = 0
	}
	b.Start, exact = r.next, exact || r.checks.needsDigits(r.next)
	r.shape(b, rows, exact)

	var err error
	if rows > 0 {
		rows, err = r.source.Decoder.Decode(b, &r.chosen)
		r.shape(b, rows, exact)
	}
	if !r.source.CodesLabels {
		if fault := r.codeLabels(b); fault != nil {
			rows, err = 0, fault
			r.shape(b, 0, exact)
		}
	}
	r.next += int64(rows)
	r.tellTimes(b)
	r.checks.see(b)
	if r.end == nil && (err != nil || rows == 0) {
		r.stop(err)
	}
	if rows == 0 {
		return r.end
	}
	return nil
}

// stop ends the reading. A file that ends within a row only earns a warning, since its whole rows have been read.
func (r *Reader) stop(fault error) {
	r.checks.conclude(r.source, r.next)
	switch {
	case errors.Is(fault, format.ErrCutOff) && !r.Piped() && r.next > 0:
		r.checks.warn(fmt.Sprintf("%v; the %s before that are read", fault, phrase.Count(r.next, "row")))
		r.end = io.EOF
	case errors.Is(fault, io.EOF):
		r.end = io.ErrUnexpectedEOF
	default:
		r.end = cmp.Or(fault, io.EOF)
	}
}

// shape sizes the parts of b that this source fills, and empties the others.
func (r *Reader) shape(b *format.Block, rows int, exact bool) {
	s := r.source
	b.Channels, b.Rate = len(r.chosen.Indices), r.selected.Rate
	b.TimeWidth, b.Long = s.TimeWidth, s.Info.Long
	if b.Long {
		b.TimeWidth *= b.Channels
	}
	sizeIf := func(needed bool) int {
		if needed {
			return rows * b.Channels
		}
		return 0
	}
	b.Rows, b.Data = rows, b.Data[:rows*b.Channels]
	b.Exact = room.Resized(b.Exact, sizeIf((exact || r.offsets != nil || r.centring != nil || r.digits != nil || r.chosen.Labels != nil) && s.Stored != sample.Float32))
	b.Integers = room.Resized(b.Integers, sizeIf(exact && s.Stored.IsInteger64()))
	b.Cells = room.Resized(b.Cells, sizeIf(exact && s.Textual))
	b.Absent = room.Resized(b.Absent, sizeIf(exact && s.Info.Long && !s.Info.Live))
	b.Series = room.Resized(b.Series, sizeIf(s.Info.Live))
	b.Times = room.Resized(b.Times, rows*b.TimeWidth)
	b.Told = b.Told[:0]
}

// Close releases the file and any scratch space.
func (r *Reader) Close() {
	r.closeSource()
	r.in.close()
}

func (r *Reader) closeSource() {
	if r.source != nil && r.source.Close != nil {
		r.source.Close()
	}
}

func readFailure(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// Not wrapped: callers take io.EOF for a clean end.
		err = errors.New("the file is cut off; copy or export it again")
	}
	if path == standardStream {
		path = "standard input"
	}
	return fmt.Errorf("%s: %w", path, err)
}
