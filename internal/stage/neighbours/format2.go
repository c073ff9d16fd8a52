package neighbours

import (
	"encoding/binary"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage"
)

// format2Rows is the length of the ring of swings in a checkpoint of format 2.
const format2Rows = 4096

// format2Channel is the bytes that follow a channel's swings in format 2. The blanks are of no use to this stage.
type format2Channel struct {
	Level     float64
	Started   bool
	Swings    [2]float64
	_         [144]byte
	Last      float32
	Repeats   int32
	_         [64]byte
	Seen      bool
	High, Low struct {
		Value float32
		Clips bool
	}
	_                         [36]byte
	Related                   bool
	Count                     int32
	Taps                      [16]struct{ Channel, Lag int32 }
	Weights                   [16]float64
	_                         [136]byte
	Fitted, _                 float64
	Missed, Agreement, Tested float64
	_, Rows, _                float64
	ChosenFrom                int32
	Moments                   [153]float64
	_                         [480]byte
	Kind                      stage.Mark
	Age                       int32
	_                         [161]byte
	Distance                  float64
	_                         [408]byte
	Damaged                   [format2Rows / 64]uint64
}

// migrate takes what a channel of format 2 had learned: its level, range, regression and good swings, and the damage
// that it was in. Settle measures the rest from those swings.
func (s *Stage) migrate(in *stage.Record) {
	var old format2Channel
	swings := make([]float64, min(s.row, format2Rows))
	in.Floats(swings)
	if n, _ := binary.Decode(in.Rest(), binary.LittleEndian, &old); n == 0 || !old.inRange() {
		in.Fail("does not hold a channel of an array")
		return
	}
	s.migrated = true
	ch := &s.channels[in.Index]
	for row := max(s.row-keptRows, 0); row < s.row && !ch.Passed; row++ {
		swing := swings[len(swings)-int(s.row-row)]
		ch.activity.note(swing)
		ch.activity.count(swing)
		if slot := row % format2Rows; old.Damaged[slot/64]>>(slot%64)&1 == 0 {
			*s.history.at(in.Index, row) = scalar.Narrow(swing)
		}
	}
	if old.Started {
		ch.level = old.Level
	}
	if old.Seen {
		ch.low, ch.high = float64(old.Low.Value), float64(old.High.Value)
	}
	ch.run.anchor, ch.run.last = float64(old.Last), float64(old.Last)
	ch.run.clipsLow, ch.run.clipsHigh = old.Low.Clips, old.High.Clips
	ch.stretch = stretch{kind: old.Kind, age: min(int(old.Age), memoryRows), swing: old.Swings[0]}
	switch old.Kind {
	case stage.Flat, stage.Clipped:
		ch.run.kind, ch.run.rows, ch.run.repeats = old.Kind, int(old.Repeats), int(old.Repeats)
	case stage.Pop, stage.Noise:
		ch.episode = episode{open: true, pop: old.Distance, damaged: lastingRows}
		ch.evidence.alert = true
	}
	ch.member, ch.model = old.Related, old.model()
}

func (old *format2Channel) inRange() bool {
	fits := old.Count >= 0 && old.Count <= maxTaps && old.Kind <= stage.Clipped && old.Age >= 0 && old.Repeats >= 0
	for _, t := range old.Taps {
		fits = fits && t.Channel >= 0 && t.Lag >= 0 && t.Lag <= maxLag
	}
	return fits
}

// model takes the first of the taps' channels for witnesses, since they were chosen best first.
func (old *format2Channel) model() model {
	m := model{
		tapCount: int(old.Count), whole: fit{left: old.Fitted}, rows: old.Rows,
		chosenFrom: float64(old.ChosenFrom), missed: old.Missed, agreement: old.Agreement, tested: old.Tested,
	}
	copy(m.whole.weights[:], old.Weights[:])
	copy(m.moments[:], old.Moments[:])
	for k, t := range old.Taps[:old.Count] {
		m.tapRoom[k] = tap{t.Channel, t.Lag}
		if m.witnessCount < alikeWitnesses {
			m.addWitness(t.Channel)
		}
	}
	return m
}

// Settle measures the usual sizes of the channels that have migrated.
func (s *Stage) Settle() error {
	if s.migrated {
		s.migrated, s.window = false, span{max(s.row-windowRows, 0), s.row}
		s.each(lessonStripe, func(s *Stage, c int, w *scratch) {
			if ch := &s.channels[c]; s.read(c, &ch.model, s.window, w) > 0 {
				ch.measure(&ch.model, s.window.rows(), w)
			}
		})
	}
	return nil
}
