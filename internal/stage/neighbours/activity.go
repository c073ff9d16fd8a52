package neighbours

import (
	"math"
	"slices"
)

// chancePeak is a surprise that two of a channel's neighbours seldom reach by chance.
const chancePeak = 3

// loudMean is the sharedMean from which the whole array is loud.
const loudMean = 2

// peakDecay is what is left of a Peak after a row.
const peakDecay = 0.7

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
	a.Peak *= peakDecay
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

// sharedPeak is how surprised the good neighbours are. One of several that jumps in this very row is left out,
// because two channels may be damaged at once.
func (r *Repairer) sharedPeak(m *model) float64 {
	var room [maxTaps]int32
	var first, second, before float64
	neighbours := r.goodNeighbours(m, &room)
	for _, j := range neighbours {
		v := &r.views[j]
		first, second = max(first, v.Peak), max(second, min(first, v.Peak))
		before = max(before, peakDecay*v.before)
	}
	switch {
	case len(neighbours) <= 2:
		return first
	case second < chancePeak:
		return max(second, before)
	}
	return max(math.Sqrt(first*second), before)
}

// medianPeak is the median Peak among the good neighbours.
func (r *Repairer) medianPeak(m *model) float64 {
	return r.medianOf(m, func(a *activity) float64 { return a.Peak })
}

// sharedMean is the median Mean among the good neighbours.
func (r *Repairer) sharedMean(m *model) float64 {
	return r.medianOf(m, func(a *activity) float64 { return a.Mean })
}

func (r *Repairer) medianOf(m *model, measure func(*activity) float64) float64 {
	var room [maxTaps]int32
	var values [maxTaps]float64
	neighbours := r.goodNeighbours(m, &room)
	for k, j := range neighbours {
		values[k] = measure(&r.views[j].activity)
	}
	slices.Sort(values[:len(neighbours)])
	return values[len(neighbours)/2]
}
