// Package subbands cancels an echo whose path is too long for one filter. It cuts the signals into frequencies, and
// each frequency is a short filter on a backend.
//
// Every hop rows, the last four hops of each channel make a segment, and the transform of that gives one complex
// sample in each bin. Kalman filters predict a microphone's bin from the last few segments of the references in
// the same bin: a quick one, for a path that moves, and in the low bins a steady one, which a second talker does
// not disturb. Their predictions are mixed and added back into an estimate of the echo. That is taken from the microphone
// only while the two agree, and through the bound that all of cancel obeys.
package subbands

import (
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// MaxLags bounds Path.Lags, and the size of Path.Delay.
const MaxLags = 16384

// Path says which samples of the references explain an echo: those from Delay to Delay+Lags−1 rows before it.
type Path struct {
	// Delay is negative if the references lag their echo.
	Delay int `json:"delay"`
	Lags  int `json:"lags"`
	// Hop is the rows from one segment to the next. A longer one takes less work, and makes the output wait longer.
	Hop int `json:"hop,omitempty"`
}

const (
	// hopsPerSegment is enough overlap for a bin to need nothing from its neighbours, to about −30 dB.
	hopsPerSegment = 4
	// hopsPerSecond makes a segment of 32 ms, and usualHop is that at 16 kHz.
	hopsPerSecond, usualHop = 125, 128
	leastHop, mostHop       = 32, 8192
	// shortLags is the longest path that one filter follows both better and faster.
	shortLags = 64
)

// IsLong reports whether so many lags of so many references are too many for one filter, and enough for subbands.
func IsLong(references, lags int) bool { return references*lags > backend.MaxTaps && lags > shortLags }

// WithHop fills in the hop, if there is none, for so many references at a sample rate, which may be 0 for unknown.
// It is as long as a segment of 32 ms allows, or longer if the filters would otherwise be too large.
func (p Path) WithHop(references int, rate float64) Path {
	if p.Hop != 0 {
		return p
	}
	p.Hop = usualHop
	if rate > 0 {
		p.Hop = roundDown(min(max(rate/hopsPerSecond, leastHop), mostHop))
	}
	for p.weights(references) > backend.MaxMatrixFeatures && 2*p.Hop <= mostHop {
		p.Hop *= 2
	}
	return p
}

// roundDown returns 2ᵏ or 3·2ᵏ, for which a transform is fast.
func roundDown(n float64) int {
	power := math.Exp2(math.Floor(math.Log2(n)))
	if n >= 1.5*power {
		return int(1.5 * power)
	}
	return int(power)
}

// Check refuses a path that cannot be run with so many references.
func (p Path) Check(references int) error {
	switch {
	case p.Lags < 1 || p.Lags > MaxLags || p.Delay < -MaxLags || p.Delay > MaxLags:
		return fmt.Errorf("the path has a delay of %d and %d lags; each may be up to %d, and it needs a lag", p.Delay, p.Lags, MaxLags)
	case p.Hop < leastHop || p.Hop > mostHop:
		return fmt.Errorf("the path has a hop of %d; it must be from %d to %d", p.Hop, leastHop, mostHop)
	case p.weights(references) > backend.MaxMatrixFeatures:
		return fmt.Errorf("%d references at %d lags make %d weights in each subband; the limit is %d",
			references, p.Lags, p.weights(references), backend.MaxMatrixFeatures)
	}
	return nil
}

// Latency is how many rows must follow a row before its output is known.
func (p Path) Latency() int { return p.segment() - 1 + p.microphoneDelay() }

func (p Path) segment() int { return hopsPerSegment * p.Hop }
func (p Path) bins() int    { return p.segment()/2 + 1 }

// One side or the other is held back, so that the filters begin where the path does.
func (p Path) referenceDelay() int  { return max(p.Delay, 0) }
func (p Path) microphoneDelay() int { return max(-p.Delay, 0) }

// depth is how many segments of each reference a filter reads. The last lag needs those that overlap it too.
func (p Path) depth() int { return (p.Lags+p.Hop-1)/p.Hop + hopsPerSegment/2 }

func (p Path) weights(references int) int { return 2 * references * p.depth() }
