package synth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Damage describes impulses and gaps to put in a signal.
type Damage struct {
	Impulses  float64 // share of the samples hit by an impulse
	Size      float64 // impulses are 1 to 4 times this many standard deviations, of either sign; 0 means 5
	Gaps      float64 // share of the samples lost
	GapLength int     // gaps are 1 to this many samples long; 0 means 1
}

// Apply returns a damaged copy of a finite signal. Lost samples are NaN, and the samples
// that were spared are unchanged, so comparing the two finds the damage.
func (d Damage) Apply(signal []float64, seed uint64) []float64 {
	rng := newRand(seed, damageStream)
	size := 5.0
	if d.Size != 0 {
		size = d.Size
	}
	size *= stat.PopStdDev(signal, nil)
	longest := max(d.GapLength, 1)
	gapStarts := d.Gaps / (float64(longest+1) / 2)

	damaged := slices.Clone(signal)
	lost := 0 // samples left in the current gap
	for t := range damaged {
		if rng.Float64() < gapStarts {
			lost += 1 + rng.IntN(longest)
		}
		switch {
		case lost > 0:
			damaged[t] = math.NaN()
			lost--
		case rng.Float64() < d.Impulses:
			damaged[t] += math.Copysign(size*(1+3*rng.Float64()), rng.Float64()-0.5)
		}
	}
	return damaged
}
