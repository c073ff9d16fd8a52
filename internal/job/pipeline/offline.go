package pipeline

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/recording"
)

// RunOffline is Run for a bank that makes several passes. Each is over a reader from reopen. The pipeline's own
// reader gives the consumer its blocks, with their times and text. An interrupted run has no rows to keep.
func (p *Pipeline) RunOffline(ctx context.Context, reopen func() (*recording.Reader, error)) (Flow, error) {
	start := time.Now()
	source := &rereader{Pipeline: p, reopen: reopen, block: p.Reader.NewBlock(p.blockRows())}
	defer source.close()
	var flow Flow
	err := source.calibrate()
	if err == nil {
		own := p.Reader.NewBlock(p.blockRows())
		err = p.Bank.Offline(ctx, source, func(done bank.Block) error {
			flow.Rows += int64(len(done.In) / p.Channels)
			return p.consumeRows(own, done)
		})
	}
	flow.Elapsed = time.Since(start)
	switch {
	case err != nil && ctx.Err() != nil:
		return flow, interrupt.ErrNothingWritten
	case err == nil && flow.Rows == 0:
		return flow, flow.Emptiness()
	case err == nil:
		// The reader checks some things only at its end.
		err = p.expectEnd()
	}
	return flow, err
}

var errChanged = errors.New("the input changed between two passes; use a copy that nothing is writing to")

func (p *Pipeline) expectEnd() error {
	switch err := p.Reader.Read(p.Reader.NewBlock(1)); {
	case err == nil:
		return errChanged
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// consumeRows reads the rows that the bank has done into own, and gives the consumer both.
func (p *Pipeline) consumeRows(own *recording.Block, done bank.Block) error {
	room := own.Data[:cap(own.Data)]
	defer func() { own.Data = room }()
	for from, rows := 0, len(done.In)/p.Channels; from < rows; from += own.Rows {
		own.Data = room[:0:min(len(room), (rows-from)*p.Channels)]
		if err := p.Reader.Read(own); errors.Is(err, io.EOF) {
			return errChanged
		} else if err != nil {
			return err
		}
		first, end := from*p.Filters, (from+own.Rows)*p.Filters
		c := Chunk{Block: own, In: own.Data, Out: done.Out[first:end], Scores: done.Scores[first:end]}
		if done.Damage != nil {
			c.Damage = done.Damage[first:end]
		}
		if err := p.Consume(&c); err != nil {
			return err
		}
	}
	return nil
}

// rereader is a bank.Source that opens its input again for each pass.
type rereader struct {
	*Pipeline
	reopen  func() (*recording.Reader, error)
	reader  *recording.Reader
	block   *recording.Block
	lengths []int
}

func (r *rereader) close() {
	if r.reader != nil {
		r.reader.Close()
	}
}

// Rewind implements bank.Source.
func (r *rereader) Rewind() (err error) {
	r.close()
	if r.reader, err = r.reopen(); err == nil && len(r.reader.Info().Channels) != r.Channels {
		return errChanged
	}
	return err
}

// Read implements bank.Source.
func (r *rereader) Read() (bank.Block, error) {
	if err := r.reader.Read(r.block); err != nil {
		return bank.Block{}, err
	}
	r.lengths = r.lengthsOf(r.block, r.lengths)
	return bank.Block{In: r.block.Data, Lengths: r.lengths}, nil
}

func (r *rereader) calibrate() error {
	size := r.atMostInput(r.Calibrate) * r.Channels
	if size == 0 {
		return nil
	}
	window, err := r.Bank.NewBuffer(size)
	if err != nil {
		return err
	}
	if err := r.Rewind(); err != nil {
		return err
	}
	filled := 0
	for filled < size {
		block, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		filled += copy(window[filled:], block.In)
	}
	if filled == 0 {
		return nil
	}
	return r.Bank.Calibrate(window[:filled])
}
