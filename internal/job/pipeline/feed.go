package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rffbank/rffbank/recording"
)

// feed is a pipeline's first stage. It reads ahead of the bank, and calibrates it on the first rows.
type feed struct {
	*Pipeline
	rows, columns int
	empty         chan Chunk
	// chunks is closed after err is set.
	chunks chan Chunk
	err    error
}

func newFeed(p *Pipeline, rows int) (*feed, error) {
	f := &feed{
		Pipeline: p, rows: rows, columns: len(p.Reader.Info().Channels),
		empty: make(chan Chunk, inFlight), chunks: make(chan Chunk),
	}
	for range inFlight {
		c, err := f.newChunk(rows)
		if err != nil {
			return nil, fmt.Errorf("--block %d: %w", rows, err)
		}
		f.empty <- c
	}
	return f, nil
}

func (f *feed) newChunk(rows int) (c Chunk, err error) {
	if c.In, err = f.Bank.NewBuffer(rows * f.Channels); err != nil {
		return c, err
	}
	c.Block = &recording.Block{Data: c.In}
	if f.Prepare != nil {
		c.Block = f.Reader.NewBlock(rows)
	}
	return c, nil
}

func (f *feed) run(ctx context.Context) {
	defer close(f.chunks)
	err := f.calibrate(ctx)
	for err == nil {
		c, ok := receive(ctx, f.empty)
		if !ok {
			return
		}
		if err = f.read(&c); err == nil {
			err = f.send(ctx, c)
		}
	}
	if !errors.Is(err, io.EOF) {
		f.err = err
	}
}

// calibrate reads the first rows as chunks that lie end to end in one window, and holds them back until
// the bank has seen it.
func (f *feed) calibrate(ctx context.Context) error {
	total := f.atMostInput(f.Calibrate)
	if total == 0 {
		return nil
	}
	window, err := f.newChunk(total)
	if err != nil {
		return fmt.Errorf("--calibrate %d: %w", total, err)
	}
	var held []Chunk
	at := 0
	for at < total && err == nil {
		from, to := at*f.columns, min(at+f.rows, total)*f.columns
		c := Chunk{Block: &recording.Block{Data: window.Data[from:from:to]}, In: window.In[at*f.Channels:], inWindow: true}
		if err = f.read(&c); err == nil {
			held, at, err = append(held, c), at+c.Rows, ctx.Err()
		}
	}
	if at == 0 || ctx.Err() != nil {
		return err
	}
	if err := f.Bank.Calibrate(window.In[:at*f.Channels]); err != nil {
		return err
	}
	for _, c := range held {
		if err := f.send(ctx, c); err != nil {
			return err
		}
	}
	return err
}

func (f *feed) read(c *Chunk) error {
	if err := f.Reader.Read(c.Block); err != nil {
		return err
	}
	if c.In = c.In[:c.Rows*f.Channels]; f.Prepare != nil {
		return f.Prepare(c.Block, c.In)
	}
	return nil
}

func (f *feed) send(ctx context.Context, c Chunk) error {
	select {
	case f.chunks <- c:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *feed) recycle(c Chunk) {
	if !c.inWindow {
		f.empty <- c
	}
}

// wait returns when run has, so that the reader can be closed. A pipe
// may never send again, so its read is left behind; closing such a reader is safe at any time.
func (f *feed) wait() {
	for more := !f.Reader.Piped(); more; {
		_, more = <-f.chunks
	}
}

// PadWithMissing is the Prepare of a bank that has channels beyond the reader's.
func PadWithMissing(b *recording.Block, in []float32) error {
	width := len(in) / b.Rows
	for t := range b.Rows {
		row := in[t*width:][:width]
		for c := copy(row, b.Data[t*b.Channels:][:b.Channels]); c < width; c++ {
			row[c] = float32(math.NaN())
		}
	}
	return nil
}
