package subbands

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Echo is where a survey has found a path, in rows after the reference.
type Echo struct {
	// First and Last are where it begins and where it is lost in the noise. Peak is its strongest lag.
	First, Peak, Last int
	// Reached says that the lags in use are enough.
	Reached bool
}

// IsShort reports whether one filter can hold the path.
func (e Echo) IsShort() bool { return e.First >= 0 && e.Last < shortLags }

// profile has the strength of a path at each lag, from minus half its length on.
type profile []float64

const (
	// leastPeak is the least height of a path, over the median of the lags before it. Chance reaches a quarter of this.
	leastPeak = 80
	// A path holds every lag that has strongShare of its peak. It goes on while blocks of lags have faintShare of
	// that on average, and stand clear of the noise.
	strongShare, faintShare, clearOfNoise, blockLags = 0.05, 1e-4, 2, 32
)

// echo reads a path from the profile, if one stands out.
func (p profile) echo() (Echo, bool) {
	zero, peak := len(p)/2, floats.MaxIdx(p)
	// Signals that are only loud at the same times raise all lags about them, and so the noise is taken from there too.
	before := p[max(peak-len(p)/16, 0):peak]
	noise := max(robust.Median(slices.Clone(p)), robust.Median(slices.Clone(before)))
	if !(p[peak] > leastPeak*noise) {
		return Echo{}, false
	}
	// A path that changes during the survey has strong lags in two places.
	first, last := peak, peak
	for lag, v := range p {
		if v >= max(strongShare*p[peak], leastPeak*noise) {
			first, last = min(first, lag), max(last, lag)
		}
	}
	faint := max(faintShare*p[peak], clearOfNoise*noise)
	for last+blockLags < len(p) && floats.Sum(p[last+1:][:blockLags]) > faint*blockLags {
		last += blockLags
	}

	return Echo{First: first - zero, Peak: peak - zero, Last: last - zero}, true
}

// at is 0 for a lag that the profile lacks.
func (p profile) at(lag int) float64 {
	if i := len(p)/2 + lag; i >= 0 && i < len(p) {
		return p[i]
	}
	return 0
}

// greatest returns the strength of the strongest of the lags from … to−1.
func (p profile) greatest(from, to int) (strength float64) {
	for lag := from; lag < to; lag++ {
		strength = max(strength, p.at(lag))
	}
	return strength
}

// tail returns the share of an echo that lies from a lag on. Weighing all frequencies alike spreads a path both
// ways, so what lies as far before its first lag is taken off.
func (p profile) tail(e Echo, from int) float64 {
	tail, whole := 0.0, 0.0
	for lag := e.First; lag <= e.Last; lag++ {
		whole += p.at(lag)
		if lag >= from {
			tail += p.at(lag) - p.at(2*e.First-1-lag)
		}
	}
	return tail / whole
}
