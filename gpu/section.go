//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// section is the filters of one shape on one device.
type section struct {
	layout  launch.Layout
	variant launch.Variant
	// filters are indices in the spec.
	filters []int
	// maps lists the spec's feature maps that the filters use, and mapOf gives each one's place in the list.
	maps  []int
	mapOf map[int]int

	kernel                                 *driver.Kernel
	records, matrices, featureMaps, places driver.Pointer
	// aheadRecords is null until the filters first run ahead, which they do on this copy of their records.
	aheadRecords driver.Pointer
	// launch has the arguments that never change.
	launch launch.Launch

	// A wave is the filters that the device steps at once. waveWork is a multiprocessor's work on one row of it.
	waveFilters, waveWork int
	// rounds[:roundsInUse] belong to the present pass.
	rounds      []round
	roundsInUse int
}

func newSection(spec *backend.Spec, described backend.Section) (*section, error) {
	variant, err := launch.Choose(described.Shape)
	if err != nil {
		return nil, err
	}
	s := &section{layout: launch.NewLayout(described.Shape), variant: variant, filters: described.Filters, mapOf: map[int]int{}}
	for _, i := range s.filters {
		m := spec.Filters[i].Map
		if _, ok := s.mapOf[m]; !ok {
			s.mapOf[m] = len(s.maps)
			s.maps = append(s.maps, m)
		}
	}
	return s, nil
}

func (s *section) allocations() []allocation {
	return []allocation{
		{&s.records, len(s.filters) * s.layout.RecordWords()},
		{&s.matrices, len(s.filters) * s.layout.MatrixWords()},
		{&s.featureMaps, len(s.maps) * s.layout.MapWords()},
		{&s.places, len(s.layout.Places())},
	}
}

// start finds the kernel, once the section has its memory.
func (s *section) start(module driver.Module, multiprocessors int) (err error) {
	if s.kernel, err = module.Kernel(s.variant.Name()); err != nil {
		return err
	}
	resident, err := s.kernel.Resident(s.grid(0))
	if err != nil {
		return err
	}
	if resident == 0 {
		return fmt.Errorf("a block of kernel %s does not fit a multiprocessor", s.variant.Name())
	}
	together := resident * s.variant.BlockFilters()
	s.waveFilters, s.waveWork = together*multiprocessors, together*stepWork(s.layout.Shape)

	s.launch = s.layout.NewLaunch()
	l := &s.launch
	l.Records, l.Matrices = launch.Floats(s.records), launch.Floats(s.matrices)
	l.Maps, l.Places = launch.ConstFloats(s.featureMaps), launch.ConstInts(s.places)
	l.SharedWords = launch.Int(s.variant.SharedWords(s.layout.Shape))
	return nil
}

// stepWork is an upper estimate of the values that one step of one filter reads.
func stepWork(s backend.Shape) int {
	const perFeature, perSource, perStep = 8, 16, 256
	return s.Triangle() + min(s.Horizon, 2)*(s.Features()+1)*(len(s.Taps)+perFeature) + perSource*s.Sources() + perStep
}

func (s *section) grid(filters int) driver.Grid {
	return driver.Grid{
		Blocks: scalar.CeilDiv(filters, s.variant.BlockFilters()), Threads: s.variant.BlockThreads(),
		SharedBytes: s.variant.SharedBytes(s.layout.Shape),
	}
}

// stateGrid is for the kernels of state.cuh.
func stateGrid(items int) driver.Grid {
	return driver.Grid{Blocks: items, Threads: launch.StateThreads}
}
