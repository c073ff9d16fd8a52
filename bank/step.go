package bank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Block is a run of consecutive samples, and what to do with it. Its slices are the caller's, and must not overlap.
type Block struct {
	// In is rows × channels. NaN and ±Inf are missing samples, from which nothing is learned.
	In []float32
	// Out gets rows × filters.
	Out []float32
	// Scores is nil or shaped like Out. Where a filter that reads its own past took its sample for an impulse,
	// it gets the error's size in deviations, and elsewhere 0.
	Scores []float32
	// The next four are for Predict. Each is nil or shaped like Out.
	//
	// Deviations gets the error to expect: the running deviation of the filter's errors before the row, in which
	// impulses count for little. ZScores gets each sample less its prediction, in those deviations, or NaN at a gap.
	Deviations, ZScores []float32
	// Lower and Upper get the bounds of the band that Config.Coverage asks for. Like the prediction, they are set
	// before the sample is seen.
	Lower, Upper []float32
	// Damage is nil, or for an Array is shaped like Out and gets what was wrong with each sample.
	Damage []Damage
	// Lengths is nil, or gives how many of the rows each channel has. Time stands still for a channel past
	// its length: its input there is ignored and its output is NaN. The channels that one filter reads
	// must have the same length, and a bank with a Delay takes none.
	Lengths []int
	// Frozen uses the models and calibration as they are, and learns nothing. Deviations and bands still follow the errors.
	Frozen bool
	// FreeRun is Frozen, and also ignores the targets: each filter reads its own predictions in their place.
	// It is for Predict.
	FreeRun bool
}

// Step runs every filter over in, which is rows × channels, and writes rows × filters to out.
// It is StepBlock with nothing but In and Out.
func (b *Bank) Step(ctx context.Context, in, out []float32) error {
	return b.StepBlock(ctx, Block{In: in, Out: out})
}

// StepBlock runs every filter over a block of any number of rows. Once warm, it allocates nothing.
//
// If ctx ends first, even while another call has the bank, it stops cleanly between two rows and returns the context's error. The change in
// Samples tells how many rows of output are good, and the bank can go on from there. After an error from a
// device, no output of the call is good and the bank refuses further work.
func (b *Bank) StepBlock(ctx context.Context, block Block) error {
	return b.useUnless(ctx, func() error { return b.stepBlock(ctx, block) })
}

func (b *Bank) stepBlock(ctx context.Context, block Block) error {
	rows, err := b.checkBlock(block)
	if err != nil {
		return err
	}
	for from := 0; from < rows; from += b.chunk {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("stopped after %d of %d rows: %w", from, rows, err)
		}
		if err := b.forgetLast(&block); err != nil {
			return err
		}
		to := min(from+b.chunk, rows)
		if err := b.stepChunk(block, from, to); err != nil {
			return b.fail(err)
		}
		b.repairArray(block, from, to)
		b.samples += int64(to - from)
	}
	return nil
}

func (b *Bank) checkBlock(block Block) (rows int, err error) {
	channels, filters := b.config.Channels, len(b.wires)
	rows = len(block.In) / channels
	switch {
	case len(block.In)%channels != 0:
		return 0, fmt.Errorf("the input has %d values, which is not whole rows of %d channels", len(block.In), channels)
	case len(block.Out) != rows*filters:
		return 0, fmt.Errorf("the output has %d values; %d rows of %d filters need %d", len(block.Out), rows, filters, rows*filters)
	case block.FreeRun && b.config.Job != Predict:
		return 0, fmt.Errorf("the %s job has no FreeRun, which is for %s", b.config.Job, Predict)
	}
	err = cmp.Or(block.checkResults(), b.checkErrorResults(&block), b.checkArrayBlock(block, rows))
	if err != nil || block.Lengths == nil {
		return rows, err
	}
	return rows, b.checkLengths(block.Lengths, rows)
}

// resultNames are those of Block.results.
var resultNames = [...]string{"output", "scores", "deviations", "z-scores", "lower bounds", "upper bounds"}

// results lists the slices that are shaped like Out.
func (b *Block) results() [len(resultNames)]*[]float32 {
	return [...]*[]float32{&b.Out, &b.Scores, &b.Deviations, &b.ZScores, &b.Lower, &b.Upper}
}

func (b *Block) checkResults() error {
	results := b.results()
	for k, values := range results {
		if *values != nil && len(*values) != len(b.Out) {
			return fmt.Errorf("the %s have %d values; like the output, they need %d", resultNames[k], len(*values), len(b.Out))
		}
		shared := overlap(*values, b.In)
		for _, earlier := range results[:k] {
			shared = shared || overlap(*values, *earlier)
		}
		if shared {
			return fmt.Errorf("the %s and another part of the block share memory; each needs its own", resultNames[k])
		}
	}
	return nil
}

