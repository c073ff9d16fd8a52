// Package pipeline overlaps reading, filtering and consuming the rows of a recording.
package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/recording"
)

// Pipeline passes a reader's rows through a bank to a consumer. The three work at once, on a few
// buffers that go round, so memory does not depend on the input's length.
type Pipeline struct {
	Reader *recording.Reader
	Bank   *bank.Bank
	// Channels and Filters are the widths of the bank's input and output.
	Channels, Filters int
	// Block is the rows stepped at a time, or zero. Calibrate is the first rows, from which the bank takes its units.
	Block, Calibrate int
	// Frozen learns nothing. Scores asks for Chunk.Scores. Ragged stops each channel at its length.
	Frozen, Scores, Ragged bool
	// FreeRun is as in bank.Block.
	FreeRun bool
	// Damage asks for Chunk.Damage.
	Damage bool
	// Measured asks for each of Chunk.Measures.
	Measured [MeasureCount]bool
	// At each of Ticks, Pause is called once the consumer has had every row that the bank has stepped. It is told how many.
	Ticks <-chan time.Time
	Pause func(rows int64)

	// Prepare fills the bank's input from a block. With nil, the block's own data is the input.
	Prepare func(b *recording.Block, in []float32) error
	// Consume gets the chunks in order, on one goroutine. They are reused once it returns.
	Consume func(*Chunk) error
}

// The measures of a prediction's error, as in bank.Block.
const (
	Deviations = iota
	ZScores
	Lower
	Upper
	MeasureCount
)

// Chunk is a block of the input, with what the bank made of it.
type Chunk struct {
	*recording.Block
	// In is Rows × channels. Out, and Scores if asked for, are Rows × filters.
	In, Out, Scores []float32
	// Damage, if asked for, is shaped like Out.
	Damage []bank.Damage
	// Measures, where asked for, are shaped like Out.
	Measures [MeasureCount][]float32

	// inWindow marks input that lies in the calibration window, and is not read into again.
	inWindow bool
}

// Flow is what a pipeline got through.
type Flow struct {
	Rows    int64
	Elapsed time.Duration
	// Interrupted is set if the context ended before the input did.
	Interrupted bool
	// Cut is the error that ended the input early.
	Cut error
}

// inFlight lets reading, filtering and consuming each hold a chunk.
const inFlight = 3

// Run returns when the input ends, or soon after ctx does. Unless it fails, the consumer has then had
// exactly the rows that the bank has stepped, and at least one. An error of the input after that row is Flow.Cut.
func (p *Pipeline) Run(ctx context.Context) (Flow, error) {
	start, rows := time.Now(), p.blockRows()
	source, err := newFeed(p, rows)
	if err != nil {
		return Flow{}, err
	}
	spare, stepped := make(chan Chunk, inFlight), make(chan Chunk, inFlight)
	for range inFlight - 1 {
		c, err := p.newResults(rows)
		if err != nil {
			return Flow{}, err
		}
		spare <- c
	}

	running, stop := context.WithCancel(ctx)
	defer stop()
	go source.run(running)
	var flow Flow
	consumed := make(chan error)
	go func() {
		var err error
		for c := range stepped {
			if err = p.Consume(&c); err != nil {
				stop()
				break
			}
			flow.Rows += int64(c.Rows)
			source.recycle(c)
			spare <- c
		}
		consumed <- err
	}()

	finished, err := p.step(running, source, spare, stepped)
	close(stepped)
	err = errors.Join(err, <-consumed)
	stop()
	source.wait()

	flow.Elapsed, flow.Interrupted = time.Since(start), !finished
	if finished {
		flow.Cut = source.err
	}
	if err == nil && flow.Rows == 0 {
		err = flow.Emptiness()
	}
	return flow, err
}

// Emptiness is the error of a flow that has no rows.
func (f Flow) Emptiness() error {
	switch {
	case f.Cut != nil:
		return f.Cut
	case f.Interrupted:
		return interrupt.ErrNothingWritten
	}
	return errors.New("the input holds no samples")
}

