// Package bound is the last step of cancel. It subtracts as much of an estimate from a channel as is safe, whatever
// made the estimate. For any finite input:
//
//   - No wave is gained. A wave is a distance from the running mean of the last few rows. One that the estimate would
//     make taller than TallestWave times the channel's own recent tallest is not believed.
//   - The channel is no louder. From the first row to any other, the output's variance is at most Loudest times
//     the input's.
//
// What is not believed goes into an offset, which is left out of the estimate from then on. So when a reference pops or
// hits its rail, its sound part is still used. docs/algorithms.md has the equations.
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
	// Envelope is the channel's tallest recent wave, and Peak its greatest recent distance from its mean.
	Envelope, Peak float64
	// Credit is the sum of squares that the output may still gain, in units of Peak².
	Credit float64
	// Offset is the part of the estimate that is not believed.
	Offset float64
	// Doubt is above 0 while taking the estimate's slow part has been making the channel's slow part larger.
	Doubt float64
}

// Fields lists the state's numbers, in the order in which backends and checkpoints keep them.
func (s *State) Fields() []*float64 {
	return []*float64{
		&s.Rows, &s.Origin, &s.Level.Sample, &s.Level.Taken, &s.Trend.Sample, &s.Trend.Taken, &s.Mean.Sample, &s.Mean.Taken,
		&s.Envelope, &s.Peak, &s.Credit, &s.Offset, &s.Doubt,
	}
}

// Rewind readies the state for another pass over a recording. It keeps only what it has learned of the references.
func (s *State) Rewind() { *s = State{Doubt: s.Doubt} }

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

	taken := s.withoutNewWave(judged, estimate-s.Offset)
	taken = s.withinCredit(judged, taken, rate)
	s.Level.follow(judged, taken, max(rate, LevelRate))
	s.Trend.follow(judged, taken, max(rate, TrendRate))
	s.Mean.follow(judged, taken, rate)
	s.judgeSlowPart()
	s.moveOffset(estimate, taken)
	return within(sample-taken, math.MaxFloat32)
}

// withoutNewWave returns what to take. In place of an estimate that makes a wave, that is the level of what has been
// taken, which leaves the channel's own wave as it is.
func (s *State) withoutNewWave(sample, taken float64) float64 {
	before := sample - s.Level.Sample
	after := before - (taken - s.Level.Taken)
	s.Envelope = flushed(max(math.Abs(before), EnvelopeKeep*s.Envelope))
	if math.Abs(after) > TallestWave*s.Envelope {
		return s.Level.Taken
	}
	return taken
}

// withinCredit returns what to take. By Welford's rule a row at a distance x from the mean adds (1 − rate) x² to a
// sum of squares. Each row earns Loudest times the input's, and spends the output's.
func (s *State) withinCredit(sample, taken, rate float64) float64 {
	before := sample - s.Mean.Sample
	after := before - (taken - s.Mean.Taken)
	faded := PeakKeep * s.Peak
	s.Peak = max(math.Abs(before), faded, Least)
	credit := s.Credit * square(faded/s.Peak)
	earned := Loudest * square(before/s.Peak)

	allowed := within(after, s.Peak*math.Sqrt(credit+earned))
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

// moveOffset follows the estimate towards 0, as when a pop decays. Under doubt it follows it anywhere, and so takes
// out its slow part.
func (s *State) moveOffset(estimate, taken float64) {
	offset := estimate - taken
	shown := min(max(estimate, min(offset, 0)), max(offset, 0))
	offset += OffsetRate * (shown - offset)
	offset += OffsetRate * square(max(s.Doubt, 0)) * (estimate - offset)
	s.Offset = flushed(offset)
}

func square(v float64) float64 { return v * v }

func within(v, limit float64) float64 { return min(max(v, -limit), limit) }

// flushed keeps a value that decays from becoming a denormal, which would be slow.
func flushed(v float64) float64 {
	if math.Abs(v) < Least*Least {
		return 0
	}
	return v
}
