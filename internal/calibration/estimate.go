// Package calibration finds each channel's centre and scale, and notices when they no longer fit.
// It reads only the input, so it serves every backend.
package calibration

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// spread returns the median of some finite samples, and the deviation that a normal distribution with
// their 5th and 95th percentiles would have. It reorders them.
func spread(samples []float32) backend.Calibration {
	quantile := func(q float64) float64 {
		at := q * float64(len(samples)-1)
		k := int(at)
		low := float64(nth(samples, k))
		if k+1 == len(samples) {
			return low
		}
		return low + (at-float64(k))*(float64(slices.Min(samples[k+1:]))-low)
	}
	return units(quantile(0.5), (quantile(0.95)-quantile(0.05))/3.29)
}

// estimate is spread, except that a channel which is flat but for rare events gets the size of those.
func estimate(samples []float32) backend.Calibration {
	c := spread(samples)
	if c.Scale > 0 {
		return c
	}
	sum, events := 0.0, 0.0
	for _, v := range samples {
		if d := math.Abs(float64(v) - c.Centre); d > 0 {
			sum, events = sum+d, events+1
		}
	}
	return units(c.Centre, sum/max(events, 1))
}

// units rounds a centre and scale to what every backend can hold.
func units(centre, scale float64) backend.Calibration {
	if scale > 0 {
		scale = float64(float32(min(max(scale, 2*backend.MinScale), backend.MaxScale/2)))
	}
	return backend.Calibration{Centre: float64(float32(centre)), Scale: scale}
}

// nth moves the k-th smallest value to v[k], with none larger before it and none smaller after, and returns
// it. Selecting takes a tenth of the time of sorting, which for a short recording would rival the filtering.
func nth(v []float32, k int) float32 {
	for {
		pivot := v[k]
		less := partition(v, pivot)
		if k < less {
			v = v[:less]
			continue
		}
		v, k = v[less:], k-less
		// Without this, a channel that repeats one value would take quadratic time.
		equal := partition(v, math.Nextafter32(pivot, float32(math.Inf(1))))
		if k < equal {
			return pivot
		}
		v, k = v[equal:], k-equal
	}
}

// partition moves the values below a bound to the front, and counts them. It has no branch to mispredict.
func partition(v []float32, bound float32) (below int) {
	for i, x := range v {
		v[i], v[below] = v[below], x
		step := 0
		if x < bound {
			step = 1
		}
		below += step
	}
	return below
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }

// appendFinite appends the finite samples of one column of a block.
func appendFinite(to, block []float32, width, column int) []float32 {
	for i := column; i < len(block); i += width {
		if finite(block[i]) {
			to = append(to, block[i])
		}
	}
	return to
}
