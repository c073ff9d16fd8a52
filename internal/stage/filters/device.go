package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// The backends.
const (
	Auto      = "auto"
	CPU       = "cpu"
	GPU       = "gpu"
	Reference = "reference"
)

// Runtime is bank.Runtime, with Backend and Threads filled in.
type Runtime struct {
	Backend        string
	Threads        int
	InstructionSet string
	Devices        []int
	// The next two guide Auto. Before is empty, or the backend that a resumed bank was on. Growth is 0, or how
	// many times its own filters there are to be, as in the first page of a fleet.
	Before string
	Growth float64
}

// Device is a backend that has been chosen and opened. After an error its state is unknown, so it refuses all further work.
type Device struct {
	Info   stage.Info
	inner  backend.Backend
	failed error
}

// Open gives a spec the backend that a runtime asks for. Close it when done.
func Open(spec backend.Spec, r Runtime) (*Device, error) {
	switch {
	case len(spec.Filters) == 0:
		return &Device{inner: backend.Null{}}, nil
	case r.Backend == backend.NullName:
		return &Device{Info: stage.Info{Backend: r.Backend}, inner: backend.Null{}}, nil
	}
	var inner backend.Backend
	info, err := r.Place(loadOf(&spec), func(devices []int) (err error) {
		if slices.ContainsFunc(spec.Shapes, func(s backend.Shape) bool { return s.Rule.HasDictionary() }) {
			return errors.New("the algorithm keeps a growing dictionary in float64, and runs only on the cpu backend")
		}
		inner, err = gpu.New(spec, devices, r.Threads)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case info.Backend != GPU:
		return openCPU(spec, r, info)
	}
	info.Detail = inner.(gpu.Timed).Describe()
	return &Device{Info: info, inner: inner}, nil
}

func openCPU(spec backend.Spec, r Runtime, info stage.Info) (*Device, error) {
	if !slices.ContainsFunc(spec.Shapes, func(s backend.Shape) bool { return !s.Rule.HasDictionary() }) {
		r.InstructionSet = cpu.Float64
	}
	set, detail := r.OnCPU()
	if err := room.CheckFilters(cpu.Bytes(spec, r.Threads, set), spec.Width()); err != nil {
		return nil, err
	}
	info.Detail = detail
	return &Device{Info: info, inner: cpu.New(spec, r.Threads, set)}, nil
}

// OnCPU returns the instruction set for work that is not on a GPU, and the Detail of its Info.
func (r Runtime) OnCPU() (instructionSet, detail string) {
	set := cmp.Or(r.InstructionSet, cpu.InstructionSets()[0])
	if r.Backend == Reference {
		set = cpu.Float64
	}
	if r.Threads == 1 {
		return set, set + ", 1 thread"
	}
	return set, fmt.Sprintf("%s, %d threads", set, r.Threads)
}

func (d *Device) do(call func() error) error {
	if d.failed != nil {
		return fmt.Errorf("the bank stopped at an earlier error: %w", d.failed)
	}
	d.failed = call()
	return d.failed
}

// Step implements backend.Backend.
func (d *Device) Step(b backend.Block) error { return d.do(func() error { return d.inner.Step(b) }) }

// Export implements backend.Backend.
func (d *Device) Export(filters []int, states []backend.State) error {
	return d.do(func() error { return d.inner.Export(filters, states) })
}

// Import implements backend.Backend.
func (d *Device) Import(filters []int, states []backend.State) error {
	return d.do(func() error { return d.inner.Import(filters, states) })
}

// Close implements backend.Backend.
func (d *Device) Close() error {
	inner := d.inner
	d.inner = backend.Null{}
	return inner.Close()
}

// NewBuffer returns n zeros, which on a GPU are pinned.
func (d *Device) NewBuffer(n int) ([]float32, error) {
	if pinner, ok := d.inner.(backend.Pinner); ok && n > 0 {
		return pinner.NewBuffer(n)
	}
	return make([]float32, n), nil
}

// KernelTime returns how long a GPU has spent in its kernels, or 0.
func (d *Device) KernelTime() time.Duration {
	if device, ok := d.inner.(gpu.Timed); ok {
		return device.KernelTime()
	}
	return 0
}
