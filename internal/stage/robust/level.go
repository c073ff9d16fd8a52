package robust

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// Level follows where a channel rests and how far it usually strays, one sample at a time. No sample moves it far.
// The zero value has seen nothing.
type Level struct {
	Centre float64
	// Spread is the deviation of a Gaussian channel. It is 0 until the channel has moved.
	Spread float64

	last             float64
	centres, spreads float64 // how many samples each has seen, up to the memory
}

const (
	// A Gaussian's mean absolute value, when that is clipped at spreadClip deviations, is clippedMean of one.
	spreadClip, clippedMean = 2, 0.781
	// medianSize is a Gaussian's median absolute value, in deviations.
	medianSize = 0.6745
	// greatest is beyond any difference of two float32 values.
	greatest = 1e40
)

// NewLevel returns the level of a channel whose values lie stride apart, from about so many of them, evenly spaced.
// It skips those that are missing.
func NewLevel(values []float32, stride, samples int) Level {
	var present []float64
	stride *= max(1, len(values)/stride/samples)
	for at := 0; at < len(values); at += stride {
		if x := values[at]; x-x == 0 {
			present = append(present, float64(x))
		}
	}
	l := Level{Centre: Median(present), centres: float64(len(present))}
	for i, x := range present {
		present[i] = math.Abs(x - l.Centre)
	}
	if l.Spread = Median(present) / medianSize; l.Spread > 0 {
		l.spreads = l.centres
	}
	return l
}

// Deviation returns a sample less the centre, within so many spreads. It is 0 for a missing sample.
func (l *Level) Deviation(x float32, spreads float64) float64 {
	if x-x != 0 || l.centres == 0 {
		return 0
	}
	return Clip(float64(x)-l.Centre, spreads*l.Spread)
}

// Follow takes a sample. The centre moves towards it by pull/memory of the distance, and by at most reach/memory spreads.
// A channel that stands still keeps its spread.
func (l *Level) Follow(sample float32, pull, reach, memory float64) {
	if sample-sample != 0 {
		return
	}
	x := float64(sample)
	if l.centres == 0 {
		l.Centre, l.last = x, x
	}
	deviation := x - l.Centre
	if x != l.last {
		size := math.Abs(deviation)
		if l.Spread == 0 {
			l.Spread = size
		}
		l.spreads = scalar.Lesser(l.spreads+1, memory)
		l.Spread += (scalar.Lesser(size, spreadClip*l.Spread)*(1/clippedMean) - l.Spread) / l.spreads
	}
	l.centres = scalar.Lesser(l.centres+1, memory)
	l.Centre += Clip(scalar.Lesser(pull, l.centres)*deviation, reach*l.Spread) / l.centres
	l.last = x
}

// HasCentre reports whether a sample has come since the start, or since ForgetCentre.
func (l *Level) HasCentre() bool { return l.centres > 0 }

// ForgetCentre is for a break in the recording, at which the channel may have jumped.
func (l *Level) ForgetCentre() { l.centres = 0 }

// Fields lists the state, for a checkpoint.
func (l *Level) Fields() []*float64 {
	return []*float64{&l.Centre, &l.Spread, &l.last, &l.centres, &l.spreads}
}

// Valid reports whether a run could have given the state.
func (l *Level) Valid() bool {
	return math.Abs(l.Centre) <= greatest && math.Abs(l.last) <= greatest &&
		l.Spread >= 0 && l.Spread <= greatest && l.centres >= 0 && l.spreads >= 0
}

// Clip returns x within ±limit.
func Clip(x, limit float64) float64 { return -scalar.Lesser(-scalar.Lesser(x, limit), limit) }
