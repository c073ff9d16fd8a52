package bank

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/rffbank/rffbank/internal/backend"
)

// Block is a run of consecutive samples, and what to do with it. Its slices are the caller's, and must not overlap.
type Block struct {
	// In is rows × channels. NaN and ±Inf are missing samples, from which nothing is learned.
	In []float32
	// Out gets rows × filters.
	Out []float32
	// Scores is nil or shaped like Out. Where a filter with no Inputs took its sample for an impulse, it
	// gets the error's size in running deviations, and elsewhere 0.
	Scores []float32
	// Lengths is nil, or gives how many of the rows each channel has. Time stands still for a channel past
	// its length: its input there is ignored and its output is NaN. It is for filters with no Inputs.
	Lengths []int
	// Frozen uses the models and calibration as they are, and learns nothing.
	Frozen bool
}

// Step runs every filter over in, which is rows × channels, and writes rows × filters to out.
// It is StepBlock with nothing but In and Out.
func (b *Bank) Step(ctx context.Context, in, out []float32) error {
	return b.StepBlock(ctx, Block{In: in, Out: out})
}

// StepBlock runs every filter over a block of any number of rows. Once warm, it allocates only when a
// channel is recalibrated or has ended.
//
// If ctx ends first, the bank stops cleanly between two rows and returns the context's error. The change in
// Samples tells how many rows of output are good, and the bank can go on from there. After an error from a
// device, no output of the call is good and the bank refuses further work.
func (b *Bank) StepBlock(ctx context.Context, block Block) error {
	return b.use(func() error {
		rows, err := b.checkBlock(block)
		if err != nil {
			return err
		}
		for from := 0; from < rows; from += b.chunk {
			if err := ctx.Err(); err != nil {
				return fmt.Errorf("stopped after %d of %d rows: %w", from, rows, err)
			}
			to := min(from+b.chunk, rows)
			part := cut(backend.Block{Rows: rows, In: block.In, Out: block.Out, Scores: block.Scores, Frozen: block.Frozen}, from, to)
			b.lengths = b.lengths[:0]
			for _, n := range block.Lengths {
				b.lengths = append(b.lengths, min(max(n-from, 0), to-from))
			}
			if err := b.stepChunk(part); err != nil {
				return b.fail(err)
			}
			b.samples += int64(to - from)
		}
		return nil
	})
}

func (b *Bank) checkBlock(block Block) (rows int, err error) {
	channels, filters := b.config.Channels, len(b.wires)
	rows = len(block.In) / channels
	switch {
	case len(block.In)%channels != 0:
		return 0, fmt.Errorf("the input has %d values, which is not whole rows of %d channels", len(block.In), channels)
	case len(block.Out) != rows*filters:
		return 0, fmt.Errorf("the output has %d values; %d rows of %d filters need %d", len(block.Out), rows, filters, rows*filters)
	case block.Scores != nil && len(block.Scores) != len(block.Out):
		return 0, fmt.Errorf("the scores have %d values; like the output, they need %d", len(block.Scores), len(block.Out))
	case overlap(block.In, block.Out) || overlap(block.In, block.Scores) || overlap(block.Out, block.Scores):
		return 0, errors.New("the input, output and scores share memory; each needs its own")
	case block.Lengths == nil:
		return rows, nil
	case len(block.Lengths) != channels:
		return 0, fmt.Errorf("there are %d lengths for %d channels", len(block.Lengths), channels)
	}
	for _, s := range b.sections {
		if s.spec.Sources > 0 {
			return 0, errors.New("a bank whose filters have Inputs takes no Lengths, since its channels must keep in step")
		}
	}
	for c, n := range block.Lengths {
		if n < 0 || n > rows {
			return 0, fmt.Errorf("channel %d has length %d in a block of %d rows", c, n, rows)
		}
	}
	return rows, nil
}

func overlap(a, b []float32) bool {
	address := func(v *float32) uintptr { return uintptr(unsafe.Pointer(v)) }
	return len(a) > 0 && len(b) > 0 && address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}

// chunkRows aims at a fraction of a second between looks at the context, but keeps enough rows to pay for
// bringing each filter's state from memory.
func (b *Bank) chunkRows() int {
	budget, work := 2e10, 0.0
	if b.info.Backend == GPU {
		budget *= 100
	}
	for _, s := range b.sections {
		each := 3*s.spec.Triangle() + s.spec.Features()*(s.spec.Inputs()+10) + 20*s.spec.Centres*s.spec.Centres
		work += float64(len(s.columns)) * float64(each)
	}
	return int(min(max(budget/work, 64), 512))
}

// cut returns the rows from … to−1 of a block.
func cut(b backend.Block, from, to int) backend.Block {
	rows := func(v []float32) []float32 { return v[from*(len(v)/b.Rows) : to*(len(v)/b.Rows)] }
	return backend.Block{Rows: to - from, In: rows(b.In), Out: rows(b.Out), Scores: rows(b.Scores), Frozen: b.Frozen}
}

// stepChunk steps the backends from one interruption to the next: a recalibration, or a channel's end.
func (b *Bank) stepChunk(block backend.Block) error {
	block.In = b.addDelayed(block.In)
	if b.config.Job == Clean && block.Scores == nil {
		b.scores = resize(b.scores, len(block.Out))
		block.Scores = b.scores
	}
	var changes []change
	if !block.Frozen {
		changes = b.watch.Observe(block.In, b.lengths)
	}
	ends := b.endings(block.Rows)
	for at, parked := 0, 0; ; {
		due := 0
		for due < len(changes) && changes[due].Row == at {
			due++
		}
		if err := b.recalibrate(changes[:due]); err != nil {
			return err
		}
		changes = changes[due:]
		for ; parked < len(ends) && ends[parked].row == at; parked++ {
			if err := ends[parked].park(); err != nil {
				return err
			}
		}
		if at == block.Rows {
			break
		}

		next := block.Rows
		if len(changes) > 0 {
			next = changes[0].Row
		}
		if parked < len(ends) {
			next = min(next, ends[parked].row)
		}
		for _, s := range b.sections {
			if err := s.step(cut(block, at, next)); err != nil {
				return err
			}
		}
		at = next
	}
	for _, end := range ends {
		if err := end.restore(); err != nil {
			return err
		}
	}
	b.finish(block)
	return nil
}

// addDelayed returns the rows that the backends read.
func (b *Bank) addDelayed(in []float32) []float32 {
	if b.config.Delay == 0 {
		return in
	}
	n := b.config.Channels
	b.wide = resize(b.wide, 2*len(in))
	for at := 0; at < len(in); at += n {
		now, delayed := b.wide[2*at:][:n], b.wide[2*at+n:][:n]
		copy(now, in[at:])
		copy(delayed, now)
		b.targets.exchange(delayed, nil)
	}
	return b.wide
}
