package main

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// workload is a shape on a kernel.
type workload struct {
	shape   backend.Shape
	variant launch.Variant
	// least is the rate that it is held to under timing.Pessimistic, in billions of steps a second.
	least float64
}

// workloads returns the shapes of the default jobs with one input channel, on the kernels that are chosen for them.
// The last is for comparison: the first shape, with a warp for each filter.
func workloads() ([]workload, error) {
	own := func(features int) backend.Shape { return shapeOf(features, backend.OwnPast(8, 1), false) }
	centred := func(features, lags int) backend.Shape { return shapeOf(features, backend.FromInputs(1, lags), true) }
	all := []workload{
		{shape: own(64), least: 1.6},
		{shape: shapeOf(64, backend.FromInputs(1, 8), false), least: 1.1},
		{shape: centred(64, 8), least: 1.1},
		{shape: centred(36, 3), least: 1.4},
		{shape: centred(24, 1), least: 4.5},
		{shape: centred(9, 8), least: 7},
		{shape: centred(2, 1), least: 30},
	}
	for i := range all {
		var err error
		if all[i].variant, err = launch.Choose(all[i].shape); err != nil {
			return nil, err
		}
	}
	wholeWarp := launch.Variant{Model: launch.Chip, Features: 64, Threads: 32, Lines: launch.ShortLine}
	return append(all, workload{own(64), wholeWarp, 0.85}), nil
}

func shapeOf(features int, taps []backend.Tap, centred bool) backend.Shape {
	return backend.Shape{Cosines: features - len(taps) - 1, Linear: true, Taps: taps, Horizon: 1, Centred: centred}
}

func (w workload) String() string {
	return fmt.Sprintf("%s at %d features and %d lags", w.variant.Name(), w.shape.Features(), len(w.shape.Taps))
}
