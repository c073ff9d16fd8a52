package arbiter

import "math"

// Step returns the output for a sample, and its score if it is an impulse.
func (s *Repair) Step(sample, prediction, threshold float64) (out, score float64) {
	fill := clamp(prediction, lesser(s.Low, s.Last), greater(s.High, s.Last))
	if !finite(sample) {
		return s.fillGap(fill), 0
	}
	if s.Known == 0 {
		s.Known, s.Last, s.Previous, s.Low, s.High = 1, sample, sample, sample, sample
		prediction = sample
	}
	s.Age++

	// A sample that stays with the last output is no surprise, whatever the filter expected.
	change := math.Abs(sample - s.Last)
	miss := lesser(math.Abs(sample-prediction), 2*change+s.Size)
	surprise, deviation := lesser(miss, change), s.deviation(sample)
	short := s.Run < LongestImpulse || miss > NewImpulse*math.Abs(s.Miss1)
	impulse := surprise > threshold*deviation && short && s.Age > FirstSamples

	if around := greater(miss, math.Abs(s.Miss2)); s.Run == 0 && math.Abs(s.Miss1) > NewImpulse*around {
		// The last sample stood alone. It should not have been believed, and is no reason to believe others.
		s.Recent = lesser(s.Recent, around)
	}
	s.countMiss(miss, impulse)
	s.watchWaves(math.Copysign(miss, sample-prediction), threshold)
	if move := math.Abs(sample - s.Previous); move > 0 && (move < s.Quantum || s.Quantum == 0) {
		s.Quantum = move
	}
	s.Previous = sample
	follow(&s.Recent, -RecentRate, s.Recent)
	if impulse {
		s.Run++
		s.Last = fill
		return fill, lesser(surprise/greater(deviation, Negligible), GreatestScore)
	}
	s.Run, s.Recent = 0, greater(s.Recent, surprise)
	s.Low, s.High = lesser(s.Low, greater(sample, s.Last)), greater(s.High, lesser(sample, s.Last))
	s.Last = sample
	return sample, 0
}

// Rewind readies an arbiter that has seen a channel's first rows to see them again. It keeps what it has learned
// of the channel, and expects its centre as it would after a long gap.
func (s *Repair) Rewind(centre float64) {
	s.Last, s.Recent = clamp(centre, s.Low, s.High), s.High-s.Low
	s.Run, s.Wave, s.Miss1 = 0, 0, 0
}

// fillGap also makes the sample after the gap the more believable the longer the gap is.
func (s *Repair) fillGap(fill float64) float64 {
	if s.Known == 0 {
		return math.NaN()
	}
	s.Recent = lesser(GapGrowth*s.Recent+s.Size, (s.High-s.Low)/4)
	s.Miss1, s.Last = 0, fill
	return fill
}

// deviation is what a sample's surprise is measured in.
func (s *Repair) deviation(sample float64) float64 {
	usual, margin := DeviationPerSize*s.Size, RangeMargin*(s.High-s.Low)
	// A reading that has not moved has no quantum, unless its spikes are small enough to be flicker.
	least := 0.0
	if s.High > s.Low || s.Quantum <= FlickerShare*math.Abs(s.Last) {
		least = QuantumDoubt * s.Quantum
	}
	if sample < s.Low-margin || sample > s.High+margin {
		return greater(greater(usual, least), RecentDoubt/2*s.Recent)
	}
	doubt := PlausibleDoubt
	if s.Run > 0 {
		// A real wave that is cut does the more harm the longer it is cut for.
		doubt = DoubtInRun
	}
	return greater(greater(doubt*usual, least), greater(RecentDoubt*s.Recent, WaveDoubt*s.Wave3))
}

func (s *Repair) countMiss(miss float64, impulse bool) {
	rate := MissRate
	if s.Age*MissRate < 1 {
		rate = 1 / s.Age
	}
	switch {
	case impulse:
		miss = ImpulseSizes * s.Size
	case s.Age > FirstSamples:
		miss = lesser(miss, greater(MissSizes*s.Size, s.Recent/MissSizes))
	}
	follow(&s.Size, rate, miss-s.Size)
}

// together is the lesser of two neighbouring misses, or 0 if they are to opposite sides.
func together(a, b float64) float64 { return greater(greater(lesser(a, b), -greater(a, b)), 0) }

// watchWaves finds real sharp waves in hindsight. A wave is missed in four rows running, and an impulse is not.
// It takes a miss with its sign.
func (s *Repair) watchWaves(miss, threshold float64) {
	usual := DeviationPerSize * s.Size
	m0, m1, m2, m3 := math.Abs(miss), math.Abs(s.Miss1), math.Abs(s.Miss2), math.Abs(s.Miss3)
	top := greater(greater(m0, m1), greater(m2, m3))
	switch {
	case top > threshold*usual:
		if lesser(lesser(m0, m1), lesser(m2, m3)) > greater(WaveTaper*top, WaveFloor*usual) {
			pair := greater(together(miss, s.Miss1), greater(together(s.Miss1, s.Miss2), together(s.Miss2, s.Miss3)))
			s.Wave = greater(s.Wave, lesser(top, WavePeak*pair))
		}
	case s.Wave > 0:
		s.Wave3 = greater(s.Wave3, lesser(s.Wave2, s.Wave))
		s.Wave2 = greater(s.Wave2, lesser(s.Wave1, s.Wave))
		s.Wave1, s.Wave = greater(s.Wave1, s.Wave), 0
	}
	if s.Wave1 > Negligible {
		s.Wave1, s.Wave2, s.Wave3 = WaveDecay*s.Wave1, WaveDecay*s.Wave2, WaveDecay*s.Wave3
	}
	s.Miss1, s.Miss2, s.Miss3 = miss, s.Miss1, s.Miss2
}
