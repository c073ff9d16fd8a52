// Package calibration finds each channel's centre and scale, and notices when they no longer fit.
// It reads only the input, so it serves every backend.
package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// spread returns the median of the samples, and the deviation that a normal distribution with their 5th and
// 95th percentiles would have.
func (e *estimator) spread() backend.Calibration {
	q := e.quantiles([...]float64{0.05, 0.5, 0.95})
	return units(q[1], (q[2]-q[0])/3.29)
}

// estimate is spread, except that a channel which is flat but for rare events gets the size of those.
func (e *estimator) estimate() backend.Calibration {
	c := e.spread()
	if c.Scale > 0 {
		return c
	}
	sum, events := 0.0, 0.0
	for _, v := range e.samples {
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

func finite(v float32) bool { return v-v == 0 }
