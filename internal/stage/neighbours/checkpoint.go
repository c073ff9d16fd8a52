package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// mostRows is more than any count of rows, and far from overflow.
const mostRows = math.MaxInt64 / 2

// coder writes fields to a record, or reads them from one, so that one list serves for both.
type coder struct {
	out *stage.Writer
	in  *stage.Record
}

// numbers codes whole numbers from 0 to most.
func numbers[T ~int | ~int32 | ~uint8](c coder, most int64, values ...*T) {
	for _, v := range values {
		if c.in != nil {
			*v = T(c.in.Int(most))
		} else {
			c.out.Int(int64(*v))
		}
	}
}

func (c coder) flags(values ...*bool) {
	for _, v := range values {
		set := int(bit(*v))
		numbers(c, 1, &set)
		*v = set == 1
	}
}

func (c coder) scalars(values ...*float64) {
	if c.in != nil {
		c.in.Scalars(values...)
	} else {
		c.out.Scalars(values...)
	}
}

func lists[T float32 | float64](c coder, lists ...[]T) {
	for _, list := range lists {
		wide := make([]float64, len(list))
		if c.in != nil {
			c.in.Floats(wide)
			convert(list, wide)
		} else {
			convert(wide, list)
			c.out.Floats(wide...)
		}
	}
}

func convert[To, From float32 | float64](to []To, from []From) {
	for i, v := range from {
		to[i] = To(v)
	}
}

func (c coder) scales(values ...*robust.Scale) {
	for _, s := range values {
		if c.in != nil {
			*s = robust.ScaleOf(c.in.AppendFloats(nil))
		} else {
			c.out.Floats(s.Sizes()...)
		}
	}
}

// Save writes one record for the stage, and one for each channel.
func (s *Stage) Save(out *stage.Writer, _ stage.Part) error {
	out.Begin(stage.Key{Scope: stage.OfBank})
	out.Int(s.row)
	out.Int(s.taught)
	out.End()
	for c := range s.width {
		out.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
		s.code(c, coder{out: out}, s.width)
		out.End()
	}
	return nil
}

// Load reads a record. A channel that has lost a neighbour chooses again at the next lesson.
func (s *Stage) Load(in *stage.Record) error {
	switch {
	case in.Scope == stage.OfBank:
		s.row, s.taught = in.Int(mostRows), in.Int(mostRows)
		s.history.clear(s.row)
		return nil
	case in.Scope != stage.OfChannel:
		in.Fail("belongs to no channel of an array")
		return nil
	case in.Format < 3:
		s.migrate(in)
	default:
		s.code(in.Index, coder{in: in}, len(in.Channels))
	}
	renumbered := func(saved int32) int32 {
		if int(saved) < len(in.Channels) && in.Channels[saved] >= 0 {
			return int32(in.Channels[saved])
		}
		return int32(s.width)
	}
	ch := &s.channels[in.Index]
	for k, t := range ch.model.taps() {
		ch.model.tapRoom[k].channel = renumbered(t.channel)
	}
	for k, j := range ch.model.witnesses() {
		ch.model.witnessRoom[k] = renumbered(j)
	}
	ch.usual = ch.scales.usual()
	return nil
}

// code lists a channel's fields, in a checkpoint of so many channels.
func (s *Stage) code(channel int, c coder, width int) {
	ch := &s.channels[channel]
	r, a, e, p, st, m := &ch.run, &ch.activity, &ch.evidence, &ch.episode, &ch.stretch, &ch.model

	c.flags(&ch.member, &ch.faulty, &r.held, &r.clipsLow, &r.clipsHigh, &e.alert, &p.open, &p.excused)
	numbers(c, int64(stage.Clipped), &r.kind, &st.kind)
	numbers(c, mostRows, &r.rows, &r.repeats, &r.alone, &r.near.longest, &r.equal.longest, &r.since)
	numbers(c, memoryRows, &p.rows, &p.damaged, &p.steady, &st.age)
	c.scalars(&ch.level, &ch.low, &ch.high, &ch.sag, &r.anchor, &r.last, &r.near.usual, &r.equal.usual)
	c.scalars(&a.swing, &a.change, &a.earlier, &a.jolt, &a.counted, &e.residual, &p.pop, &p.offset, &p.anchor, &st.swing)
	lists(c, a.brief[:], a.lasting[:], e.unusual[:], e.gross[:], st.past[:], ch.wave[:])
	for k := range ch.waves {
		lists(c, ch.waves[k][:])
	}
	c.scales(&ch.powers, &ch.nearRuns, &ch.equalRuns)
	for a := range aspects {
		c.scales(&ch.scales.own[a], &ch.scales.missed[a])
	}
	c.scales(&ch.scales.steps, &ch.scales.jumps)

	numbers(c, int64(fromOrder), &m.basis)
	numbers(c, maxTaps, &m.tapCount)
	for k := range m.taps() {
		numbers(c, int64(width), &m.tapRoom[k].channel)
		numbers(c, maxLag, &m.tapRoom[k].lag)
	}
	numbers(c, maxWitnesses, &m.witnessCount)
	for k := range m.witnesses() {
		numbers(c, int64(width), &m.witnessRoom[k])
	}
	c.scalars(&m.whole.left, &m.rows, &m.chosenFrom, &m.missed, &m.agreement, &m.tested)
	lists(c, m.whole.weights[:], m.moments[:], m.echoes[:], m.forecast[:])
	lists(c, s.history.of(channel, span{max(s.row-keptRows, 0), s.row}))
}
