package tune

import (
	"math"
	"slices"
)

const (
	// minSamples is the fewest with which a target is tuned.
	minSamples = 100
	// maxWarmUp is the most samples left unscored while the candidates learn. It is a quarter of fewer.
	maxWarmUp = 1000
	// reachDeviations and reachGaps bound how far a sample can be from two predictions and count in full:
	// in deviations of the error, or in distances between the predictions, whichever is more.
	reachDeviations = 6
	reachGaps       = 3
	// stretches is how many parts a difference is summed in, to see how much it varies.
	stretches = 16
)

// scoredRows returns the rows of a target that are scored, or nil if it cannot be tuned.
func scoredRows(samples []float32) []int32 {
	var rows []int32
	for t, v := range samples {
		if v-v == 0 {
			rows = append(rows, int32(t))
		}
	}
	if len(rows) < minSamples {
		return nil
	}
	rows = rows[min(len(rows)/4, maxWarmUp):]
	if !slices.ContainsFunc(rows, func(t int32) bool { return samples[t] != samples[rows[0]] }) {
		return nil
	}
	return rows
}

// entry is a candidate that has run.
type entry struct {
	point
	// errors are those of the scored rows.
	errors []float32
	// reach is reachDeviations deviations of the errors.
	reach float64
}

func newEntry(p point, errors []float32) entry {
	// The 90th percentile ignores impulses, and a few hundred errors give it well enough.
	const probes, normalDeviations = 512, 1.645
	sizes := make([]float64, min(len(errors), probes))
	for i := range sizes {
		sizes[i] = math.Abs(float64(errors[i*len(errors)/len(sizes)]))
	}
	slices.Sort(sizes)
	return entry{p, errors, reachDeviations * sizes[len(sizes)*9/10] / normalDeviations}
}

// verdict is how much lower a challenger's squared error is than a holder's, in decibels.
type verdict struct {
	gain float64
	// sure is the gain less its standard error, so that one lucky event does not make a winner.
	sure float64
}

// judge compares squared errors, after pulling each sample to within reach of the two predictions. An
// impulse, which both miss alike, then counts like any large error. A sharp event that one of them foresees
// counts in full, and so does the harm that an impulse does to one of them afterwards.
func (holder entry) judge(challenger []float32) verdict {
	var held, challenged [stretches]float64
	var heldSum, challengedSum float64
	for k := range stretches {
		from, to := k*len(challenger)/stretches, (k+1)*len(challenger)/stretches
		var a, b float64
		for t, e := range holder.errors[from:to] {
			half := (float64(challenger[from+t]) - float64(e)) / 2
			middle := float64(e) + half
			if far := math.Abs(middle); far > holder.reach {
				middle = math.Copysign(min(far, max(holder.reach, 2*reachGaps*math.Abs(half))), middle)
			}
			a, b = a+(middle-half)*(middle-half), b+(middle+half)*(middle+half)
		}
		held[k], challenged[k], heldSum, challengedSum = a, b, heldSum+a, challengedSum+b
	}
	if heldSum == 0 && challengedSum == 0 {
		return verdict{}
	}
	// This keeps the ratio within 120 dB when one of them is exact.
	floor := 1e-12 * (heldSum + challengedSum)
	heldSum, challengedSum = heldSum+floor, challengedSum+floor

	// Leaving out one stretch moves the log of the ratio by about the difference of its two shares.
	variance := 0.0
	for k := range stretches {
		shift := held[k]/heldSum - challenged[k]/challengedSum
		variance += shift * shift
	}
	const decibels = 10 / math.Ln10
	gain := decibels * math.Log(heldSum/challengedSum)
	return verdict{gain, gain - decibels*math.Sqrt(variance)}
}
