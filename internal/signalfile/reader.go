package signalfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
)

// source is an opened file, before any channel is chosen.
type source struct {
	info    Info
	decoder decoder
	// stored is the binary type that holds every sample without loss.
	stored sampleType
	// timeWidth is the number of time cells that a row has in blocks; a long table has one a series.
	timeWidth int
	// unnamed is set when the channels' names are ours, not the file's.
	unnamed bool
	// vector is set for a one-dimensional array.
	vector bool
	// What a writer of the same family keeps. At most one is set.
	wav  *wavFormat
	edf  *edfFile
	long *longTable
}

// decoder reads a format's samples.
type decoder interface {
	// decode fills up to b.Rows rows with the picked channels and returns how many; 0 at the end.
	decode(b *Block, pick *selection) (int, error)
}

// input is a file or a stream.
type input struct {
	io.Reader
	file *os.File // nil for standard input
	size int64    // Unknown for a stream
}

// Reader streams the selected channels of a file.
type Reader struct {
	source
	in       input
	pick     selection
	selected Info
	surveyed []*dictionary // in the order of Options.Labels
	exact    bool
	next     int64
	peeked   peeked

	precision precision // nil if there is nothing more to check
	warnings  atomic.Pointer[[]string]
}

// Open opens a file, or standard input for "-". It refuses a file whose size shows it to be cut off.
func Open(path string, options Options) (*Reader, error) {
	r, err := openSource(path, options)
	if err != nil {
		return nil, err
	}
	if err := r.choose(options); err != nil {
		r.Close()
		return nil, readFailure(path, err)
	}
	return r, nil
}

func openSource(path string, options Options) (*Reader, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	in, err := openInput(path, options.Stdin)
	if err != nil {
		return nil, readFailure(path, err)
	}
	r := &Reader{in: in, exact: options.Exact}
	if options.Labels != "" {
		r.surveyed, err = surveyLabels(&r.in, path, options)
	}
	if err == nil {
		r.source, err = parse(r.in, path, options)
	}
	if err != nil {
		r.Close()
		return nil, readFailure(path, err)
	}
	if options.Rate > 0 && r.info.Rate == 0 && r.edf != nil {
		r.Close()
		return nil, readFailure(path, errors.New("its channels differ in rate, so --sample-rate cannot apply; leave it out"))
	}
	if options.Rate > 0 {
		for i := range r.info.Channels {
			r.info.Channels[i].Rate = options.Rate
		}
		r.info.Rate = options.Rate
	}
	r.info.Path = path
	return r, nil
}

func openInput(path string, stdin io.Reader) (input, error) {
	if path == standardStream {
		if stdin == nil {
			stdin = os.Stdin
		}
		return input{Reader: stdin, size: Unknown}, nil
	}
	stat, err := os.Stat(path)
	switch {
	case err != nil:
		return input{}, err
	case stat.IsDir():
		return input{}, errors.New("it is a directory; name a file inside it")
	case stat.Mode().IsRegular() && stat.Size() == 0:
		return input{}, errors.New("the file is empty")
	}
	file, err := os.Open(path)
	if err != nil {
		return input{}, err
	}
	if !stat.Mode().IsRegular() {
		return input{Reader: file, file: file, size: Unknown}, nil
	}
	return input{Reader: file, file: file, size: stat.Size()}, nil
}

func parse(in input, path string, options Options) (source, error) {
	format, err := FormatOf(path, options.Format)
	if err != nil {
		return source{}, err
	}
	if in.size == Unknown && !format.streams() {
		return source{}, fmt.Errorf("%s cannot be read from a pipe; save it to a file, or send raw float32 or text", format)
	}
	switch format {
	case NPY:
		return openNPY(in)
	case WAV:
		return openWAV(in)
	case EDF, BDF:
		return openEDF(in)
	case LIBSVM:
		return openLIBSVM(in, options.Width)
	case Raw:
		return openRaw(in, options.Width)
	}
	return openTable(in, format, options)
}

func (r *Reader) choose(options Options) (err error) {
	if r.pick, err = newSelection(r.info.Channels, options.Select, options.Labels, r.surveyed); err != nil {
		return err
	}
	channels := make([]Channel, len(r.pick.indices))
	for column, index := range r.pick.indices {
		if channels[column] = r.info.Channels[index]; r.pick.isLabel(column) {
			channels[column].Classes = r.pick.labels[column].classes
		}
	}
	if err := checkOneRate(channels); err != nil {
		return err
	}
	r.selected = r.info
	r.selected.setChannels(channels)
	if r.selected.Rows == 0 {
		return errors.New("it holds no samples")
	}
	for _, c := range r.info.Channels {
		if c.Text && !slices.Contains(r.pick.indices, c.Index) {
			r.selected.Notes = append(r.selected.Notes, leftOut(c.Name))
		}
	}
	if r.long != nil {
		r.timeWidth *= len(channels)
	}
	if r.stored.losslessFloat() != float32LE {
		r.precision = make(precision, len(channels))
	}
	return nil
}

