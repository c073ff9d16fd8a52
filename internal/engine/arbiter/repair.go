package arbiter

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

func (s *Repair) run(t *tile, k int, threshold float64, r *Rows) {
	for i := range t.rows {
		row := &t.data[i]
		sample, prediction := float64(row.samples[k]), float64(row.values[k])
		if prediction != prediction {
			continue
		}
		value, score := s.Step(sample, prediction, threshold)
		row.values[k] = float32(value)
		if r.To.Scores != nil && (score != 0 || !r.ScoresAreClear) {
			r.To.Scores[(t.firstRow+i)*r.To.Width+t.firstOutput+k] = float32(score)
		}
	}
}

// Step returns the output for a sample, and its score if it is an impulse.
func (s *Repair) Step(sample, prediction, threshold float64) (out, score float64) {
	if !finite(sample) {
		return s.fillGap(s.fill(prediction)), 0
	}
	if s.Known == 0 {
		s.Known, s.Last, s.Previous, s.Low, s.High = 1, sample, sample, sample, sample
		prediction = sample
	}
	s.Age++
	if s.Age == 3 {
		// The first sample may have been an impulse, so the range starts from the median of three.
		s.Low = clamp(s.Low, scalar.Lesser(sample, s.Last), scalar.Greater(sample, s.Last))
		s.High = s.Low
	}

	// A sample that stays with the last output is no surprise, whatever the filter expected.
	change := math.Abs(sample - s.Last)
	miss := min(math.Abs(sample-prediction), 2*change+s.Size)
	surprise := min(miss, change)
	// No deviation is below Size, so most samples need none worked out.
	if surprise > threshold*s.Size {
		score = s.score(sample, miss, surprise, threshold)
	}
	impulse := score > 0

	if alone := math.Abs(s.Miss1); alone > NewImpulse*max(miss, math.Abs(s.Miss2)) && s.Run == 0 {
		// The last sample stood alone. It should not have been believed, and is no reason to believe others.
		s.Recent = scalar.Lesser(s.Recent, max(miss, math.Abs(s.Miss2)))
	}
	s.countMiss(miss, impulse)
	s.watchWaves(math.Copysign(miss, sample-prediction), threshold)
	if move := math.Abs(sample - s.Previous); (move < s.Quantum || s.Quantum == 0) && move > 0 {
		s.Quantum = move
	}
	s.Previous = sample
	follow(&s.Recent, -RecentRate, s.Recent)
	if impulse {
		s.Run++
		s.Last = s.fill(prediction)
		return s.Last, score
	}
	s.Run, s.Recent = 0, max(s.Recent, surprise)
	if sample < s.Low || sample > s.High {
		s.Low, s.High = scalar.Lesser(s.Low, scalar.Greater(sample, s.Last)), scalar.Greater(s.High, scalar.Lesser(sample, s.Last))
	}
	s.Last = sample
	return sample, 0
}

// score returns a surprise in deviations if that makes its sample an impulse, and otherwise 0.
func (s *Repair) score(sample, miss, surprise, threshold float64) float64 {
	deviation := s.deviation(sample)
	short := s.Run < LongestImpulse || miss > NewImpulse*math.Abs(s.Miss1) || s.Run < LongestBurst && s.isErratic(sample, miss)
	if surprise > threshold*deviation && short && s.Age > FirstSamples {
		return scalar.Lesser(surprise/scalar.Greater(deviation, Negligible), GreatestScore)
	}
	return 0
}

// isErratic tells whether a run of impulses, far outside the range, is too unsteady to be a step or a ramp.
func (s *Repair) isErratic(sample, miss float64) bool {
	turned := s.Miss1*s.Miss2 < 0 || s.Miss2*s.Miss3 < 0
	far := sample < 2*s.Low-s.High || sample > 2*s.High-s.Low
	return far && (turned || math.Abs(sample-s.Previous) > ErraticShare*miss)
}

// fill keeps a prediction within the channel's range.
func (s *Repair) fill(prediction float64) float64 {
	return clamp(prediction, scalar.Lesser(s.Low, s.Last), scalar.Greater(s.High, s.Last))
}