func (b *Bank) checkLengths(lengths []int, rows int) error {
	if len(lengths) != b.config.Channels {
		return fmt.Errorf("there are %d lengths for %d channels", len(lengths), b.config.Channels)
	}
	if b.config.Delay > 0 {
		return errors.New("a bank with a Delay takes no Lengths, since its channels must keep in step")
	}
	for c, n := range lengths {
		if n < 0 || n > rows {
			return fmt.Errorf("channel %d has length %d in a block of %d rows", c, n, rows)
		}
	}
	if !slices.ContainsFunc(b.spec.Shapes, func(s backend.Shape) bool { return s.Sources() > 1 }) {
		return nil
	}
	for i, o := range b.outputs {
		if o.Count == 0 {
			continue
		}
		f := &b.spec.Filters[o.First]
		for _, c := range f.Inputs {
			if lengths[c] != lengths[f.Target] {
				return fmt.Errorf("filter %d reads channels %d and %d, whose Lengths differ; they must keep in step", i, f.Target, c)
			}
		}
	}
	return nil
}

func overlap(a, b []float32) bool {
	address := func(v *float32) uintptr { return uintptr(unsafe.Pointer(v)) }
	return len(a) > 0 && len(b) > 0 && address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}

// chunkRows aims at a fraction of a second between looks at the context, but keeps enough rows to pay for
// bringing each filter's state from memory.
func (b *Bank) chunkRows() int {
	budget, work := 2e10, 0.0
	if b.info.Backend != CPU && b.info.Backend != Reference {
		budget *= 100
	}
	each := make([]float64, len(b.spec.Shapes))
	for k, shape := range b.spec.Shapes {
		each[k] = float64(shape.Work())
	}
	for i := range b.spec.Filters {
		work += each[b.spec.Filters[i].Shape]
	}
	return int(min(max(budget/work, 64), 512))
}

// stepChunk steps the rows from … to−1 of a block.
func (b *Bank) stepChunk(block Block, from, to int) (err error) {
	for _, values := range block.results() {
		if *values != nil {
			*values = (*values)[from*len(b.wires) : to*len(b.wires)]
		}
	}
	if block.ZScores != nil && block.Deviations == nil {
		b.deviations = slices.Grow(b.deviations[:0], len(block.Out))
		block.Deviations = b.deviations[:len(block.Out)]
	}
	chunk := backend.Block{Rows: to - from, Out: block.Out, Scores: block.Scores, Deviations: block.Deviations}
	var lengths []int
	if block.Lengths != nil {
		lengths, chunk.Lengths = b.cutLengths(block.Lengths, from, to)
	}
	chunk.In = block.In[from*b.config.Channels : to*b.config.Channels]
	if b.hum != nil {
		chunk.In = b.hum.remove(chunk.In, lengths)
	}
	if len(b.spec.Filters) == 0 {
		b.copyTargets(chunk.Out, chunk.In)
		clear(chunk.Scores)
		return nil
	}
	if chunk.In, err = b.addDelayed(chunk.In); err != nil {
		return err
	}
	if block.FreeRun {
		chunk.Mode, chunk.FreeRun = backend.Ahead, true
		return b.backend.Step(chunk)
	}
	if block.Frozen {
		chunk.Mode = backend.Frozen
		err = b.backend.Step(chunk)
	} else {
		err = b.learn(chunk, lengths)
	}
	if err == nil {
		b.judgeErrors(&block, chunk.In)
	}
	return err
}

// learn steps a chunk and watches its units. It takes the rows that each channel has, or nil.
func (b *Bank) learn(chunk backend.Block, lengths []int) error {
	// While a GPU steps, the host is free to go on watching.
	chunk.Changes = b.filterChanges(b.watch.Begin(chunk.In, lengths, b.info.Backend == GPU), 0)
	err := b.backend.Step(chunk)
	late := b.watch.End()
	if err != nil || len(late) == 0 {
		return err
	}
	return b.backend.Step(backend.Block{Changes: b.filterChanges(late, chunk.Rows)})
}

// cutLengths returns how many of the rows from … to−1 each channel has, and each filter.
func (b *Bank) cutLengths(lengths []int, from, to int) (channels, filters []int) {
	if b.channelLengths == nil {
		b.channelLengths, b.filterLengths = make([]int, len(lengths)), make([]int, len(b.spec.Filters))
		for _, f := range b.spec.Filters {
			b.filterTargets = append(b.filterTargets, f.Target)
		}
	}
	for c, n := range lengths {
		b.channelLengths[c] = min(max(n, from), to) - from
	}
	for i, target := range b.filterTargets {
		b.filterLengths[i] = b.channelLengths[target]
	}
	return b.channelLengths, b.filterLengths
}

// addDelayed returns the rows that the backend reads.
func (b *Bank) addDelayed(in []float32) (_ []float32, err error) {
	if b.config.Delay == 0 {
		return in, nil
	}
	if len(b.wide) < 2*len(in) {
		// Pinned memory lasts until Close, so it grows in few steps.
		if b.wide, err = b.newBuffer(max(2*len(in), 2*len(b.wide))); err != nil {
			return nil, err
		}
	}
	b.targets.widen(b.wide, in)
	return b.wide[:2*len(in)], nil
}