func leftOut(column string) string {
	return fmt.Sprintf("the column %s holds text and is left out", quoted(column))
}

// Info describes the selected channels, in the order of a block's columns.
func (r *Reader) Info() Info { return r.selected }

// Columns returns the block columns of a CH list, in the list's order. An empty list gives all.
func (r *Reader) Columns(list string) ([]int, error) {
	columns, err := r.pick.columns(r.info.Channels, list)
	if err != nil {
		return nil, readFailure(r.info.Path, err)
	}
	return columns, nil
}

// Named returns the set of channels, by [Channel.Index], that a CH list gives one by one: by name or by
// index, and not as part of a range.
func (r *Reader) Named(list string) (map[int]bool, error) {
	if list == "" {
		return nil, nil
	}
	items, err := newChannelFinder(r.info.Channels).resolveItems(list)
	if err != nil {
		return nil, readFailure(r.info.Path, err)
	}
	named := map[int]bool{}
	for _, indices := range items {
		if len(indices) == 1 {
			named[indices[0]] = true
		}
	}
	return named, nil
}

// KeepExact turns on [Options.Exact]. It must come before any Peek or Read, and before Create.
func (r *Reader) KeepExact() { r.exact = true }

// NewBlock returns a block with room for the given number of rows.
func (r *Reader) NewBlock(rows int) *Block {
	return &Block{Data: make([]float32, 0, rows*len(r.pick.indices))}
}

// Read fills b with the next rows, or returns io.EOF when there are none. A block is short only at
// the end, at the end of what Peek saw, or from a pipe of raw float32, which gives the whole rows that
// have arrived.
func (r *Reader) Read(b *Block) error {
	switch channels := len(r.pick.indices); {
	case cap(b.Data) < channels:
		return readFailure(r.info.Path, fmt.Errorf("a block of %d values has no room for a row of %d channels", cap(b.Data), channels))
	case len(r.peeked.blocks) > 0:
		r.replay(b)
		return nil
	case r.peeked.ended:
		r.shape(b, 0)
		return io.EOF
	}
	return r.readInput(b)
}

func (r *Reader) readInput(b *Block) error {
	err := r.read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		return readFailure(r.info.Path, err)
	}
	if r.precision != nil && (err != nil || r.next >= precisionRows || r.next == r.selected.Rows) {
		r.warnings.Store(new(r.precision.warnings(r.selected.Channels)))
		r.precision = nil
	}
	return err
}

// Warnings names the channels that Block.Data does not hold well, judged by their first rows. It may be
// called during a Read.
func (r *Reader) Warnings() []string {
	if lines := r.warnings.Load(); lines != nil {
		return *lines
	}
	return nil
}

func (r *Reader) read(b *Block) error {
	rows := cap(b.Data) / len(r.pick.indices)
	if r.selected.Rows != Unknown {
		rows = int(min(int64(rows), r.selected.Rows-r.next))
	}
	b.Start = r.next
	r.describe(b)
	r.shape(b, rows)
	if rows == 0 {
		return io.EOF
	}

	rows, err := r.decoder.decode(b, &r.pick)
	r.shape(b, rows)
	if err == nil && !r.isText() {
		err = r.pick.encodeNumericLabels(b, r.stored)
	}
	if err != nil {
		r.shape(b, 0)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	if rows == 0 {
		return io.EOF
	}
	r.next += int64(rows)
	return nil
}

func (s *source) isText() bool { return s.info.Format.isTable() || s.info.Format == LIBSVM }

// describe tells b what holds for all of the reader's blocks.
func (r *Reader) describe(b *Block) {
	b.Channels, b.rate = len(r.pick.indices), r.selected.Rate
	b.timeWidth, b.long, b.precision = r.timeWidth, r.long != nil, r.precision
}

// shape sizes the parts of b that this source fills, and empties the others.
func (r *Reader) shape(b *Block, rows int) {
	n := rows * b.Channels
	sizeIf := func(needed bool) int {
		if needed {
			return n
		}
		return 0
	}
	b.Rows, b.Data = rows, b.Data[:n]
	b.exact = resized(b.exact, sizeIf((r.exact || r.pick.labels != nil) && r.stored != float32LE))
	b.integers = resized(b.integers, sizeIf(r.exact && r.stored.isInteger64()))
	b.cells = resized(b.cells, sizeIf(r.exact && r.isText()))
	b.times = resized(b.times, rows*b.timeWidth)
}

// Close releases the file and any scratch space.
func (r *Reader) Close() {
	r.closeScratch()
	if r.in.file != nil {
		r.in.file.Close()
	}
}

func (s *source) closeScratch() {
	if s.long != nil {
		s.long.spool.close()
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
