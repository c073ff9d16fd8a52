// Package bound is the last step of cancel. It subtracts as much of an estimate from a channel as is safe, whatever
// made the estimate. For any finite input:
//
//   - No wave is gained. A wave is a distance from the running mean of the last few rows. One that the estimate would
//     make taller than TallestWave times the channel's own recent tallest is not believed. This gives way only to the next rule.
//   - The channel is no louder. From the first row to any other, the output's variance is at most Loudest times
//     the input's. After a Rewind this holds, with Advance added, from the row that the last pass had reached.
//
// What is not believed goes into an offset, which is left out of the estimate from then on. So when a reference pops or
// hits its rail, its sound part is still used. An offset that lasts is ceded to whatever makes the estimates.
//
// It needs no units and no later rows. This file is the definition. Its float32 twins are cpu/internal/lanes/gen/bound.go
// and kernels/bound.cuh.
package bound

import "math"

// Means are running means of a channel, and of what has been taken from it.
type Means struct{ Sample, Taken float64 }

// State is one channel's bound. The zero value has seen nothing.
type State struct {
	// Rows counts the samples, up to 1/MeanRate. They are measured from Origin, which is the first.
	Rows, Origin float64
	// Level follows the last few rows, Trend the last few hundred, and Mean them all.
	Level, Trend, Mean Means
	// Last is what was taken from the last sample. Refusals counts the latest estimates that were refused, up to 2.
	Last, Refusals float64
	// Envelope is the channel's tallest recent wave, and Usual the mean height of the output's.
	Envelope, Usual float64
	// Peak is the channel's greatest recent distance from its mean. Squares is the sum of the squares of those
	// distances, and Credit is how much the output's may still gain. Both are in units of Peak², and fade with it.
	Peak, Squares, Credit float64
	// Offset is the part of the estimate that is not believed.
	Offset float64
	// Doubt is above 0 while taking the estimate's slow part has been making the channel's slow part larger.
	Doubt float64
}

// Fields lists the state's numbers, in the order in which backends and checkpoints keep them.
func (s *State) Fields() []*float64 {
	return []*float64{
		&s.Rows, &s.Origin, &s.Level.Sample, &s.Level.Taken, &s.Trend.Sample, &s.Trend.Taken, &s.Mean.Sample, &s.Mean.Taken,
		&s.Last, &s.Refusals, &s.Envelope, &s.Usual, &s.Peak, &s.Squares, &s.Credit, &s.Offset, &s.Doubt,
	}
}

// IsSound reports whether a state from outside keeps every output finite.
func (s *State) IsSound() bool {
	for _, v := range s.Fields() {
		if !(math.Abs(*v) <= 16*Greatest) {
			return false
		}
	}
	return min(s.Rows, s.Envelope, s.Peak, s.Squares, s.Credit) >= 0 && s.Doubt <= 1
}

// HoldsJump reports whether a jump of the estimate is being held back. Nothing should be learned from such rows.
func (s *State) HoldsJump() bool { return s.Doubt <= 0 && math.Abs(s.Offset) > JumpUsuals*s.Usual }

// Rejoin is for the first row after a break, before its Step. If the estimate would put a step into the output, it returns
// as much of that as leaving the estimate at its mean would spare. A smaller step soon raises the doubt, and is ceded.
func (s *State) Rejoin(sample, estimate float64) (unshown float64) {
	if s.Rows == 0 {
		return 0
	}
	s.Doubt = max(s.Doubt, BreakDoubt)
	step := (estimate - s.Level.Taken) - (sample - s.Origin - s.Level.Sample)
	if unshown = towardsZero(step, estimate-s.Mean.Taken); math.Abs(unshown) > StepUsuals*s.Usual {
		return unshown
	}
	return 0
}

// Cede gives up a share of an offset that is held under doubt, for the caller to leave out of all later estimates.
// So a step that lasts is soon no part of them, and the rest of the slow part can be believed again.
func (s *State) Cede() (ceded float64) {
	if s.Doubt > 0 {
		ceded = CededShare * s.Offset
	}
	s.Offset -= ceded
	return ceded
}

// Rewind readies the state for another pass over the same rows. Knowing their size, it need not hold back the first few.
func (s *State) Rewind() {
	*s = State{Envelope: s.Envelope, Usual: s.Envelope, Peak: s.Peak, Credit: Advance * s.Squares, Doubt: s.Doubt}
}

