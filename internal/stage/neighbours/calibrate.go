package neighbours

import "slices"

// calibrationPasses is the most times that a window is searched for damage.
const calibrationPasses = 4

// Calibrate chooses neighbours and learns from the first rows of a recording, which are then to be stepped like
// any others. It must come before the first step.
//
// The window may hold damage. So it is repaired with each model in turn, and the next model is fitted to what
// was found good.
func (r *Repairer) Calibrate(window []float32) {
	n := len(r.channels)
	window = window[:min(len(window), n*(historyRows-blockRows))]
	rows := span{0, int64(len(window) / n)}
	for c := range r.channels {
		r.channels[c] = channel{Threshold: r.channels[c].Threshold}
	}
	plain, out, damaged := r.despike(window), make([]float32, n), make([]bool, n)
	r.calibrating = true
	for pass := range calibrationPasses {
		r.rewind(window)
		for at := 0; at < len(window); at += n {
			copy(out, plain[at:])
			r.Step(Block{In: window[at : at+n], Out: out, Frozen: true})
		}
		for c := range r.channels {
			count := r.history.countDamaged(c, rows)
			damaged[c] = pass == 0 || count > forecastRows
		}
		if !slices.Contains(damaged, true) {
			break
		}
		r.signs.update(&r.history, rows)
		r.each(blockStripe, func(r *Repairer, c int, s *scratch) {
			m := &r.channels[c].Model
			if damaged[c] || slices.ContainsFunc(m.taps(), func(t tap) bool { return damaged[t.Channel] }) {
				last := *m
				*m = model{}
				if !r.choose(c, rows, s) {
					*m = last
				}
			}
		})
	}
	r.rewind(window)
	r.taught, r.calibrating = rows.to, false
}

// rewind goes back to row 0, and keeps what has been learned. Each level starts at the median of the first seven samples.
func (r *Repairer) rewind(window []float32) {
	n := len(r.channels)
	r.rows, r.signs.upTo = 0, 0
	clear(r.history.swings)
	clear(r.history.damaged)
	var first []float32
	for c := range r.channels {
		ch, s := &r.channels[c], r.channels[c].Stillness
		s.Repeats, s.NearRows = 0, 0
		*ch = channel{Threshold: ch.Threshold, Model: ch.Model, Stillness: s, Spikes: ch.Spikes, Reach: ch.Reach, Settling: settlingRows}
		first = first[:0]
		for i := c; i < len(window) && len(first) <= 2*impulseRows; i += n {
			if !missing(window[i]) {
				first = append(first, window[i])
			}
		}
		if len(first) > 0 {
			slices.Sort(first)
			ch.Level = (float64(first[(len(first)-1)/2]) + float64(first[len(first)/2])) / 2
			ch.Written, ch.Started = float32(ch.Level), true
		}
	}
}
