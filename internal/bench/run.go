// Package bench times banks, sets their speed against the hardware's limits, and checks the backends.
// docs/gpubench.md gives the method.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
)

const (
	// warmRows of live signal come before any timing. The first calibrationRows of them give the units.
	warmRows        = 256
	calibrationRows = 64
	// However short the duration, this many blocks and this many rows are timed.
	leastBlocks, leastRows = 3, 16
	maxBlock               = 1 << 20
)

// Point is a size of bank and of block.
type Point struct {
	Filters  int `json:"filters"`
	Features int `json:"features"`
	Block    int `json:"block"`
}

// Options are what a measurement needs besides its Point.
type Options struct {
	Algorithm bank.Algorithm
	Lags      int
	Signal    Signal
	// Duration is the least time spent in timed blocks.
	Duration time.Duration
	bank.Runtime
}

// Result is one measurement. A step is one sample through one filter.
type Result struct {
	// StepsPerSecond is all the timed steps over all their time, from host memory to host memory.
	StepsPerSecond float64 `json:"steps_per_second"`
	// KernelStepsPerSecond counts only the time that a GPU spent in kernels.
	KernelStepsPerSecond float64 `json:"kernel_steps_per_second,omitempty"`
	Latency              Latency `json:"block_seconds"`
	// Roofline is nil for the float64 code, which has none.
	Roofline *Roofline `json:"roofline,omitempty"`

	bank.Info
	Hardware string `json:"hardware"`
	// Simulated marks a result from the simulated driver, whose speeds mean nothing.
	Simulated bool `json:"simulated"`

	Point
	Algorithm bank.Algorithm `json:"algorithm"`
	Lags      int            `json:"lags"`
	Signal    Signal         `json:"signal"`
	Blocks    int            `json:"timed_blocks"`

	// BytesPerFilter is host and device memory together, without the caller's buffers.
	BytesPerFilter       float64 `json:"bytes_per_filter"`
	DeviceBytesPerFilter float64 `json:"device_bytes_per_filter,omitempty"`
	// Gain is how far the error is below that of a filter that learns nothing, in dB.
	Gain float64 `json:"gain_db"`
}

// Latency is the time of one call that steps a block, in seconds.
type Latency struct {
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
}

func (p Point) check(o Options) error {
	switch {
	case p.Filters < 1 || p.Features < 1 || o.Lags < 1:
		return fmt.Errorf("got %d filters, %d features and %d lags; each must be at least 1", p.Filters, p.Features, o.Lags)
	case p.Block < 1 || p.Block > maxBlock:
		return fmt.Errorf("got a block of %d rows; it must have from 1 to %d", p.Block, maxBlock)
	case o.Duration < 0:
		return fmt.Errorf("got a duration of %v; it cannot be negative", o.Duration)
	}
	return nil
}

// Run times a bank. It fails if the output is not finite, or shows that the filters have not learned.
func Run(ctx context.Context, p Point, o Options) (Result, error) {
	if err := p.check(o); err != nil {
		return Result{}, err
	}
	memory := newMeter(o.Runtime)
	b, err := bank.New(bank.Config{
		Channels: p.Filters, Runtime: o.Runtime,
		Settings: bank.Settings{Algorithm: o.Algorithm, Features: p.Features, Lags: o.Lags},
	})
	if err != nil {
		return Result{}, err
	}
	defer b.Close()

	var t *track
	if memory.leaveOut(func() { t, err = newTrack(b, p, o.Signal) }); err != nil {
		return Result{}, err
	}
	r := Result{Info: b.Info(), Point: p, Lags: o.Lags, Signal: o.Signal}
	if r.Gain, err = t.warmUp(ctx, o.Lags); err != nil {
		return Result{}, err
	}
	host, device := memory.used(r.Backend)
	r.BytesPerFilter, r.DeviceBytesPerFilter = math.Round((host+device)/float64(p.Filters)), math.Round(device/float64(p.Filters))

	settings := b.Config().Filters[0].Settings
	r.Algorithm, r.Features = settings.Algorithm, settings.Features
	if err := r.time(ctx, t, o.Duration); err != nil {
		return Result{}, err
	}
	return r, r.describe(o.Runtime)
}

func (r *Result) time(ctx context.Context, t *track, duration time.Duration) error {
	// Output left from the warm-up must not pass for output of the timed blocks.
	t.spoilOutput()
	runtime.GC()
	var seconds []float64
	kernel := t.bank.KernelTime()
	for spent := time.Duration(0); spent < duration || len(seconds) < leastBlocks || len(seconds)*r.Block < leastRows; {
		took, err := t.step(ctx, r.Block)
		if err != nil {
			return err
		}
		seconds, spent = append(seconds, took.Seconds()), spent+took
	}
	kernel = t.bank.KernelTime() - kernel

	r.Blocks = len(seconds)
	rows := r.Blocks * r.Block
	err := t.checkFinite(rows)
	if err == nil && r.Signal == Live {
		r.Gain, err = t.checkLearned(min(rows, judgedRows), r.Lags)
	}
	if err != nil {
		return err
	}

	steps := float64(rows) * float64(r.Filters)
	// A coarse clock can see no time pass.
	r.StepsPerSecond = steps / cmp.Or(floats.Sum(seconds), 1e-9)
	if kernel > 0 {
		r.KernelStepsPerSecond = steps / kernel.Seconds()
	}
	slices.Sort(seconds)
	r.Latency = Latency{seconds[0], stat.Quantile(0.5, stat.Empirical, seconds, nil), stat.Quantile(0.99, stat.Empirical, seconds, nil)}
	return nil
}
