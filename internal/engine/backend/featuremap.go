package backend

import (
	"math"
	"math/rand/v2"
)

// FeatureMap holds the random features z[i] = √(2/Cosines) cos 2π(Freq[i]·x + Phase[i]).
// Angles are in turns, so that reducing one is an exact subtraction.
type FeatureMap struct {
	// Freq is Cosines × n, for n taps.
	Freq  []float64
	Phase []float64
}

// NewFeatureMap draws the features of a Gaussian kernel of the given bandwidth. Every value is exact in
// float32, so all backends use the same ones.
func NewFeatureMap(s Shape, seed uint64, bandwidth float64) FeatureMap {
	rng := rand.New(rand.NewPCG(seed, 0x726666))
	n := len(s.Taps)
	m := FeatureMap{Freq: make([]float64, s.Cosines*n), Phase: make([]float64, s.Cosines)}
	for i := range m.Phase {
		m.Phase[i] = float64(rng.Float32())
		for j := range n {
			m.Freq[i*n+j] = float64(float32(rng.NormFloat64() / (2 * math.Pi * bandwidth)))
		}
	}
	return m
}
