package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// lane is one filter's share of some slots.
type lane struct {
	values []float32
	stride int
}

func (s *Section) lane(g *group, k int) lane { return lane{g.slots[k:], s.lanes} }

func (l lane) get(slot int) float64    { return float64(l.values[slot*l.stride]) }
func (l lane) set(slot int, v float64) { l.values[slot*l.stride] = float32(v) }

// read fills values from the slots that start at first, and write is the reverse.
func (l lane) read(first int, values []float64) {
	for i := range values {
		values[i] = l.get(first + i)
	}
}

func (l lane) write(first int, values []float64) {
	for i, v := range values {
		l.set(first+i, v)
	}
}

func sourceSlot(k int) int { return layout.Past + layout.Sources + k*layout.SourceSlots }

func (s *Section) readPast(l lane, p *backend.Past) {
	history := layout.Past + s.geometry.Scalars
	p.Held = l.get(layout.Past + layout.Held)
	for k := range p.Sources {
		source, at := &p.Sources[k], sourceSlot(k)
		source.Calibration = backend.Calibration{Centre: l.get(at + layout.Centre), Scale: l.get(at + layout.Scale)}
		source.Gauge = backend.Gauge{Variance: l.get(at + layout.Variance), Run: int(l.get(at + layout.Run))}
		l.read(history+s.history.Lines[k], source.Line)
	}
	l.read(history+s.history.Forecasts, p.Forecasts)
}

func (s *Section) writePast(l lane, p *backend.Past) {
	history := layout.Past + s.geometry.Scalars
	l.set(layout.Past+layout.Held, p.Held)
	for k := range p.Sources {
		source := &p.Sources[k]
		l.write(sourceSlot(k), []float64{
			layout.Centre: source.Centre, layout.Scale: source.Scale, layout.Gain: source.Gain(),
			layout.Variance: source.Variance, layout.Run: float64(source.Run),
		})
		l.write(history+s.history.Lines[k], source.Line)
	}
	l.write(history+s.history.Forecasts, p.Forecasts)
}

func (s *Section) readModel(l lane, m *backend.Model) {
	g := &s.geometry
	m.Decay, m.Delta = l.get(layout.Decay), l.get(layout.Delta)
	l.read(g.W, m.W)
	l.read(g.S, m.S)
	l.read(g.P, m.P)
	for i, at := 0, 0; at < len(m.Matrix); i++ {
		for j := 0; j <= i; j, at = j+1, at+1 {
			slot, _ := g.Element(i, j)
			// Adding 0 turns −0 into 0, as an idle pass over the matrix may have done.
			m.Matrix[at] = l.get(g.Matrix+slot) + 0
		}
	}
	if !s.shape.Centred {
		return
	}
	l.read(g.Mean, m.Mean)
	l.read(g.Rest, m.Rest)
	l.read(g.Smooth, m.Smooth)
	for i, v := range m.Scalars() {
		*v = l.get(g.Centring + i)
	}
}

func (s *Section) writeModel(l lane, m *backend.Model) {
	g := &s.geometry
	l.set(layout.Decay, m.Decay)
	l.set(layout.Delta, m.Delta)
	l.write(g.W, m.W)
	l.write(g.S, m.S)
	l.write(g.P, m.P)
	for i, at := 0, 0; at < len(m.Matrix); i++ {
		for j := 0; j <= i; j, at = j+1, at+1 {
			slot, _ := g.Element(i, j)
			l.set(g.Matrix+slot, m.Matrix[at])
			if mirror, stored := g.Element(j, i); stored {
				l.set(g.Matrix+mirror, m.Matrix[at])
			}
		}
	}
	if !s.shape.Centred {
		return
	}
	l.write(g.Mean, m.Mean)
	l.write(g.Rest, m.Rest)
	l.write(g.Smooth, m.Smooth)
	for i, v := range m.Scalars() {
		l.set(g.Centring+i, *v)
	}
}

// Export copies the state of the section's filter with the given index.
func (s *Section) Export(index int, st *backend.State) {
	g, k := &s.groups[index/s.lanes], index%s.lanes
	if st.Matrix != nil {
		s.workers[0].settleGroup(g)
	}
	st.Resets = g.resets[k]
	s.readPast(s.lane(g, k), &st.Past)
	s.readModel(s.lane(g, k), &st.Model)
}

// Import replaces the state of the section's filter with the given index.
func (s *Section) Import(index int, st *backend.State) {
	g, k := &s.groups[index/s.lanes], index%s.lanes
	s.clearModel(g, k)
	g.learned, g.resets[k] = true, st.Resets
	s.writePast(s.lane(g, k), &st.Past)
	s.writeModel(s.lane(g, k), &st.Model)
}

// clearModel zeroes the padding too, which a non-finite value may have reached.
func (s *Section) clearModel(g *group, k int) {
	if !g.learned {
		return
	}
	l := s.lane(g, k)
	for i := s.geometry.W * l.stride; i < len(l.values); i += l.stride {
		l.values[i] = 0
	}
	l.set(layout.Decay, 1)
	l.set(layout.Delta, 0)
}
