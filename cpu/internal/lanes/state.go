package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// lane is one filter's share of some slots.
type lane struct {
	values []float32
	stride int
}

func (l lane) get(slot int) float64    { return float64(l.values[slot*l.stride]) }
func (l lane) set(slot int, v float64) { l.values[slot*l.stride] = float32(v) }

func (l lane) channel(k int) backend.Channel {
	at := layout.Channels + k*layout.ChannelSlots
	return backend.Channel{
		Calibration: backend.Calibration{Centre: l.get(at + layout.Centre), Scale: l.get(at + layout.Scale)},
		Gauge:       backend.Gauge{Variance: l.get(at + layout.Variance), Run: int(l.get(at + layout.Run))},
	}
}

func (l lane) setChannel(k int, c backend.Channel) {
	for slot, v := range [...]float64{
		layout.Centre: c.Centre, layout.Scale: c.Scale, layout.Gain: c.Gain(), layout.Variance: c.Variance, layout.Run: float64(c.Run),
	} {
		l.set(layout.Channels+k*layout.ChannelSlots+slot, v)
	}
}

func (b *Backend) locate(filter int) (l lane, resets *uint32) {
	g, k := &b.groups[filter/b.set.Lanes], filter%b.set.Lanes
	return lane{g.slots[k:], b.set.Lanes}, &g.resets[k]
}

// vector is one of a state's arrays, and the slot that it starts at.
type vector struct {
	values []float64
	slot   int
}

func (b *Backend) vectors(st *backend.State) [4]vector {
	g := &b.geometry
	return [...]vector{{st.Line, g.Line}, {st.W, g.W}, {st.S, g.S}, {st.P, g.P}}
}

// Export implements backend.Backend.
func (b *Backend) Export(first int, states []backend.State) error {
	for n := range states {
		st := &states[n]
		l, resets := b.locate(first + n)
		st.Decay, st.Delta, st.Held, st.Resets = l.get(layout.Decay), l.get(layout.Delta), l.get(layout.Held), *resets
		st.Target = l.channel(0)
		for k := range st.Inputs {
			st.Inputs[k] = l.channel(1 + k)
		}
		for _, v := range b.vectors(st) {
			for i := range v.values {
				v.values[i] = l.get(v.slot + i)
			}
		}
		for i, at := 0, 0; at < len(st.Matrix); i++ {
			for j := 0; j <= i; j, at = j+1, at+1 {
				st.Matrix[at] = l.get(b.geometry.Matrix + layout.Element(i, j))
			}
		}
	}
	return nil
}

// Import implements backend.Backend.
func (b *Backend) Import(first int, states []backend.State) error {
	b.clearModels(first, first+len(states))
	for n := range states {
		st := &states[n]
		l, resets := b.locate(first + n)
		l.set(layout.Decay, st.Decay)
		l.set(layout.Delta, st.Delta)
		l.set(layout.Held, st.Held)
		*resets = st.Resets
		l.setChannel(0, st.Target)
		for k, c := range st.Inputs {
			l.setChannel(1+k, c)
		}
		for _, v := range b.vectors(st) {
			for i, value := range v.values {
				l.set(v.slot+i, value)
			}
		}
		for i, at := 0, 0; at < len(st.Matrix); i++ {
			for j := 0; j <= i; j, at = j+1, at+1 {
				l.set(b.geometry.Matrix+layout.Element(i, j), st.Matrix[at])
			}
		}
	}
	return nil
}

// clearModels zeroes the models of filters from … to−1: a whole group at once, where it can.
func (b *Backend) clearModels(from, to int) {
	for lanes := b.set.Lanes; from < to; {
		if from%lanes == 0 && from+lanes <= to {
			clear(b.groups[from/lanes].slots[b.geometry.W*lanes:])
			from += lanes
			continue
		}
		l, _ := b.locate(from)
		l.clearModel(&b.geometry)
		from++
	}
}

// clearModel zeroes the padding too, which a non-finite value may have reached.
func (l lane) clearModel(g *layout.Geometry) {
	for i := g.W * l.stride; i < len(l.values); i += l.stride {
		l.values[i] = 0
	}
	l.set(layout.Decay, 1)
	l.set(layout.Delta, 0)
}
