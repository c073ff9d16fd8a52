package lanes

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// group is the filters that share the registers. In the last group, the spare lanes have the last filter's
// settings and a gain of 0, and nobody reads them.
type group struct {
	// first is the index of the filter in lane 0, and count the lanes in use.
	first, count int
	slots        []float32
	table        []float32
	sharedTable  bool
	// taps are the channels that go into each slot of a row: the targets, then each input.
	taps   []tap
	resets []uint32
}

func newGroups(spec backend.Spec, geometry *layout.Geometry, lanes int) []group {
	groups := make([]group, (len(spec.Filters)+lanes-1)/lanes)
	size := geometry.GroupSlots * lanes
	slab, resets, shared := aligned(len(groups)*size), make([]uint32, len(groups)*lanes), make([][]float32, len(spec.Maps))
	for i := range groups {
		filters := spec.Filters[i*lanes : min((i+1)*lanes, len(spec.Filters))]
		g := group{
			first: i * lanes, count: len(filters), slots: slab[i*size:][:size], resets: resets[i*lanes:][:lanes],
			sharedTable: sharesMap(filters), taps: newTaps(filters, spec.Sources),
		}
		if m := filters[0].Map; g.sharedTable {
			if shared[m] == nil {
				shared[m] = newTable(geometry, spec.Maps, filters[:1], 1)
			}
			g.table = shared[m]
		} else {
			g.table = newTable(geometry, spec.Maps, filters, lanes)
		}
		for k := range lanes {
			lane{g.slots[k:], lanes}.start(spec.Shape, filters[min(k, len(filters)-1)].Params, k < len(filters))
		}
		groups[i] = g
	}
	return groups
}

func sharesMap(filters []backend.Filter) bool {
	return !slices.ContainsFunc(filters, func(f backend.Filter) bool { return f.Map != filters[0].Map })
}

func newTable(g *layout.Geometry, maps []backend.FeatureMap, filters []backend.Filter, lanes int) []float32 {
	table := aligned(g.TableLen() * lanes)
	for k, f := range filters {
		entries, m := lane{table[min(k, len(table)):], lanes}, maps[f.Map]
		for i, phase := range m.Phase {
			at := i/layout.Tile*(g.Inputs+1)*layout.Tile + i%layout.Tile
			entries.set(at, phase)
			for j, freq := range m.Freq[i*g.Inputs:][:g.Inputs] {
				entries.set(at+(j+1)*layout.Tile, freq)
			}
		}
	}
	return table
}

// start writes the settings and the state of a new filter into zeroed slots.
func (l lane) start(shape backend.Shape, p backend.Params, used bool) {
	gamma := p.Gamma * p.Gamma
	switch shape.Rule {
	case backend.Correntropy:
		gamma = -math.Log2E / (2 * gamma)
	case backend.ControlRegress, backend.ControlClassify:
		gamma = 4 * p.Gamma
	}
	for slot, v := range [...]float64{
		layout.Forget: p.Forget, layout.Gamma: gamma, layout.Ridge: p.Ridge, layout.Rate: p.Rate,
		layout.Threshold: p.Threshold * p.Threshold, layout.Decay: 1,
	} {
		l.set(slot, v)
	}
	for k := range 1 + shape.Sources {
		l.setChannel(k, backend.Channel{Calibration: backend.Calibration{Scale: float64(layout.Flag(used))}, Gauge: backend.Gauge{Variance: 1}})
	}
}

// aligned returns n zeros that start on a cache line, and share none with other data.
func aligned(n int) []float32 {
	const line = 16
	v := make([]float32, n+2*line)
	skip := int(-uintptr(unsafe.Pointer(&v[0])) / 4 % line)
	preferHugePages(v)
	return v[skip:][:n:n]
}