// Step returns the sample less as much of the estimate as is safe. A missing sample gives NaN, and changes nothing.
// A missing estimate counts as 0.
func (s *State) Step(sample, estimate float64) float64 {
	if sample-sample != 0 {
		return math.NaN()
	}
	if estimate-estimate != 0 {
		estimate = 0
	}
	estimate = within(estimate, Greatest)
	judged := within(sample, Greatest)
	if s.Rows == 0 {
		s.Origin = judged
	}
	judged -= s.Origin
	s.Rows = min(s.Rows+1, 1/MeanRate)
	rate := 1 / s.Rows

	taken := s.withoutNewWave(judged, estimate)
	taken = s.withinCredit(judged, taken, rate)
	s.Last = taken
	s.Level.follow(judged, taken, max(rate, LevelRate))
	s.Trend.follow(judged, taken, max(rate, TrendRate))
	s.Mean.follow(judged, taken, rate)
	s.judgeSlowPart()
	s.moveOffset(estimate, taken)
	return within(sample-taken, math.MaxFloat32)
}

// withoutNewWave returns the first of these that makes no wave: the estimate less the offset; all of it, as when a
// reference has come back; what was taken last; and the level of what was taken, which leaves the channel's own wave.
//
// A wave is also refused if it is far taller than the output's usual ones, and is mostly a move of the estimate:
// the channel does not have it, and nor would the output if the estimate had stood still.
func (s *State) withoutNewWave(sample, estimate float64) float64 {
	own := sample - s.Level.Sample
	wave := func(taken float64) float64 { return math.Abs(own - (taken - s.Level.Taken)) }
	s.Envelope = flushed(max(math.Abs(own), EnvelopeKeep*s.Envelope))
	tallest := min(TallestWave*s.Envelope, max(JumpRatio*max(wave(s.Last), math.Abs(own)), JumpUsuals*s.Usual))
	taken, refusals := s.Level.Taken, min(s.Refusals+1, 2)
	switch {
	case wave(estimate-s.Offset) <= tallest:
		taken, refusals = estimate-s.Offset, 0
	case wave(estimate) <= tallest:
		taken, refusals = estimate, 0
	case wave(s.Last) <= tallest:
		taken = s.Last
	}
	s.Refusals = refusals
	s.Usual = flushed(s.Usual + UsualRate*(wave(taken)-s.Usual))
	return taken
}

// withinCredit returns what to take. By Welford's rule a row at a distance x from the mean adds (1 − rate) x² to a
// sum of squares. Each row earns Loudest times the input's, and spends the output's.
func (s *State) withinCredit(sample, taken, rate float64) float64 {
	before := sample - s.Mean.Sample
	after := before - (taken - s.Mean.Taken)
	faded := PeakKeep * s.Peak
	s.Peak = max(math.Abs(before), faded, Least)
	kept, added := square(faded/s.Peak), square(before/s.Peak)
	s.Squares = kept*s.Squares + (1-rate)*added
	credit, earned := kept*s.Credit, Loudest*added

	allowed := within(after, s.Peak*math.Sqrt(SpendRate*credit+earned))
	s.Credit = max(credit+(1-rate)*(earned-square(allowed/s.Peak)), 0)
	return taken + (after - allowed)
}

func (m *Means) follow(sample, taken, rate float64) {
	m.Sample = flushed(m.Sample + rate*(sample-m.Sample))
	m.Taken = flushed(m.Taken + rate*(taken-m.Taken))
}

// judgeSlowPart moves the doubt. A leak is learned from a reference's faster parts, but its slow part may be its
// own, as when its electrode drifts.
func (s *State) judgeSlowPart() {
	slow := s.Level.Sample - s.Trend.Sample
	before, after := math.Abs(slow), math.Abs(slow-(s.Level.Taken-s.Trend.Taken))
	harm := (after - HarmlessRatio*before) / (after + before + FaintShare*s.Envelope + Least)
	s.Doubt = min(max(s.Doubt+DoubtRate*harm, LeastDoubt), 1)
}

// moveOffset keeps the offset between 0 and the estimate's distance from the mean of what was taken, so that it goes as a
// pop decays. Under doubt it follows that distance slowly and anywhere, and so takes out the estimate's slow part.
func (s *State) moveOffset(estimate, taken float64) {
	if s.Refusals == 1 {
		// It may be a single spike, which should leave nothing behind.
		return
	}
	offset, distance := estimate-taken, estimate-s.Mean.Taken
	if s.Doubt > 0 {
		offset += OffsetRate * square(s.Doubt) * (distance - offset)
	} else {
		offset = towardsZero(distance, offset)
	}
	s.Offset = flushed(offset)
}

// towardsZero keeps v between 0 and a limit of either sign.
func towardsZero(v, limit float64) float64 { return min(max(v, min(limit, 0)), max(limit, 0)) }

func square(v float64) float64 { return v * v }

func within(v, limit float64) float64 { return min(max(v, -limit), limit) }

// flushed keeps a value that decays from becoming a denormal, which would be slow.
func flushed(v float64) float64 {
	if math.Abs(v) < Least*Least {
		return 0
	}
	return v
}
