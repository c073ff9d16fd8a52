package neighbours

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A choice is among candidateTaps taps: the candidateChannels most alike, and the recent past of the best of those.
	candidateChannels = 40
	candidateTaps     = 64
	// choiceRows is the most rows on which candidates are compared, and leastRows the fewest good ones for a choice.
	choiceRows = 1024
	leastRows  = 32
	// A channel looks for better neighbours every reviewBlocks, and eight times as often while it has no useful one.
	reviewBlocks = 256
)

const (
	// betterShare is the share of the old taps' error that new ones must get below, since they start with less to go on.
	betterShare = 0.8
	// A channel chooses firstTaps, and then spareTaps at a time. Each must explain leastGain times what noise would.
	firstTaps = 10
	spareTaps = 2
	leastGain = 4
)

// chooser is the working memory of a choice.
type chooser struct {
	alike     [candidateChannels]likeness
	taps      []tap
	model     model
	selection selection
}

// dueToChoose reports whether a channel should look for neighbours after this block. Reviews are spread over the
// channels, so that no one row waits for them all.
func (r *Repairer) dueToChoose(c int) bool {
	m, every := &r.channels[c].Model, int64(reviewBlocks)
	if m.isolated() {
		every /= 8
	}
	return !r.signs.failed[c] && (r.mustChoose(m) || (r.rows/blockRows+int64(c))%every == 0)
}

// mustChoose reports whether a neighbour has failed, or there is three times as much to choose from as there was.
func (r *Repairer) mustChoose(m *model) bool {
	for _, t := range m.taps() {
		if r.signs.failed[t.Channel] {
			return true
		}
	}
	return m.ChosenFrom < historyRows/2 && m.Rows >= 3*float64(m.ChosenFrom)
}

// choose gives a channel a new model from a window, if it must have one or the new one is clearly better.
// The last quarter of the good rows has no part in the choice, and so shows what the model is worth.
func (r *Repairer) choose(c int, window span, s *scratch) (changed bool) {
	old, m := &r.channels[c].Model, &s.chooser.model
	good := window.rows() - r.history.countDamaged(c, window)
	if good < max(leastRows, int(old.ChosenFrom)/2) {
		return false
	}
	test := span{window.to, window.to}
	for kept := 0; kept < good/4; {
		test.from--
		kept += 1 - r.history.countDamaged(c, span{test.from, test.from + 1})
	}
	training := span{window.from, test.from}

	*m = model{ChosenFrom: int32(good)}
	r.selectTaps(c, m, training, s)
	r.learnSpatial(c, m, training, r.read(c, m, training, s), s)
	for from := test.from; from < test.to; from += blockRows {
		block := span{from, min(from+blockRows, test.to)}
		r.learnSpatial(c, m, block, r.read(c, m, block, s), s)
	}
	if !r.mustChoose(old) && m.unexplained() > betterShare*old.unexplained() {
		return false
	}
	r.learnTemporal(c, m, window, r.read(c, m, window, s), s)
	m.Related = m.related()
	*old = *m
	return true
}

// candidates lists the taps that a channel may choose from.
func (r *Repairer) candidates(c int, rows span, s *scratch) []tap {
	taps := s.chooser.taps[:0]
	for _, j := range r.signs.mostAlike(c, s.chooser.alike[:0]) {
		// A channel that was filled in for long looks better than it is: its filling may have come from c.
		if 4*r.history.countDamaged(int(j.channel), rows) <= rows.rows() {
			taps = append(taps, tap{Channel: j.channel})
		}
	}
	best := taps[:min(len(taps), maxTaps/2)]
	for lag := int32(1); lag <= maxLag; lag++ {
		for _, t := range best[:min(len(best), candidateTaps-len(taps))] {
			taps = append(taps, tap{t.Channel, lag})
		}
	}
	s.chooser.taps = taps
	return taps
}

// selectTaps gives a model its taps by forward selection: each is the candidate that explains most of what the earlier
// ones leave. After firstTaps come spares, for when the best neighbours are lost. Before each pair of spares, one
// more of the channels chosen so far is left out.
func (r *Repairer) selectTaps(c int, m *model, rows span, s *scratch) {
	s.reset()
	taps, bad := r.candidates(c, rows, s), r.listDamaged(c, rows, 0, s)
	whole, stride := s.take(rows.rows()), (rows.rows()+choiceRows-1)/choiceRows
	unit := func(t tap) []float64 {
		r.history.column(whole, int(t.Channel), rows.from-int64(t.Lag))
		blank(whole, bad)
		column := s.take(len(whole) / stride)
		for k := range column {
			column[k] = whole[k*stride]
		}
		if power := floats.Dot(column, column); power > 0 {
			floats.Scale(1/math.Sqrt(power), column)
		}
		return column
	}
	target, f := unit(tap{Channel: int32(c)}), &s.chooser.selection
	f.count, f.rows, f.leftOut = len(taps), float64(len(target)), [candidateTaps]bool{}
	s.columns = s.columns[:0]
	for k, t := range taps {
		s.columns = append(s.columns, unit(t))
		f.withTarget[k] = floats.Dot(target, s.columns[k])
	}

	chosen, most := f.chosen[:0], min(maxTaps, int(m.ChosenFrom)/16)
	for wanted := firstTaps; ; wanted = spareTaps {
		f.restart(chosen)
		for range min(wanted, most-len(chosen)) {
			best := f.best()
			if best < 0 {
				break
			}
			for k, column := range s.columns {
				f.withChosen[len(chosen)][k] = floats.Dot(column, s.columns[best])
			}
			f.eliminate(best, len(chosen))
			m.Taps[len(chosen)] = taps[best]
			chosen = append(chosen, best)
		}
		m.Count = int32(len(chosen))
		strongest := slices.IndexFunc(chosen, func(k int) bool { return !f.leftOut[k] })
		if len(chosen) == most || strongest < 0 {
			return
		}
		for k, t := range taps {
			f.leftOut[k] = f.leftOut[k] || t.Channel == taps[chosen[strongest]].Channel
		}
	}
}
