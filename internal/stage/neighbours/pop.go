package neighbours

import "math"

const (
	// noisyJumps in quick succession make noise.
	noisyJumps = 3
	// A pop that stands still for long is a new level: after shiftRows at most, and sooner if it is low.
	// The repair then moves over to the samples in fadeRows.
	shiftRows = 1024
	fadeRows  = 128
)

// judgeJump follows an impulse or a pop, given the distance of the sample from its estimate.
// It returns the share of that distance to keep: 0 in the thick of the damage, and 1 once it is over.
func (r *Repairer) judgeJump(c int, distance float64) (keep float64) {
	ch, m, s := &r.channels[c], &r.channels[c].Model, &r.channels[c].Stretch
	size, last := math.Abs(distance), math.Abs(s.Distance)
	if s.Age == 0 {
		s.From = ch.Level + ch.Swings[0]
	}
	height := size
	if s.Jumps == 0 {
		// A distance that comes from the neighbours' moving is no jump.
		height = min(size, math.Abs(float64(r.in[c])-s.From))
	}
	s.Height = max(s.Height, height)
	if s.Age == 0 {
		return 0
	}
	near, small := s.near(m), s.Height < popSwings*m.Swing
	abrupt := math.Abs(distance-s.Distance) > max(4*m.Innovation*s.Fit.Widening, size/2, last/2)
	growing := s.Age <= impulseRows && size > 1.25*last && ch.Jumps == 0 && ch.Spikes <= spikyCount
	if abrupt {
		s.Jumps++
	}

	switch {
	case s.Jumps >= noisyJumps && s.Jumps > s.Age/8 && s.Height > popSwings/2*m.Swing:
		s.Kind = Noise
		return 0
	case size < near, abrupt && size < min(last/2, max(2*near, m.Swing)), small && size < s.Height/3:
		// The channel is back.
		return 1
	case growing && r.sharedPeak(m) > max(chancePeak, s.Surprise/sharedFactor/2), small && s.Age >= impulseRows && !abrupt:
		// It was real: it has grown and reached the neighbours, or it is small and lasts.
		r.views[c].revision = revision{s.Age + s.Late, Good}
		return 1
	case s.Age < impulseRows || small:
		return 0
	}

	s.Kind = Pop
	s.watchLevel(m, distance, near)
	if s.Fading == fadeRows {
		ch.Shift = distance
	}
	// The repair nears the sample as the sample nears the estimate, so the two meet without a step.
	return min(max(2-size/near, float64(s.Fading)/fadeRows, 0), 1)
}

// near is the distance within which a sample is as good as its estimate.
// The estimate's error grows from that of one innovation to that of a whole residual, and then drifts.
func (s *stretch) near(m *model) float64 {
	age := float64(s.Age)
	early := 2 * m.Innovation * math.Sqrt(age+1)
	late := m.Residual * math.Sqrt(1+age*levelRate/2)
	drift := min((age-64)/512, 1) * m.Swing
	return max(min(2*min(early, late)*s.Fit.Widening, s.Height/2), drift)
}

// watchLevel starts the fade once a pop has stopped dying away.
func (s *stretch) watchLevel(m *model, distance, near float64) {
	size, departure := math.Abs(distance), math.Abs(distance-s.Offset)
	spent := s.Steady > 32 && size < s.Height/4 && departure < size/8
	lasting := float64(s.Steady) > min(shortRows+fadeRows*math.Abs(s.Offset)/m.Swing, shiftRows)
	// Weak neighbours carry only a short repair, which must have met the samples by its end.
	expiring := s.Age >= shortRows-fadeRows && !s.Fit.trusted(shortRows+1)
	if s.Fading > 0 || spent || lasting || expiring {
		s.Fading++
	}
	if departure < max(2*near, size/8) {
		s.Steady++
	} else {
		s.Steady = max(s.Steady-8, 0)
	}
}
