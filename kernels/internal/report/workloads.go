package main

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// workload is a shape on a kernel.
type workload struct {
	shape   backend.Shape
	variant launch.Variant
	// least is the rate that it is held to under timing.Pessimistic, in billions of steps a second.
	least float64
}

// workloads returns the shapes of the default jobs with one input channel, and then those of --algorithm kalman,
// of a horizon and of five inputs, on the kernels that are chosen for them.
func workloads() ([]workload, error) {
	kalman, later := ownPast(64), shapeOf(64, backend.OwnPast(8, 2), false)
	kalman.Rule, later.Horizon = backend.Kalman, 2
	all := []workload{
		{shape: ownPast(64), least: 1.6},
		{shape: shapeOf(64, backend.FromInputs(1, 8), false), least: 1.1},
		{shape: centred(64, 8), least: 1.1},
		{shape: centred(36, 3), least: 1.4},
		{shape: centred(24, 1), least: 4.5},
		{shape: centred(9, 8), least: 15},
		{shape: centred(5, 4), least: 24},
		{shape: centred(2, 1), least: 30},
		{shape: seasonal(24), least: 14},
		{shape: seasonal(24, 168), least: 7.5},
		{shape: subband(22), least: 1.7},
		{shape: subband(32), least: 1.5},
		{shape: kalman, least: 1.45},
		{shape: later, least: 0.4},
		{shape: shapeOf(64, backend.FromInputs(5, 8), true), least: 0.1},
	}
	for i := range all {
		var err error
		if all[i].variant, err = launch.Choose(all[i].shape); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func ownPast(features int) backend.Shape { return shapeOf(features, backend.OwnPast(8, 1), false) }

func centred(features, lags int) backend.Shape {
	return shapeOf(features, backend.FromInputs(1, lags), true)
}

// seasonal follows seasonalTaps in package forecasts.
func seasonal(seasons ...int) backend.Shape {
	taps := backend.OwnPast(3, 1)
	for _, p := range seasons {
		for _, lag := range []int{p - 1, p, p + 1, p + 2, 2 * p, 2*p + 1, 3 * p, 3*p + 1} {
			taps = append(taps, backend.Tap{Lag: lag})
		}
	}
	return shapeOf(len(taps)+1, taps, false)
}

// subband is one frequency of a long path, which reads so many segments of one reference.
func subband(segments int) backend.Shape {
	return backend.Shape{Rule: backend.Kalman, Linear: true, Paired: true, Taps: backend.PairedTaps(1, segments), Horizon: 1}
}

func shapeOf(features int, taps []backend.Tap, centred bool) backend.Shape {
	return backend.Shape{Cosines: features - len(taps) - 1, Linear: true, Taps: taps, Horizon: 1, Centred: centred}
}

func (w workload) residentWarps(m multiprocessor, k *sass.Kernel) int {
	return m.residentWarps(w.variant.BlockThreads(), w.variant.SharedBytes(w.shape), k.Registers)
}

// path returns that of an ordinary step. It refuses one that has missed the learning, and so would be too fast.
func (w workload) path(k *sass.Kernel) ([]sass.Visit, error) {
	// The feature map takes its taps four at a time.
	const tapsPerTrip = 4
	path, err := k.StepPath(scalar.CeilDiv(len(w.shape.Taps), tapsPerTrip))
	if err != nil {
		return nil, err
	}
	found := 0
	for _, v := range path {
		if v.Opcode == "FFMA" {
			found += w.variant.Threads
		}
	}
	// R·p takes one for each element, and the update one for each of a triangle.
	m := w.variant.Features
	if needed := m*m + m*m/2; found < needed {
		return nil, fmt.Errorf("the path has %d multiply-adds for a filter, and its matrix alone needs %d", found, needed)
	}
	return path, nil
}

func (w workload) String() string {
	return fmt.Sprintf("%s at %d features and %d lags", w.variant.Name(), w.shape.Features(), len(w.shape.Taps))
}
