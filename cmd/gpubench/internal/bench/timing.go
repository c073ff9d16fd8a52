package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// However short the duration, this many blocks and this many rows are timed.
	leastBlocks, leastRows = 3, 16
	maxBlock               = 1 << 20
)

// Timing is how fast a bank went round a track.
type Timing struct {
	// StepsPerSecond is all the timed steps over all their time, from host memory to host memory.
	StepsPerSecond float64 `json:"steps_per_second"`
	// KernelStepsPerSecond counts only the time that a GPU spent in kernels.
	KernelStepsPerSecond float64 `json:"kernel_steps_per_second,omitempty"`
	Latency              Latency `json:"block_seconds"`
	Blocks               int     `json:"timed_blocks"`
	// Gain is how far the error is below that of a filter that learns nothing, in dB.
	Gain float64 `json:"gain_db"`
}

// Latency is the time of one call that steps a block, in seconds.
type Latency struct {
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
}

func checkTiming(block int, duration time.Duration) error {
	switch {
	case block < 1 || block > maxBlock:
		return fmt.Errorf("got a block of %d rows; it must have from 1 to %d", block, maxBlock)
	case duration < 0:
		return fmt.Errorf("got a duration of %v; it cannot be negative", duration)
	}
	return nil
}

// time steps a warm track for at least a duration, and then judges the output.
func (t *track) time(ctx context.Context, duration time.Duration) (r Timing, err error) {
	// Output left from the warm-up must not pass for output of the timed blocks.
	t.spoilOutput()
	runtime.GC()
	least := leastRows
	if t.spoil != nil {
		// Fewer might hold no impulse.
		least = judgedRows
	}
	var seconds []float64
	kernel := t.bank.KernelTime()
	for spent := time.Duration(0); spent < duration || len(seconds) < leastBlocks || len(seconds)*t.block < least; {
		took, err := t.step(ctx, t.block)
		if err != nil {
			return r, err
		}
		seconds, spent = append(seconds, took.Seconds()), spent+took
	}
	kernel = t.bank.KernelTime() - kernel

	r.Blocks, r.Gain = len(seconds), t.warmGain
	rows := r.Blocks * t.block
	err = t.checkFinite(rows)
	if err == nil && t.signal == Live {
		r.Gain, err = t.checkLearned(min(rows, judgedRows))
	}
	if err != nil {
		return r, err
	}

	steps := float64(rows) * float64(t.filters)
	// A coarse clock can see no time pass.
	r.StepsPerSecond = steps / cmp.Or(floats.Sum(seconds), 1e-9)
	if kernel > 0 {
		r.KernelStepsPerSecond = steps / kernel.Seconds()
	}
	slices.Sort(seconds)
	r.Latency = Latency{seconds[0], stat.Quantile(0.5, stat.Empirical, seconds, nil), stat.Quantile(0.99, stat.Empirical, seconds, nil)}
	return r, nil
}

func (r Timing) kernelsAlone() string {
	if r.KernelStepsPerSecond == 0 {
		return "-"
	}
	return metric(r.KernelStepsPerSecond, "")
}
