// Package lanes is the float32 step on the CPU. It steps a group of filters at once, one in each lane of
// the vector registers, through a whole block while the group stays in cache.
//
// With a filter to a lane, a row of samples is already a vector, any number of features fills the
// registers, inner products need no horizontal sums, and only one triangle of R is stored or computed.
// A large filter would not leave room in the cache for others. It is a group by itself, and the lanes lie along
// its features.
//
// ./gen writes the kernels: assembly for x86-64 and arm64, and for other processors plain Go with groups of one.
package lanes

//go:generate go run -C gen . -out ../step_amd64.s -neon ../step_arm64.s -go ../step_portable.go

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Section steps the filters of one shape.
type Section struct {
	spec    *backend.Spec
	shape   backend.Shape
	history backend.History
	kernel
	groups []group
	// workers holds the buffers of each thread.
	workers []*worker
	// tileRows is the most rows that a kernel runs for in one call.
	tileRows int
}

// New returns new filters, which the given number of threads may step at once.
func New(spec *backend.Spec, section backend.Section, set InstructionSet, threads int) *Section {
	s := &Section{
		spec: spec, shape: section.Shape, history: section.Shape.History(),
		kernel: set.kernelFor(section.Shape, len(section.Filters), len(spec.Filters)/threads), workers: make([]*worker, threads),
	}
	s.makeGroups(section.Filters)
	// A tile should fit the first cache, and the garbage collector cannot stop a kernel while it runs.
	const cachedSlots, longestCall = 128, 1 << 21
	s.tileRows = max(min(layout.TileRows, cachedSlots/s.shape.Sources(), longestCall/s.Work()), 1)
	for i := range s.workers {
		s.workers[i] = s.newWorker()
	}
	return s
}

// Bytes is about the memory that New takes.
func Bytes(spec *backend.Spec, section backend.Section, set InstructionSet, threads int) float64 {
	k := set.kernelFor(section.Shape, len(section.Filters), len(spec.Filters)/threads)
	g := &k.geometry
	slots := float64(threads) * float64(g.ScratchSlots+tileSlots(g))
	for first := 0; first < len(section.Filters); first += k.lanes {
		slots += float64(g.GroupSlots)
		if !sharesMap(spec, section.Filters[first:min(first+k.lanes, len(section.Filters))]) {
			slots += float64(g.TableLen())
		}
	}
	return 4 * (slots*float64(k.lanes) + float64(g.TableLen()))
}

// Work is about the time that a group takes for a row, in the units of Shape.Work.
func (s *Section) Work() int { return s.shape.Work() / max(s.geometry.Along, 1) }

// Groups returns the number of groups.
func (s *Section) Groups() int { return len(s.groups) }

// Filters lists those of a group.
func (s *Section) Filters(group int) []int { return s.groups[group].filters }

// Step runs one group over a block, on the buffers of the given thread.
func (s *Section) Step(thread, index int, b *backend.Block) {
	s.workers[thread].stepGroup(&s.groups[index], b)
}
