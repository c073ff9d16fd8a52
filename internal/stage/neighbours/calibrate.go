package neighbours

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Calibrate chooses neighbours and learns from the first rows of a recording.
//
// Those rows may hold damage. So they are judged by the models that they gave, and where damage is found the
// models are chosen again without it.
func (s *Stage) Calibrate(first *stage.Frame) error {
	in := first.In[:min(len(first.In), s.width*windowRows)]
	rows := span{0, int64(len(in) / s.width)}
	for c := range s.width {
		s.channels[c] = newChannel(s.channels[c].Channel)
	}
	s.window, s.lesson = rows, rows
	plain, good := s.despike(in), make([]int, s.width)
	for range 2 {
		s.rewind(in)
		if err := s.Step(&stage.Frame{In: in, Out: slices.Clone(plain), Next: []float32{}, Frozen: true}); err != nil {
			return err
		}
		changed := make([]bool, s.width+1)
		for c := range s.width {
			s.channels[c].powers = robust.Scale{}
			count := s.survey(c)
			changed[c], good[c] = count != good[c], count
		}
		for c := range s.width {
			m := &s.channels[c].model
			if changed[c] || slices.ContainsFunc(m.taps(), func(t tap) bool { return changed[t.channel] }) {
				m.chosenFrom = 0
			}
		}
		s.review()
	}
	s.rewind(in)
	s.taught = rows.to
	return nil
}

// rewind goes back to row 0, and keeps what has been learned.
func (s *Stage) rewind(in []float32) {
	s.row = 0
	s.history.clear(0)
	s.restart()
	var first []float64
	for c := range s.width {
		ch := &s.channels[c]
		// A channel that never moved is flat from its first row.
		if ch.run.rows < s.window.rows()-1 {
			ch.run.rows, ch.run.repeats, ch.run.alone, ch.run.kind = 0, 0, 0, stage.Good
		}
		// A few samples give a level, unless they are noise.
		first = first[:0]
		for i := c; i < len(in) && (len(first) < briefRows || ch.faulty); i += s.width {
			if !missing(in[i]) {
				first = append(first, float64(in[i]))
			}
		}
		if ch.faulty && len(first) > 0 {
			ch.level = stat.Mean(first, nil)
		} else if len(first) > 0 {
			ch.level = (robust.Median(first) + first[(len(first)-1)/2]) / 2
		}
	}
	for c := range s.width {
		s.centre(&s.channels[c])
	}
}

// despike stands in for plain clean, which has not seen the calibration rows yet. It returns a copy of them in which
// each lone spike is the mean of the samples beside it.
func (s *Stage) despike(in []float32) []float32 {
	n, out := s.width, slices.Clone(in)
	change := func(i int) float64 { return float64(in[i]) - float64(in[i-n]) }
	var sizes []float64
	for c := range n {
		sizes = sizes[:0]
		for i := c + n; i < len(in) && len(sizes) < blockRows; i += n {
			if !missing(change(i)) {
				sizes = append(sizes, math.Abs(change(i)))
			}
		}
		far := s.channels[c].Threshold * robust.Median(sizes)
		for i := c + 2*n; i+2*n < len(in) && far > 0; i += n {
			rise, fall := change(i), change(i+n)
			if rise*fall >= 0 || math.Abs(rise) <= far {
				continue
			}
			// A sharp wave has slopes beside its peak.
			slope := max(math.Abs(change(i-n)), math.Abs(change(i+2*n)))
			if min(math.Abs(rise), math.Abs(fall)) > max(far, abrupt*slope) {
				out[i] = in[i-n]/2 + in[i+n]/2
			}
		}
	}
	return out
}
