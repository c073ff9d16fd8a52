package array

import (
	"math"
	"slices"
)

// chancePeak is a surprise that two of a channel's neighbours seldom reach by chance.
const chancePeak = 3

// activity is how surprising a channel has lately been. A surprise is the error of the channel's
// prediction from its own past, over the usual one. What surprises the neighbours too is signal.
type activity struct {
	// Peak holds the last few rows' greatest surprise, and Mean is the mean square over about 16 rows.
	Peak, Mean float64
}

// add takes a prediction's error and the usual size of one, and returns the surprise.
func (a *activity) add(miss, usual float64) float64 {
	if !(usual > 0) {
		return 0
	}
	surprise := math.Abs(miss) / usual
	a.Peak *= 0.7
	if surprise > a.Peak {
		a.Peak = surprise
	}
	a.Mean += (surprise*surprise - a.Mean) / 16
	return surprise
}

// goodNeighbours lists the distinct channels of a model's taps that are not bad in this row.
func (r *Repairer) goodNeighbours(m *model, room *[maxTaps]int32) []int32 {
	list := room[:0]
	for _, t := range m.taps() {
		if !r.views[t.Channel].bad && !slices.Contains(list, t.Channel) {
			list = append(list, t.Channel)
		}
	}
	return list
}

// sharedPeak is the greatest Peak among the good neighbours. If only one of several is surprised it is left out,
// because two channels may be damaged in the same row.
func (r *Repairer) sharedPeak(m *model) float64 {
	var room [maxTaps]int32
	var first, second float64
	neighbours := r.goodNeighbours(m, &room)
	for _, j := range neighbours {
		peak := r.views[j].Peak
		first, second = max(first, peak), max(second, min(first, peak))
	}
	switch {
	case len(neighbours) <= 2:
		return first
	case second < chancePeak:
		return second
	}
	return math.Sqrt(first * second)
}

// sharedMean is the median Mean among the good neighbours, and at least 1.
func (r *Repairer) sharedMean(m *model) float64 {
	var room [maxTaps]int32
	var means [maxTaps]float64
	neighbours := r.goodNeighbours(m, &room)
	for k, j := range neighbours {
		means[k] = r.views[j].Mean
	}
	slices.Sort(means[:len(neighbours)])
	return max(means[len(neighbours)/2], 1)
}