// Rewind readies an arbiter that has seen a channel's first rows to see them again. It keeps what it has learned
// of the channel, and expects its centre as it would after a long gap.
func (s *Repair) Rewind(centre float64) {
	s.Last, s.Recent = clamp(centre, s.Low, s.High), (s.High-s.Low)/4
	s.Run, s.Wave, s.Miss1 = 0, 0, 0
}

// Resume readies an arbiter for the first sample after a break, which may be missing. It believes a jump to there,
// and for a few rows one back, since that sample may be an impulse.
func (s *Repair) Resume(first float64) {
	if s.Known == 0 {
		return
	}
	s.Recent = (s.High - s.Low) / 4
	s.Run, s.Wave, s.Miss1, s.Miss2, s.Miss3 = 0, 0, 0, 0, 0
	if finite(first) {
		s.Recent = scalar.Greater(s.Recent, math.Abs(first-s.Last))
		s.Last, s.Previous = first, first
	}
}

// fillGap also makes the sample after the gap the more believable the longer the gap is.
func (s *Repair) fillGap(fill float64) float64 {
	if s.Known == 0 {
		return math.NaN()
	}
	s.Recent = scalar.Lesser(GapGrowth*s.Recent+s.Size, (s.High-s.Low)/4)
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
		return scalar.Greater(scalar.Greater(usual, least), RecentDoubt/2*s.Recent)
	}
	doubt := PlausibleDoubt
	if s.Run > 0 {
		// A real wave that is cut does the more harm the longer it is cut for.
		doubt = DoubtInRun
	}
	return scalar.Greater(scalar.Greater(doubt*usual, least), scalar.Greater(RecentDoubt*s.Recent, WaveDoubt*s.Wave3))
}

func (s *Repair) countMiss(miss float64, impulse bool) {
	rate := MissRate
	if s.Age*MissRate < 1 {
		rate = 1 / s.Age
	}
	switch {
	case impulse:
		miss = ImpulseSizes * s.Size
	case s.Age > FirstSamples && miss > MissSizes*s.Size:
		miss = scalar.Lesser(miss, scalar.Greater(MissSizes*s.Size, s.Recent/MissSizes))
	}
	follow(&s.Size, rate, miss-s.Size)
}

// together is the lesser of two neighbouring misses, or 0 if they are to opposite sides.
func together(a, b float64) float64 {
	return scalar.Greater(scalar.Greater(scalar.Lesser(a, b), -scalar.Greater(a, b)), 0)
}

// watchWaves finds real sharp waves in hindsight. A wave is missed in four rows running, and an impulse is not.
// It takes a miss with its sign.
func (s *Repair) watchWaves(miss, threshold float64) {
	usual := DeviationPerSize * s.Size
	over := threshold * usual * threshold * usual
	switch {
	case miss*miss > over || s.Miss1*s.Miss1 > over || s.Miss2*s.Miss2 > over || s.Miss3*s.Miss3 > over:
		m0, m1, m2, m3 := math.Abs(miss), math.Abs(s.Miss1), math.Abs(s.Miss2), math.Abs(s.Miss3)
		top := max(m0, m1, m2, m3)
		if min(m0, m1, m2, m3) > scalar.Greater(WaveTaper*top, WaveFloor*usual) {
			pair := max(together(miss, s.Miss1), together(s.Miss1, s.Miss2), together(s.Miss2, s.Miss3))
			s.Wave = scalar.Greater(s.Wave, scalar.Lesser(top, WavePeak*pair))
		}
	case s.Wave > 0:
		s.Wave3 = scalar.Greater(s.Wave3, scalar.Lesser(s.Wave2, s.Wave))
		s.Wave2 = scalar.Greater(s.Wave2, scalar.Lesser(s.Wave1, s.Wave))
		s.Wave1, s.Wave = scalar.Greater(s.Wave1, s.Wave), 0
	}
	if s.Wave1 > Negligible {
		s.Wave1, s.Wave2, s.Wave3 = WaveDecay*s.Wave1, WaveDecay*s.Wave2, WaveDecay*s.Wave3
	}
	s.Miss1, s.Miss2, s.Miss3 = miss, s.Miss1, s.Miss2
}
