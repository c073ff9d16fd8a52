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

// number codes a whole number from 0 to most.
func number[T ~int | ~int32 | ~int64 | ~uint8](c coder, v *T, most int64) {
	if c.in != nil {
		*v = T(c.in.Int(most))
	} else {
		c.out.Int(int64(*v))
	}
}

func (c coder) counts(most int64, values ...*int) {
	for _, v := range values {
		number(c, v, most)
	}
}

func (c coder) flags(values ...*bool) {
	for _, v := range values {
		set := int(bit(*v))
		number(c, &set, 1)
		*v = set == 1
	}
}

func (c coder) floats(values []float64) {
	if c.in != nil {
		c.in.Floats(values)
	} else {
		c.out.Floats(values...)
	}
}

func (c coder) scalars(values ...*float64) {
	list := make([]float64, len(values))
	for i, v := range values {
		list[i] = *v
	}
	c.floats(list)
	for i, v := range values {
		*v = list[i]
	}
}

func (c coder) samples(values []float32) {
	list := make([]float64, len(values))
	for i, v := range values {
		list[i] = float64(v)
	}
	c.floats(list)
	for i, v := range list {
		values[i] = float32(v)
	}
}

func (c coder) scale(s *robust.Scale) {
	if c.in == nil {
		c.out.Floats(s.Sizes()...)
		return
	}
	sizes := c.in.AppendFloats(nil)
	for k := len(sizes) - 1; k >= 0; k-- {
		s.Add(sizes[k])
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
	if in.Scope == stage.OfBank {
		s.row, s.taught = in.Int(mostRows), in.Int(mostRows)
		s.history.clear(s.row)
		return nil
	}
	if in.Scope != stage.OfChannel {
		in.Fail("belongs to no channel of an array")
		return nil
	}
	ch := &s.channels[in.Index]
	if in.Format < 3 {
		s.migrate(in)
	} else {
		s.code(in.Index, coder{in: in}, len(in.Channels))
		ch.usual = ch.scales.usual()
	}
	renumber := func(channel *int32) {
		saved := int(*channel)
		*channel = int32(s.width)
		if saved < len(in.Channels) && in.Channels[saved] >= 0 {
			*channel = int32(in.Channels[saved])
		}
	}
	for k := range ch.model.taps() {
		renumber(&ch.model.tapRoom[k].channel)
	}
	for k := range ch.model.witnesses.channels() {
		renumber(&ch.model.witnesses.room[k])
	}
	return nil
}

// code lists a channel's fields, in a checkpoint of so many channels.
func (s *Stage) code(channel int, c coder, width int) {
	ch := &s.channels[channel]
	r, a, e, p, st := &ch.run, &ch.activity, &ch.evidence, &ch.episode, &ch.stretch

	ends := []float32{ch.low, ch.high, r.anchor, r.last}
	c.samples(ends)
	ch.low, ch.high, r.anchor, r.last = ends[0], ends[1], ends[2], ends[3]
	c.flags(&ch.member, &ch.faulty, &r.held, &r.clipsLow, &r.clipsHigh, &e.alert, &p.open, &p.excused)
	number(c, &r.kind, int64(stage.Clipped))
	number(c, &st.kind, int64(stage.Clipped))
	c.counts(mostRows, &r.rows, &r.repeats, &r.alone, &r.near.longest, &r.equal.longest, &r.since)
	c.counts(memoryRows, &p.rows, &p.damaged, &p.steady, &st.age)
	c.scalars(&ch.level, &ch.sag, &r.near.usual, &r.equal.usual, &a.swing, &a.change, &a.earlier, &a.jolt, &a.counted)
	c.scalars(&e.residual, &p.pop, &p.offset, &p.anchor, &st.swing)
	for aspect := range aspects {
		c.scalars(&a.brief[aspect], &a.lasting[aspect], &e.unusual[aspect], &e.gross[aspect])
		c.scale(&ch.scales.own[aspect])
		c.scale(&ch.scales.missed[aspect])
	}
	c.scale(&ch.scales.steps)
	c.scale(&ch.scales.jumps)
	c.scale(&ch.powers)
	c.scale(&ch.nearRuns)
	c.scale(&ch.equalRuns)
	c.floats(st.past[:])
	c.floats(ch.wave[:])
	for k := range ch.waves {
		c.floats(ch.waves[k][:])
	}
	ch.model.code(c, width)
	c.samples(s.history.column(tap{channel: int32(channel)}, span{max(s.row-keptRows, 0), s.row}))
}

func (m *model) code(c coder, width int) {
	number(c, &m.basis, int64(fromOrder))
	number(c, &m.tapCount, maxTaps)
	for k := range m.taps() {
		number(c, &m.tapRoom[k].channel, int64(width))
		number(c, &m.tapRoom[k].lag, maxLag)
	}
	number(c, &m.witnesses.count, maxWitnesses)
	for k := range m.witnesses.channels() {
		number(c, &m.witnesses.room[k], int64(width))
	}
	c.scalars(&m.whole.left, &m.rows, &m.chosenFrom, &m.missed, &m.agreement, &m.tested)
	c.floats(m.whole.weights[:])
	c.floats(m.moments[:])
	c.floats(m.echoes[:])
	c.floats(m.forecast[:])
}
