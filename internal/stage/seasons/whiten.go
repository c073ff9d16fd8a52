package seasons

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// transforms keeps those of each power of two, which take longer to make than to use.
var transforms [bits.UintSize]sync.Pool

// whiten returns a series' changes with the background of their spectrum made flat, or nil if there are too few.
// It also returns the period that seems to explain the most of them, or 0.
func whiten(series []float64) (white []float64, strongest int) {
	steps := changes(series)
	if steps == nil {
		return nil, 0
	}
	// The padding keeps the two ends apart.
	n, power := len(steps), bits.Len(uint(2*len(steps)-1))
	padded := make([]float64, 1<<power)
	copy(padded, steps)
	fft, ok := transforms[power].Get().(*fourier.FFT)
	if !ok {
		fft = fourier.NewFFT(len(padded))
	}
	defer transforms[power].Put(fft)

	spectrum := fft.Coefficients(nil, padded)
	flatten(spectrum, n)
	white = slices.Clone(fft.Sequence(padded, spectrum)[:n])
	floats.Scale(math.Sqrt(float64(n))/float64(len(padded)), white)
	for k, c := range spectrum {
		spectrum[k] = complex(squared(c), 0)
	}
	return white, strongestPeriod(fft.Sequence(padded, spectrum)[:n])
}

// changes returns the step from each row to the next, about their mean. Gaps and impulses count for little.
func changes(series []float64) []float64 {
	const fewest = 6
	steps, sizes := make([]float64, max(len(series)-1, 0)), make([]float64, 0, len(series))
	held := math.NaN()
	for t := range steps {
		if !math.IsNaN(series[t]) {
			held = series[t]
		}
		if step := series[t+1] - held; math.Abs(step) > 0 {
			steps[t], sizes = step, append(sizes, math.Abs(step))
		}
	}
	if len(sizes) < fewest {
		return nil
	}
	slices.Sort(sizes)
	bound := 3 * sizes[len(sizes)*9/10]
	for t, step := range steps {
		steps[t] = min(max(step/bound, -1), 1)
	}
	floats.AddConst(-floats.Sum(steps)/float64(len(steps)), steps)
	return steps
}

// flatten divides the spectrum of so many rows by its background: the median of each band, joined by straight lines.
// A season's lines are too narrow to move a median.
func flatten(spectrum []complex128, rows int) {
	// A band has up to so many independent frequencies.
	const widestBand, fewestBands = 24, 2
	// leastBackground is in the power of changes that are at most 1, and keeps a series with no noise finite.
	const leastBackground = 1e-8
	bands := max(rows/2/widestBand, fewestBands)
	width := float64(len(spectrum)) / float64(bands)
	logGains, powers := make([]float64, bands), make([]float64, 0, int(width)+1)
	for b := range logGains {
		powers = powers[:0]
		for _, c := range spectrum[int(float64(b)*width):int(float64(b+1)*width)] {
			powers = append(powers, squared(c))
		}
		slices.Sort(powers)
		// The median of an exponential distribution is ln 2 times its mean.
		logGains[b] = -math.Log(max(powers[len(powers)/2]/math.Ln2, leastBackground*float64(rows))) / 2
	}
	for k := range spectrum {
		place := min(max(float64(k)/width-0.5, 0), float64(bands-1))
		b := min(int(place), bands-2)
		gain := math.Exp(logGains[b] + (place-float64(b))*(logGains[b+1]-logGains[b]))
		spectrum[k] *= complex(gain, 0)
	}
}

// strongestPeriod estimates every period's test from a series' autocovariance, and returns the one that does best.
func strongestPeriod(covariance []float64) (strongest int) {
	// The estimate is good to about this share of the variance.
	const leastRest = 0.02
	n, most := len(covariance), 0.0
	for period := 2; unusualRepeats*period <= n; period++ {
		sum := covariance[0]
		for lag := period; lag < n; lag += period {
			sum += 2 * covariance[lag]
		}
		share := sum / covariance[0] * float64(period) / float64(n)
		free, left := float64(period-1), float64(n-period)
		if z := evidence(share/free/(max(1-share, leastRest)/left), free, left); z > most {
			strongest, most = period, z
		}
	}
	return strongest
}

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }
