// Package bench times banks, sets their speed against the hardware's limits, and checks the backends.
// docs/performance.md gives the method.
package bench

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/rffbank/rffbank/bank"
)

const (
	// warmRows of live signal come before any timing. The first calibrationRows of them give the units.
	warmRows        = 256
	calibrationRows = 64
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
	Timing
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

	// BytesPerFilter is host and device memory together, without the caller's buffers.
	BytesPerFilter       float64 `json:"bytes_per_filter"`
	DeviceBytesPerFilter float64 `json:"device_bytes_per_filter,omitempty"`
}

func (p Point) check(o Options) error {
	if p.Filters < 1 || p.Features < 1 || o.Lags < 1 {
		return fmt.Errorf("got %d filters, %d features and %d lags; each must be at least 1", p.Filters, p.Features, o.Lags)
	}
	return checkTiming(p.Block, o.Duration)
}

// Run times a bank. It fails if the output is not finite, or shows that the filters have not learned.
func Run(ctx context.Context, p Point, o Options) (Result, error) {
	if err := p.check(o); err != nil {
		return Result{}, err
	}
	memory := newMeter(o.Runtime)
	b, err := bank.New(bank.Config{
		NoForecasts: true,
		Channels:    p.Filters, Runtime: o.Runtime,
		Settings: bank.Settings{Algorithm: o.Algorithm, Features: p.Features, Lags: o.Lags},
	})
	if err != nil {
		return Result{}, err
	}
	defer b.Close()

	var t *track
	if memory.leaveOut(func() { t, err = newTrack(b, predicting, p.Block, o.Signal) }); err != nil {
		return Result{}, err
	}
	r := Result{Info: b.Info(), Point: p, Lags: o.Lags, Signal: o.Signal}
	if err := t.warmUp(ctx); err != nil {
		return Result{}, err
	}
	host, device := memory.used(r.Backend)
	r.BytesPerFilter, r.DeviceBytesPerFilter = math.Round((host+device)/float64(p.Filters)), math.Round(device/float64(p.Filters))

	settings := b.Config().Filters[0].Settings
	r.Algorithm, r.Features = settings.Algorithm, settings.Features
	if r.Timing, err = t.time(ctx, o.Duration); err != nil {
		return Result{}, err
	}
	return r, r.describe(o.Runtime)
}
