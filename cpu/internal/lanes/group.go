package lanes

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// group is the filters that share the registers. In the last group, the spare lanes have the last filter's
// settings and are always idle.
type group struct {
	filters     []int
	slots       []float32
	table       []float32
	sharedTable bool
	// targets and inputs are channels of a block's input, and outputs are the filters.
	targets, outputs columns
	inputs           []columns
	resets           []uint32
	// turn is Call.Turn. owes is set if half of each matrix may lack its last update.
	turn int
	owes bool
	// learned is false while every model is still zero, and its memory perhaps untouched.
	learned bool
}

func (s *Section) makeGroups(filters []int) {
	lanes := s.lanes
	count, size := (len(filters)+lanes-1)/lanes, s.geometry.GroupSlots*lanes
	slab, resets := aligned(count*size), make([]uint32, count*lanes)
	shared, fresh := map[int][]float32{}, s.shape.NewPast()
	s.groups = make([]group, count)
	for i := range s.groups {
		own := filters[i*lanes : min((i+1)*lanes, len(filters))]
		g := &s.groups[i]
		*g = group{
			filters: own, slots: slab[i*size:][:size], resets: resets[i*lanes:][:lanes],
			sharedTable: sharesMap(s.spec, own), targets: s.channelsOf(own, backend.Target), outputs: newColumns(own),
		}
		for k := range s.geometry.Inputs {
			g.inputs = append(g.inputs, s.channelsOf(own, 1+k))
		}
		m := s.spec.Filters[own[0]].Map
		if g.sharedTable && shared[m] == nil {
			shared[m] = s.newTable(own[:1], 1)
		}
		g.table = shared[m]
		if !g.sharedTable {
			g.table = s.newTable(own, lanes)
		}
		for k := range lanes {
			l := s.lane(g, k)
			l.setParams(s.shape.Rule, s.spec.Filters[own[min(k, len(own)-1)]].Params)
			s.writePast(l, &fresh)
		}
	}
}

func (s *Section) channelsOf(filters []int, source int) columns {
	channels := make([]int, len(filters))
	for k, i := range filters {
		channels[k] = s.spec.Filters[i].Channel(source)
	}
	return newColumns(channels)
}

func sharesMap(spec *backend.Spec, filters []int) bool {
	return !slices.ContainsFunc(filters, func(i int) bool { return spec.Filters[i].Map != spec.Filters[filters[0]].Map })
}

func (s *Section) newTable(filters []int, lanes int) []float32 {
	g := &s.geometry
	table := aligned(g.TableLen() * lanes)
	for k, filter := range filters {
		entries, m := lane{table[min(k, len(table)):], lanes}, s.spec.Maps[s.spec.Filters[filter].Map]
		for i, phase := range m.Phase {
			at := i/g.PerBatch*(g.Taps+1)*g.PerBatch + i%g.PerBatch
			entries.set(at, phase)
			for j, freq := range m.Freq[i*g.Taps:][:g.Taps] {
				entries.set(at+(j+1)*g.PerBatch, freq)
			}
		}
	}
	return table
}

// setParams writes the settings of a new filter into zeroed slots.
func (l lane) setParams(rule backend.Rule, p backend.Params) {
	gamma := p.Gamma * p.Gamma
	switch rule {
	case backend.Correntropy:
		gamma = -math.Log2E / (2 * gamma)
	case backend.ControlRegress, backend.ControlClassify:
		gamma = 4 * p.Gamma
	}
	for slot, v := range [...]float64{
		layout.Forget: p.Forget, layout.Gamma: gamma, layout.Ridge: p.Ridge, layout.Rate: p.Rate,
		layout.Threshold: p.Threshold * p.Threshold, layout.Decay: 1,
		layout.CentringRate: p.Centring, layout.Smoothing: p.Smoothing, layout.Recovery: p.Recovery,
	} {
		l.set(slot, v)
	}
}

// aligned returns n zeros that start on a cache line, and share none with other data.
func aligned(n int) []float32 {
	const line = layout.Line
	v := make([]float32, n+2*line)
	skip := int(-uintptr(unsafe.Pointer(&v[0])) / 4 % line)
	preferHugePages(v)
	return v[skip:][:n:n]
}
