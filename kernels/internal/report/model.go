package main

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
	"github.com/rffbank/rffbank/kernels/internal/timing"
)

// model times the kernels that jobs are made of.
type model struct {
	compiled map[sass.Key]*sass.Kernel
	// steps has what has been worked out, by shape and card.
	steps map[string]stepTime
}

// stepTime is that of one shape on one card.
type stepTime struct {
	// wave counts the filters that the card steps at once.
	wave int
	// These are the cycles for one row, with a full multiprocessor and with a warp on its own.
	together, alone float64
}

func (m *model) kernel(name string) *sass.Kernel {
	return m.compiled[sass.Key{Arch: hopper.arch, Name: name}]
}

func (m *model) step(shape backend.Shape, c card) (s stepTime, err error) {
	key := fmt.Sprint(shape, c.name)
	if s, known := m.steps[key]; known {
		return s, nil
	}
	w := workload{shape: shape}
	if w.variant, err = launch.Choose(shape); err != nil {
		return s, err
	}
	kernel := m.kernel(w.variant.Name())
	path, err := w.path(kernel)
	if err != nil {
		return s, err
	}
	warps := w.residentWarps(c.multiprocessor, kernel)
	together, err := timing.Run(path, warps, c.Assumptions)
	if err != nil {
		return s, err
	}
	alone, err := timing.Run(path, 1, c.Assumptions)
	m.steps[key] = stepTime{warps * w.variant.BlockFilters() * c.multiprocessors, together.Cycles, alone.Cycles}
	return m.steps[key], err
}

// arbiter returns the cycles that a warp of arbiters takes over a row in which it meets every rare case.
func (m *model) arbiter(kind int, c card) (float64, error) {
	if kind == arbiter.Pass {
		return 0, nil
	}
	path, err := m.kernel(launch.ArbiterKernels[kind]).LoopPath(nil)
	if err != nil {
		return 0, err
	}
	result, err := timing.Run(path, 1, c.Assumptions)
	return result.Cycles, err
}
