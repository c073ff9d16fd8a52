package chart

import (
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
)

// Axis is one side of a panel.
type Axis struct {
	Label string
	// Log asks for a logarithmic scale, on which every value must be positive.
	Log bool
	// Ticks are nil for round numbers that span the data.
	Ticks []float64
}

func (a Axis) apply(axis *plot.Axis) {
	values := a.Ticks
	switch {
	case values != nil:
	case a.Log:
		values = decades(axis.Min, axis.Max)
	default:
		values = roundNumbers(axis.Min, axis.Max)
	}
	var ticks plot.ConstantTicks
	for _, v := range values {
		label := strconv.FormatFloat(v, 'g', 6, 64)
		if a.Log && a.Ticks == nil {
			label = humanize.SIWithDigits(v*(1+1e-9), 0, "")
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	axis.Label.Text, axis.Tick.Marker = a.Label, ticks
	axis.Min, axis.Max = min(axis.Min, slices.Min(values)), max(axis.Max, slices.Max(values))
	if a.Log {
		// A margin keeps a lone value from making an axis of no length, which plot would widen to reach zero.
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, axis.Min/1.05, axis.Max*1.05
	}
}

// roundNumbers returns up to ten even steps from low or below to high or above. plot's own can be as few as two.
func roundNumbers(low, high float64) (values []float64) {
	rough := (high - low) / 8
	if rough == 0 {
		return []float64{low}
	}
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	for k := math.Floor(low / step); k <= math.Ceil(high/step); k++ {
		values = append(values, k*step)
	}
	return values
}

// decades returns the powers of ten from low or below to high or above.
func decades(low, high float64) (values []float64) {
	for k := math.Floor(math.Log10(low)); k <= math.Ceil(math.Log10(high)); k++ {
		values = append(values, math.Pow(10, k))
	}
	return values
}
