package synth

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Noise is white noise whose samples are Gaussian, or now and then symmetric alpha-stable
// with characteristic function exp(−Dispersion |t|^Alpha).
type Noise struct {
	Sigma      float64 // standard deviation of the Gaussian samples
	Share      float64 // probability that a sample is stable; 0 gives Gaussian noise
	Alpha      float64 // in (0, 2]; smaller means heavier tails
	Dispersion float64
}

// PaperNoise is the impulsive noise of the RFFCCG paper's experiments.
var PaperNoise = Noise{Sigma: 0.1, Share: 0.1, Alpha: 0.8, Dispersion: 0.1}

// Series returns n samples of the noise.
func (noise Noise) Series(n int, seed uint64) []float64 {
	rng := newRand(seed, noiseStream)
	gaussian := distuv.Normal{Sigma: noise.Sigma, Src: rng}
	// gonum's scale C gives exp(−|C t|^Alpha).
	stable := distuv.AlphaStable{Alpha: noise.Alpha, C: math.Pow(noise.Dispersion, 1/noise.Alpha), Src: rng}
	series := make([]float64, n)
	for t := range series {
		if rng.Float64() < noise.Share {
			series[t] = stable.Rand()
		} else {
			series[t] = gaussian.Rand()
		}
	}
	return series
}
