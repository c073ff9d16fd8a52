package job

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// framesInFlight lets reading, stepping and writing each hold a frame, while one more waits for the rows that follow it.
const framesInFlight = 4

// pipeline is reader → runner → writer. The three work at once, on a few buffers that go round, so memory does not
// depend on the input's length.
type pipeline struct {
	*Runner
	// write gets each frame that has been stepped, with the block that it was read from, in order and on one goroutine.
	write func(*stage.Frame, *recording.Block) error
	saver *saver

	blockRows int
	// empty has blocks of that many rows, to be read into again.
	empty chan *recording.Block
}

// rowsRead is a frame with the block that it was read from, which has its times and exact values.
type rowsRead struct {
	stage.Frame
	from *recording.Block
}

// flow passes the input through. It returns when that ends, or soon after ctx does. Unless it fails, write has then had
// exactly the rows that were stepped. cut is what ended the input early: its own error, or ErrInterrupted.
func (p *pipeline) flow(ctx context.Context) (cut, err error) {
	p.blockRows, p.empty = p.Runner.blockRows(), make(chan *recording.Block, framesInFlight)
	running, stop := context.WithCancel(ctx)
	defer stop()

	read := make(chan *rowsRead)
	var readErr error
	go func() {
		defer close(read)
		readErr = p.readAll(running, read)
	}()

	stepped := make(chan *rowsRead)
	var unwritten sync.WaitGroup
	var writeErr error
	go func() {
		for rows := range stepped {
			if writeErr == nil {
				if writeErr = p.write(&rows.Frame, rows.from); writeErr != nil {
					stop()
				}
			}
			p.recycle(rows)
			unwritten.Done()
		}
	}()

	finished, err := p.stepAll(running, read, stepped, &unwritten)
	close(stepped)
	unwritten.Wait()
	stop()
	// A pipe may never send again, so its read is left behind. Closing such a reader is safe at any time.
	for more := !p.input.Piped(); more; {
		_, more = <-read
	}
	if cut = ErrInterrupted; finished {
		cut = readErr
	}
	return cut, errors.Join(err, writeErr)
}

// readAll returns nil at the input's end.
func (p *pipeline) readAll(ctx context.Context, read chan<- *rowsRead) error {
	for last := p.blockRows; ; {
		b, err := p.newBlock(last)
		if err != nil {
			return err
		}
		rows := &rowsRead{from: b}
		if err := p.input.read(b, &rows.Frame); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		last = b.Rows
		select {
		case read <- rows:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// newBlock takes the rows of the last. A slow pipe gives few at a time, and they may all be held, so its blocks are small.
func (p *pipeline) newBlock(last int) (*recording.Block, error) {
	select {
	case b := <-p.empty:
		return b, nil
	default:
	}
	if rows := 2*last + 8; rows < p.blockRows {
		return p.input.NewBlock(rows), nil
	}
	data, err := p.model.NewBuffer(p.blockRows * p.input.width())
	if err != nil {
		return nil, message.Errorf("--block %d: %w", p.blockRows, err)
	}
	return &recording.Block{Data: data}, nil
}

func (p *pipeline) recycle(rows *rowsRead) {
	p.Release(&rows.Frame)
	if cap(rows.from.Data) >= p.blockRows*p.input.width() {
		select {
		case p.empty <- rows.from:
		default:
		}
	}
}

// stepAll pushes frames until the input ends, which it reports, or ctx does. Meanwhile it saves when that is due.
func (p *pipeline) stepAll(ctx context.Context, read <-chan *rowsRead, stepped chan<- *rowsRead, unwritten *sync.WaitGroup) (finished bool, err error) {
	var waiting []*rowsRead
	done := func(*stage.Frame) error {
		unwritten.Add(1)
		stepped <- waiting[0]
		waiting = slices.Delete(waiting, 0, 1)
		return nil
	}
	// A frame once begun is finished, so that the state ends where the output does.
	steady := context.WithoutCancel(ctx)
	for err == nil {
		var rows *rowsRead
		select {
		case rows = <-read:
		case <-ctx.Done():
		case <-p.saver.ticks:
			if unwritten.Wait(); ctx.Err() == nil {
				p.saver.tick(p.Runner)
			}
			continue
		}
		switch {
		case ctx.Err() != nil && p.input.Info().Live:
			// A table's window may be open at any time, and its rows cannot be read again.
			return false, p.Flush(steady, done)
		case ctx.Err() != nil:
			// Ctrl-C also ends the sender on a pipe, perhaps within a row, which is then no fault.
			return false, nil //nolint:nilerr // flow reports the interruption.
		case rows == nil:
			return true, p.Flush(steady, done)
		case rows.from.OnlyShown:
			p.Show(&rows.Frame)
			continue
		}
		waiting = append(waiting, rows)
		err = p.Push(steady, &rows.Frame, done)
	}
	return false, err
}

// blockRows is long enough to pay for bringing each filter's state from memory, and shrinks with the
// width to keep a buffer at tens of megabytes.
func (r *Runner) blockRows() int {
	const values, least, most, ofLiveTable = 1 << 22, 32, 512, 4096
	switch {
	case r.input.Info().Live:
		return ofLiveTable
	case r.spec.Block > 0:
		return r.input.atMost(r.spec.Block)
	case r.Latency() > 0:
		return r.input.atMost(min(r.pathBlockRows(), max(values/r.input.width(), least)))
	}
	return r.input.atMost(min(max(values/max(r.input.width(), r.model.width()), least), most))
}
