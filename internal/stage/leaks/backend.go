package leaks

import (
	"time"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// open gives every group a canceller on the backend that the runtime asks for.
func (s *Stage) open() (err error) {
	if s.Backend == backend.NullName {
		s.info.Backend = s.Backend
		return s.openAll(func(spec leak.Spec) (leak.Canceller, error) { return leak.New(spec, cpu.NewAlgebra, idle{}), nil })
	}
	// A core takes about as long for this many targets as for one default filter. Each group needs a launch of its own.
	const targetsPerLoad = 12
	targets := 0
	for _, g := range s.Groups {
		targets += len(g.Targets.In)
	}
	s.info, err = s.Place(float64(targets)/float64(targetsPerLoad*len(s.Groups)), func(devices []int) error {
		return s.openAll(func(spec leak.Spec) (leak.Canceller, error) { return gpu.NewCanceller(spec, devices, cpu.NewAlgebra) })
	})
	switch {
	case err != nil:
		return err
	case s.info.Backend != filters.GPU:
		return s.openOnCPU()
	}
	s.info.Detail = s.groups[0].Canceller.(gpu.Timed).Describe()
	return nil
}

func (s *Stage) openOnCPU() error {
	set, detail := s.OnCPU()
	s.info.Detail = detail
	bytes := 0.0
	for _, g := range s.Groups {
		bytes += g.Bytes()
	}
	if set == cpu.Float64 {
		bytes *= 2
	}
	if err := room.CheckFilters(bytes, s.Filters); err != nil {
		return err
	}
	return s.openAll(func(spec leak.Spec) (leak.Canceller, error) { return cpu.NewCanceller(spec, set), nil })
}

// openAll leaves no group open if one fails.
func (s *Stage) openAll(open leak.Factory) error {
	for _, planned := range s.Groups {
		planned.Threads = s.Threads
		canceller, err := open(planned.Spec)
		if err != nil {
			for _, g := range s.groups {
				// The first error is the one that explains.
				_ = g.Close()
			}
			s.groups = nil
			return err
		}
		g := &group{Group: planned, Canceller: canceller}
		s.groups = append(s.groups, g)
		for target, filter := range g.Targets.Out {
			s.members[filter] = member{g, target}
		}
	}
	return nil
}

// Info says what the targets run on.
func (s *Stage) Info() stage.Info { return s.info }

// KernelTime returns how long a GPU has spent in the stage's kernels, or 0.
func (s *Stage) KernelTime() (total time.Duration) {
	for _, g := range s.groups {
		if timed, ok := g.Canceller.(gpu.Timed); ok {
			total += timed.KernelTime()
		}
	}
	return total
}

// Pinner returns what pins memory for the first group, or nil if that is not on a GPU.
func (s *Stage) Pinner() backend.Pinner {
	pinner, _ := s.groups[0].Canceller.(backend.Pinner)
	return pinner
}

// idle is to leak.Targets what backend.Null is to a backend. With it, a bank takes only the host's share of the time.
type idle struct{}

func (idle) Step(*leak.Batch[float32]) error { return nil }
func (idle) Export(int, []leak.Target) error { return nil }
func (idle) Import(int, []leak.Target) error { return nil }
func (idle) BatchBytes() int                 { return 0 }
func (idle) Close() error                    { return nil }
