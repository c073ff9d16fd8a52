package bank

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/internal/stage"
)

// Block is a run of consecutive rows, and what to do with it. Its slices are the caller's, and must not overlap.
//
//   - In is rows × channels, where NaN and ±Inf are missing samples. Out gets rows × filters.
//   - Scores, Deviations, ZScores, Lower, Upper and Damage are each nil, or shaped like Out and filled too.
//   - Lengths is nil, or gives how many of the rows each channel has. Time stands still for it in the rest.
//   - Frozen learns nothing. FreeRun also has each filter read its own predictions in place of its target.
//     Unless the filter is plain and has no Feedback, its output then stays within one range of its target's range.
//   - Next is nil, or up to [Bank.Lookahead] rows that follow In.
//   - AfterBreak says that the first row does not follow on from the last block. The models stay, and their past goes.
//
// go doc ./internal/stage Frame says more of each.
type Block stage.Frame

// Step runs every filter over in, which is rows × channels, and writes rows × filters to out.
// It is StepBlock with nothing but In and Out.
func (b *Bank) Step(ctx context.Context, in, out []float32) error {
	return b.StepBlock(ctx, Block{In: in, Out: out})
}

// StepBlock runs every filter over a block of any number of rows. Once warm, it allocates nothing, except when Cancel
// learns from an event in a reference.
//
// If ctx ends first, even while another call has the bank, it stops cleanly between two rows and returns the context's error. The change in
// Samples tells how many rows of output are good, and the bank can go on from there. After an error from a
// device, no output of the call is good and the bank refuses further work.
func (b *Bank) StepBlock(ctx context.Context, block Block) error {
	return b.useUnless(ctx, func() error { return b.stepWithOrigins(ctx, block) })
}

func (b *Bank) stepBlock(ctx context.Context, block Block) error {
	f := (*stage.Frame)(&block)
	f.Begin(b.config.Channels)
	if err := b.checkFrame(f); err != nil {
		return err
	}
	done, err := b.parts.Step(ctx, f, func(part *stage.Frame) error {
		return b.fail(b.stages.each(func(s stage.Stage) error { return s.Step(part) }))
	})
	b.count(done)
	return err
}

// count notes rows that have been stepped, and on what kind of backend.
func (b *Bank) count(rows int) {
	if rows == 0 {
		return
	}
	b.samples, b.before = b.samples+int64(rows), CPU
	if b.info.Backend == GPU {
		b.before = GPU
	}
}

// Lookahead returns how many of the rows that follow a block the bank can use, if it is given them as Block.Next.
func (b *Bank) Lookahead() int { return b.parts.Lookahead }

func (b *Bank) checkFrame(f *stage.Frame) error {
	c, rows, filters := &b.config, f.Rows(), len(b.wirings)
	bounds := f.Lower != nil || f.Upper != nil
	judged := bounds || f.Deviations != nil || f.ZScores != nil
	switch {
	case len(f.In)%c.Channels != 0 || len(f.Next)%c.Channels != 0:
		return fmt.Errorf("the input has %d values, which is not whole rows of %d channels", len(f.In)+len(f.Next), c.Channels)
	case len(f.Out) != rows*filters:
		return fmt.Errorf("the output has %d values; %d rows of %d filters need %d", len(f.Out), rows, filters, rows*filters)
	case f.Series != nil:
		return errors.New("only a fleet takes Series; leave it nil")
	case f.FreeRun && c.Job != Predict:
		return fmt.Errorf("the %s job has no FreeRun, which is for %s", c.Job, Predict)
	case judged && c.Job != Predict:
		return fmt.Errorf("the %s job gives no Deviations, ZScores or bounds; only %s does", c.Job, Predict)
	case judged && f.FreeRun:
		return errors.New("a FreeRun sees no errors, and so gives no Deviations, ZScores or bounds")
	case bounds && c.Coverage == 0:
		return errors.New("the bank keeps no bands; give it a Coverage, or leave Lower and Upper nil")
	case f.Damage != nil && !c.RepairsArray():
		return errors.New("only a bank that cleans an Array gives Damage; leave it nil")
	case f.Damage != nil && len(f.Damage) != len(f.Out):
		return fmt.Errorf("the damage has %d values; like the output, it needs %d", len(f.Damage), len(f.Out))
	}
	if err := checkPlanes(f); err != nil || f.Lengths == nil {
		return err
	}
	return b.checkLengths(f.Lengths, rows)
}

func checkPlanes(f *stage.Frame) error {
	planes := f.Planes()
	for k, values := range planes {
		if *values != nil && len(*values) != len(f.Out) {
			return fmt.Errorf("the %s have %d values; like the output, they need %d", stage.PlaneNames[k], len(*values), len(f.Out))
		}
		shared := overlap(*values, f.In)
		for _, earlier := range planes[:k] {
			shared = shared || overlap(*values, *earlier)
		}
		if shared {
			return fmt.Errorf("the %s and another part of the block share memory; each needs its own", stage.PlaneNames[k])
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
		if n != lengths[0] && b.config.hasPath() {
			return errors.New("the channels of a bank with a Path must keep in step, and these Lengths differ")
		}
		if n != rows && b.config.Array {
			return errors.New("the channels of an Array must keep in step, and these Lengths stop some early")
		}
	}
	if !slices.ContainsFunc(b.designs, func(d design) bool { return d.pattern.readsOthers() }) {
		return nil
	}
	for i, w := range b.wirings {
		for c := range w.read {
			if lengths[c] != lengths[w.Target] {
				return fmt.Errorf("filter %d reads channels %d and %d, whose Lengths differ; they must keep in step", i, w.Target, c)
			}
		}
	}
	return nil
}

func overlap(a, b []float32) bool {
	address := func(v *float32) uintptr { return uintptr(unsafe.Pointer(v)) }
	return len(a) > 0 && len(b) > 0 && address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}