// step filters chunks until the input ends, which it reports, or ctx does.
func (p *Pipeline) step(ctx context.Context, source *feed, spare chan Chunk, stepped chan<- Chunk) (finished bool, err error) {
	var lengths []int
	var rows int64
	for {
		results, _ := receive(ctx, spare)
		c, more := p.next(ctx, source, spare, rows)
		if ctx.Err() != nil {
			// Ctrl-C also ends the sender on a pipe, perhaps within a row, which is then no fault.
			return false, nil //nolint:nilerr // Run reports the interruption.
		}
		if !more {
			return true, nil
		}
		c.Out = results.Out[:c.Rows*p.Filters]
		if p.Scores {
			c.Scores = results.Scores[:len(c.Out)]
		}
		if p.Damage {
			c.Damage = results.Damage[:len(c.Out)]
		}
		for k, values := range results.Measures {
			if values != nil {
				c.Measures[k] = values[:len(c.Out)]
			}
		}
		lengths = p.lengthsOf(c.Block, lengths)
		// A block once begun is finished, so that the state ends where the output does.
		block := bank.Block{
			In: c.In, Out: c.Out, Scores: c.Scores, Damage: c.Damage, Lengths: lengths, Frozen: p.Frozen, FreeRun: p.FreeRun,
			Deviations: c.Measures[Deviations], ZScores: c.Measures[ZScores], Lower: c.Measures[Lower], Upper: c.Measures[Upper],
		}
		if err := p.Bank.StepBlock(context.WithoutCancel(ctx), block); err != nil {
			return false, err
		}
		rows += int64(c.Rows)
		stepped <- c
	}
}

// next waits for a chunk of input, and meanwhile pauses when that is due. The caller holds one of the spare results.
func (p *Pipeline) next(ctx context.Context, source *feed, spare chan Chunk, rows int64) (c Chunk, ok bool) {
	for {
		select {
		case c, ok = <-source.chunks:
			return c, ok
		case <-ctx.Done():
			return c, false
		case <-p.Ticks:
		}
		// The consumer is idle once it has given back the others.
		var others [inFlight - 2]Chunk
		for i := range others {
			if others[i], ok = receive(ctx, spare); !ok {
				return c, false
			}
		}
		p.Pause(rows)
		for _, results := range others {
			spare <- results
		}
	}
}

// lengthsOf returns how many of a block's rows each channel has, in the memory of lengths, or nil if not Ragged.
func (p *Pipeline) lengthsOf(b *recording.Block, lengths []int) []int {
	if !p.Ragged {
		return nil
	}
	if lengths == nil {
		lengths = make([]int, p.Channels)
	}
	for i, channel := range p.Reader.Info().Channels {
		lengths[i] = int(min(max(channel.Length-b.Start, 0), int64(b.Rows)))
	}
	return lengths
}

// blockRows is long enough to pay for bringing each filter's state from memory, and shrinks with the
// width to keep a buffer at tens of megabytes.
func (p *Pipeline) blockRows() int {
	const values, least, most = 1 << 22, 32, 512
	rows := p.Block
	if rows == 0 {
		rows = min(max(values/max(p.Channels, p.Filters), least), most)
	}
	return p.atMostInput(rows)
}

func (p *Pipeline) atMostInput(rows int) int {
	if total := p.Reader.Info().Rows; total != recording.Unknown {
		return int(min(int64(rows), total))
	}
	return rows
}

func (p *Pipeline) newResults(rows int) (c Chunk, err error) {
	if c.Out, err = p.Bank.NewBuffer(rows * p.Filters); err == nil && p.Scores {
		c.Scores, err = p.Bank.NewBuffer(rows * p.Filters)
	}
	for k, wanted := range p.Measured {
		if err == nil && wanted {
			c.Measures[k], err = p.Bank.NewBuffer(rows * p.Filters)
		}
	}
	if err == nil && p.Damage {
		c.Damage = make([]bank.Damage, len(c.Out))
	}
	return c, err
}

// receive returns false if the channel is closed or ctx has ended.
func receive(ctx context.Context, from <-chan Chunk) (c Chunk, ok bool) {
	select {
	case c, ok = <-from:
	case <-ctx.Done():
	}
	return c, ok
}
