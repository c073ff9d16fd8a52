package forecasts

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// meanSeason returns the mean at each phase of a series less its running mean over one period, shrunk by its noise.
func meanSeason(y []float64, period int) []float64 {
	profile, counts := make([]float64, period), make([]float64, period)
	half := period / 2
	if period == 1 || len(y) < period+2*half {
		return profile
	}
	sums := floats.CumSum(make([]float64, len(y)), y)
	squares := 0.0
	for t := half; t < len(y)-half; t++ {
		sum := sums[t+half] - sums[t-half] + y[t-half]
		if period%2 == 0 {
			sum -= (y[t-half] + y[t+half]) / 2
		}
		rest := y[t] - sum/float64(period)
		profile[t%period] += rest
		counts[t%period]++
		squares += rest * rest
	}
	floats.Div(profile, counts)
	for phase, mean := range profile {
		squares -= counts[phase] * mean * mean
	}
	rows := floats.Sum(counts)
	noise := squares / max(rows-float64(period), 1) * float64(period) / rows
	mean, variance := stat.PopMeanVariance(profile, nil)
	floats.AddConst(-mean, profile)
	if variance > 0 {
		floats.Scale(max(1-noise/variance, 0), profile)
	}
	return profile
}

// fittedSlopes returns for each row the slope of the least-squares line through the rows up to it.
// A trial must not know the slope of the rows that it forecasts.
func fittedSlopes(y []float64) []float64 {
	slopes := make([]float64, len(y))
	sum, moment := 0.0, 0.0
	for t := 1; t < len(y); t++ {
		sum, moment = sum+y[t]-y[0], moment+float64(t)*(y[t]-y[0])
		n := float64(t + 1)
		slopes[t] = 12 * (moment - sum*(n-1)/2) / (n * (n*n - 1))
	}
	return slopes
}
