package neighbours

import "math"

// stillness follows a channel's runs of equal, or nearly equal, samples.
type stillness struct {
	// Last is the latest sample, and Repeats how often it has come again. Anchor is the residual before the first repeat.
	Last    float32
	Repeats int32
	Anchor  float64
	// Change is the size of the step to the latest sample, and Arrival that of the step to the first of its run.
	Change, Arrival float64
	// The same for samples that stay within a fraction of the usual change.
	Near       float32
	NearRows   int32
	NearAnchor float64
	// Runs counts recent runs of equal samples, those of one sample included. Repeated is the share that were longer.
	Runs, Repeated float64
	// Quantum is the smallest change seen, or 0 if there has been none.
	Quantum float64
	// The ends of the range of the good samples, once Seen.
	Seen      bool
	High, Low rail
}

// rail is one end of a channel's range. It clips once the channel has been seen to stick there.
type rail struct {
	Value float32
	Clips bool
}

const (
	// runMemory is the number of runs over which Repeated is taken.
	runMemory = 1024
	// A run's evidence is −ln of its chance. It is flat from flatEvidence if the neighbours say that the channel should
	// have moved, and from stuckEvidence whatever they say. At the end of the range it is clipped from railEvidence,
	// if it should have moved beyond, or if its steps are too fine for a tie to be chance.
	railEvidence  = 6
	flatEvidence  = 14
	stuckEvidence = 200
	// nearRows samples are as good as flat if all are within nearShare of the error of OwnAR.
	nearRows  = 32
	nearShare = 0.5
)

// accept widens the range to hold a good sample.
func (s *stillness) accept(sample float32) {
	if sample > s.High.Value || !s.Seen {
		s.High = rail{Value: sample}
	}
	if sample < s.Low.Value || !s.Seen {
		s.Low = rail{Value: sample}
	}
	s.Seen = true
}

// add counts a sample into the runs. tolerance is how far it may be from a nearly flat run.
func (s *stillness) add(sample float32, residual, tolerance float64) {
	if math.Abs(float64(sample)-float64(s.Near)) < tolerance {
		if s.NearRows == 0 {
			s.NearAnchor = residual
		}
		s.NearRows = min(s.NearRows+1, historyRows)
	} else {
		s.Near, s.NearRows = sample, 0
	}

	s.Change = math.Abs(float64(sample) - float64(s.Last))
	if sample == s.Last || !s.Seen {
		if s.Repeats == 0 {
			s.Anchor = residual
		}
		s.Last, s.Repeats = sample, min(s.Repeats+1, historyRows)
		return
	}
	if s.Change < s.Quantum || s.Quantum == 0 {
		s.Quantum = s.Change
	}
	if s.Runs < runMemory {
		s.Runs++
	}
	s.Repeated += (float64(min(s.Repeats, 1)) - s.Repeated) / s.Runs
	s.Last, s.Repeats, s.Arrival = sample, 0, s.Change
}

// screenStillness begins or ends a flat or clipped stretch.
func (r *Repairer) screenStillness(c int) {
	ch, s, sample := &r.channels[c], &r.channels[c].Stillness, r.in[c]
	s.add(sample, ch.Residuals[0], nearShare*ch.Model.Own)
	atRail := sample == s.High.Value && s.High.Clips || sample == s.Low.Value && s.Low.Clips
	switch ch.Stretch.Kind {
	case Gap:
		ch.resume(sample)
	case Clipped, Flat:
		if s.Repeats > 0 || ch.Stretch.Kind == Flat && s.NearRows >= nearRows {
			return
		}
		ch.resume(sample)
	}
	if s.Repeats == 0 && s.NearRows < nearRows && !atRail || !ch.judged() {
		return
	}

	kind, rows := ch.judgeStillness(), s.Repeats
	if kind == Flat && rows > 0 && s.Arrival < strayDeviations*ch.Model.Own {
		// The run holds the last good sample.
		rows--
	}
	if kind == Flat && s.Repeats == 0 && ch.Stretch.Kind == Good {
		r.views[c].still = true
		return
	}
	if atRail && ch.Stretch.Kind == Good {
		kind, rows = Clipped, 0
	}
	if kind != Good {
		r.beginLate(c, kind, min(rows, spanRows), r.rows)
	}
}

// diedAlone begins a flat stretch on a channel that is nearly still, unless the whole array has gone quiet.
func (r *Repairer) diedAlone(c int) bool {
	const quiet = 0.25
	ch := &r.channels[c]
	if r.sharedMean(&ch.Model) < max(quiet, 16*ch.Activity.Mean) {
		return false
	}
	r.beginLate(c, Flat, min(ch.Stillness.NearRows, spanRows), r.rows)
	return true
}

// judgeStillness returns Flat or Clipped if the current run is damage, and otherwise Good.
func (ch *channel) judgeStillness() Mark {
	s, m := &ch.Stillness, &ch.Model
	if s.Quantum == 0 {
		// The channel has never moved.
		if s.Repeats >= blockRows {
			return Flat
		}
		return Good
	}
	if s.Repeated > 0.9 {
		// It is in the nature of a trigger or a coarse reading to stand still.
		return Good
	}

	evidence := -float64(s.Repeats) * math.Log(s.Repeated+1/(s.Runs+1))
	// The residual of a stuck channel moves against what the channel should have done.
	owed, noticeable := s.Anchor-ch.Residuals[0], 3*max(s.Quantum, m.Innovation)
	if m.isolated() {
		owed = 0
	}
	end, outwards := &s.High, owed
	if s.Last == s.Low.Value {
		end, outwards = &s.Low, -owed
	}
	good := ch.Stretch.Kind == Good
	fine := s.Quantum < m.Own/100
	switch {
	case good && s.Last == end.Value && (evidence > railEvidence && (outwards > noticeable || fine) || evidence > 2*flatEvidence):
		end.Clips = true
		return Clipped
	case evidence > stuckEvidence, evidence > flatEvidence && (math.Abs(owed) > noticeable || !good):
		return Flat
	case s.NearRows >= nearRows && s.Repeated < 0.5 && !m.isolated() &&
		(!good || math.Abs(s.NearAnchor-ch.Residuals[0]) > max(m.Swing, 4*m.Residual)):
		return Flat
	}
	return Good
}
