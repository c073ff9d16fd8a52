package neighbours

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
)

// The fields of channel and of all that it holds are written in order, so they are part of the checkpoint format.

// savedChannel is what a frame holds for a channel, before its swings.
type savedChannel struct {
	State   channel
	Signs   [signWords]uint64
	Damaged [historyRows / 64]uint64
}

// Save writes one record for the repairer, and one for each channel.
func (s *Stage) Save(out *stage.Writer, _ stage.Part) error {
	r := s.repairer
	out.Begin(stage.Key{Scope: stage.OfBank})
	out.Int(r.rows)
	out.Int(r.taught)
	out.Int(r.signs.upTo)
	out.End()
	var saved savedChannel
	var bytes []byte
	swings := make([]float64, min(r.rows, historyRows))
	for c := range r.channels {
		saved.State = r.channels[c]
		copy(saved.Signs[:], r.signs.words[c*signWords:])
		for k := range saved.Damaged {
			word, _ := r.history.word(c, int64(64*k))
			saved.Damaged[k] = *word
		}
		var err error
		if bytes, err = binary.Append(bytes[:0], binary.LittleEndian, &saved); err != nil {
			return err
		}
		r.history.column(swings, c, r.rows-int64(len(swings)))
		out.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
		out.Floats(swings...)
		out.Bytes(bytes)
		out.End()
	}
	return nil
}

// Load reads a record. A channel that has lost a neighbour chooses again.
func (s *Stage) Load(in *stage.Record) error {
	r, c := s.repairer, in.Index
	if in.Scope == stage.OfBank {
		r.rows, r.taught = in.Int(math.MaxInt64/2), in.Int(historyRows)
		r.signs.upTo = in.Int(r.rows) / 64 * 64
		return nil
	}
	var saved savedChannel
	swings := make([]float64, min(r.rows, historyRows))
	in.Floats(swings)
	if n, _ := binary.Decode(in.Rest(), binary.LittleEndian, &saved); n == 0 || !saved.State.inRange(len(in.Channels)) {
		in.Fail("does not hold a channel of an array")
		return nil
	}
	r.channels[c] = saved.State
	r.channels[c].renumber(in.Channels)
	copy(r.signs.words[c*signWords:], saved.Signs[:])
	for k, swing := range swings {
		r.history.set(c, r.rows-int64(len(swings)-k), swing, false)
	}
	for k, bits := range saved.Damaged {
		word, _ := r.history.word(c, int64(64*k))
		*word = bits
	}
	return nil
}

// inRange checks whatever is used as an index or a length. No other value can make an output non-finite.
func (ch *channel) inRange(channels int) bool {
	within := func(v int32, most int) bool { return v >= 0 && int(v) <= most }
	m := &ch.Model
	return within(m.Count, maxTaps) &&
		!slices.ContainsFunc(m.taps(), func(t tap) bool { return !within(t.Channel, channels-1) || !within(t.Lag, maxLag) }) &&
		within(m.ChosenFrom, historyRows) &&
		within(ch.Strays, impulseRows+1) &&
		within(ch.Roughness.Rows, spanRows) &&
		within(ch.Stretch.Late, spanRows) &&
		ch.Stretch.Kind <= Clipped &&
		!missing(ch.Written)
}

// renumber points a channel's taps at their channels' new places.
func (ch *channel) renumber(index []int) {
	for k, t := range ch.Model.taps() {
		if index[t.Channel] < 0 {
			ch.Model, ch.Stretch.Fresh = model{}, false
			return
		}
		ch.Model.Taps[k].Channel = int32(index[t.Channel])
	}
}
