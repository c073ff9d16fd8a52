package tune

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/rffbank/rffbank/bank"
)

const (
	// leastSeasons is how many times a period must fit in the samples.
	leastSeasons = 4
	// longestPeriod is the bank's limit.
	longestPeriod = 1 << 15
	week          = 7
)

// likelySeasons returns sets of periods that a series may have, the simplest first. It returns none if nothing recurs.
// lasting says that what recurs does not die away, as an echo does.
func likelySeasons(series []float32) (sets []bank.Periods, lasting bool) {
	longest := min(len(series)/leastSeasons, longestPeriod)
	// A wider span hears a slow season through more noise, and places it less exactly.
	var best correlogram
	for span := 1; 4*span < longest; span *= 4 {
		const clearly = 1.5
		if c := newCorrelogram(series, span, longest); c.height > clearly*best.height {
			best = c
		}
	}
	if best.height == 0 {
		return nil, false
	}

	// A day's peak may be half as high as the week's, and so may that of half a day.
	first, strong, highest := best.period(0.5), best.period(0.8), best.period(0.97)
	for _, set := range []bank.Periods{{first}, {first, strong}, {first, week * first}, {strong, week * strong}, {first, highest}, {strong, highest}} {
		if set[0] != set[1] && max(set[0], set[1]) <= longest && !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	const kept = 0.7
	return sets, best.byLag[3*first] > kept*best.byLag[first]
}

// correlogram is the autocorrelation of a series' changes over a span of rows. Changes have no trend to hide a season.
type correlogram struct {
	byLag []float64
	span  int
	// peaks are the lags at which it is highest for a span to either side, in rising order.
	peaks []int
	// height is that of the highest peak, or 0 if chance explains it.
	height float64
}

func newCorrelogram(series []float32, span, longest int) correlogram {
	c := correlogram{byLag: autocorrelation(changes(series, span)), span: span}
	// Until it has fallen to zero, a change is only being like its neighbours.
	from := max(slices.IndexFunc(c.byLag, func(r float64) bool { return r <= 0 }), 2*span)
	for lag := from; lag <= longest; lag++ {
		if c.byLag[lag] > 0 && c.byLag[lag] == slices.Max(c.byLag[lag-span:lag+span+1]) {
			c.peaks, c.height = append(c.peaks, lag), max(c.height, c.byLag[lag])
		}
	}
	const deviations = 6
	if c.height < deviations*math.Sqrt(float64(span)/float64(len(series))) {
		c.height = 0
	}
	return c
}

// period returns the first peak that reaches a share of the highest. It is placed by its multiples, which show a row's error sooner.
func (c *correlogram) period(share float64) int {
	peak := c.peaks[slices.IndexFunc(c.peaks, func(lag int) bool { return c.byLag[lag] >= share*c.height })]
	const mostMultiples = 8
	multiples := min(len(c.byLag)/2/(peak+c.span), mostMultiples)
	sum := func(period int) (total float64) {
		for k := 1; k <= multiples; k++ {
			total += c.byLag[k*period]
		}
		return total
	}
	best := peak
	for period := max(peak-c.span, 2); period <= peak+c.span; period++ {
		if sum(period) > sum(best) {
			best = period
		}
	}
	return best
}

// changes returns how far the mean of each span of rows is from that of the span before. Gaps and impulses count for little.
func changes(series []float32, span int) []float64 {
	steps := make([]float64, len(series)-span)
	var sizes []float64
	for t := range steps {
		if step := float64(series[t+span]) - float64(series[t]); step-step == 0 && step != 0 {
			steps[t], sizes = step, append(sizes, math.Abs(step))
		}
	}
	if sizes == nil {
		return steps
	}
	slices.Sort(sizes)
	bound := 3 * sizes[len(sizes)*9/10]
	bounded := func(t int) float64 { return min(max(steps[t]/bound, -1), 1) }

	sums, sum := make([]float64, len(steps)), 0.0
	for t := range steps {
		sum += bounded(t)
		if t >= span {
			sum -= bounded(t - span)
		}
		sums[t] = sum
	}
	return sums
}

// autocorrelation returns that of some values about their mean, at every lag. It is all zeros if they are alike.
func autocorrelation(values []float64) []float64 {
	n, mean := len(values), 0.0
	for _, v := range values {
		mean += v / float64(n)
	}
	// The padding keeps the two ends apart.
	padded := make([]float64, 2<<bits.Len(uint(n)))
	for t, v := range values {
		padded[t] = v - mean
	}
	fft := fourier.NewFFT(len(padded))
	spectrum := fft.Coefficients(nil, padded)
	for k, c := range spectrum {
		spectrum[k] = complex(real(c)*real(c)+imag(c)*imag(c), 0)
	}
	sums := fft.Sequence(padded, spectrum)[:n]
	power := max(sums[0]/float64(n), math.SmallestNonzeroFloat64)
	for lag := range sums {
		sums[lag] /= power * float64(n-lag)
	}
	return sums
}
