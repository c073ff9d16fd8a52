package forecasts

import "math"

// A forecast may leave the range of a history of n rows by slack + pace × h/n times that range, at h rows ahead.
// So a trend may go on at pace times the mean rate of the past.
const (
	slack = 0.5
	pace  = 3
)

// bound holds every candidate in, and with them any weighted mean of them.
type bound struct {
	low, high float64
	rows      int
	// floor is the sample that stands for 0, if the series has not been negative.
	floor float64
}

func newBound(values []float64, zero float64) bound {
	b := bound{rows: len(values), floor: -math.MaxFloat32}
	if b.low, b.high = extremes(values); b.low >= zero {
		b.floor = max(zero, b.floor)
	}
	return b
}

// narrow leaves out of the range what only a step or an incident had put in it.
func (b *bound) narrow(mended []float64) {
	low, high := extremes(mended)
	if high-low < b.high-b.low {
		b.low, b.high = max(b.low, low), min(b.high, high)
	}
}

// limits returns the least and the greatest value for the row that follows the next by lead rows.
func (b *bound) limits(lead int) (low, high float64) {
	reach := (b.high - b.low) * (slack + pace*float64(lead+1)/float64(b.rows))
	return max(b.low-reach, b.floor), min(b.high+reach, math.MaxFloat32)
}

// hold brings a value within limits. A NaN goes to the lower.
func hold(v, low, high float64) float64 {
	switch {
	case v > high:
		return high
	case v > low:
		return v
	}
	return low
}
