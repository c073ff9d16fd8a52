package hum

import (
	"math"
	"math/cmplx"
	"slices"
)

const (
	fewestCycles    = 3  // in a frame
	fewestFrameRows = 12 // so that a frame says something of its own noise
	// forecastCycles is how often the trackers renew their forecasts, which are judged at 1 to 2 times this age.
	// A tone 2% from the mains has by then turned so far that to follow it is worse than to ignore it.
	forecastCycles = 10
	// closestLines is how near a folded harmonic may lie to another line, in units of the mains frequency.
	closestLines = 0.05
)

// foldedOrders are the harmonics that are sought beyond half the rate. The others are seldom there, and each line
// that is sought puts a tone of the signal's own at risk.
var foldedOrders = [...]int{2, 3, 5, 7}

// design holds what follows from the mains frequency alone.
type design struct {
	frequency      float64 // nominal, in radians a sample
	cycleRows      int     // rounded up
	frameRows      int     // N
	forecastFrames int
	orders         []int        // of the harmonics, the fundamental's being 1
	unfolded       int          // how many of them lie below half the rate
	pole           float64      // of each high-pass section
	response       []complex128 // of both sections, at each harmonic
}

// newDesign takes the frequency in cycles a sample.
func newDesign(frequency float64) design {
	d := design{frequency: 2 * math.Pi * frequency, cycleRows: int(math.Ceil(1 / frequency)), frameRows: frameRows(frequency)}
	d.forecastFrames = max(1, int(math.Round(forecastCycles/(frequency*float64(d.frameRows)))))
	d.orders, d.unfolded = orders(frequency)
	d.pole = math.Exp(-d.frequency)
	for _, order := range d.orders {
		delay := cmplx.Rect(1, -float64(order)*d.frequency)
		section := (1 - delay) / (1 - complex(d.pole, 0)*delay)
		d.response = append(d.response, section*section)
	}
	return d
}

// orders lists the harmonics below half the rate, and then those that fold to a frequency of their own.
func orders(frequency float64) (all []int, unfolded int) {
	lines := []float64{0, 0.5}
	// The bound is a little under a half, lest rounding admit a harmonic at half the rate itself.
	for k := 1; k == 1 || k <= MaxHarmonics && float64(k)*frequency < 0.5-1e-9; k++ {
		all, lines = append(all, k), append(lines, float64(k)*frequency)
	}
	unfolded = len(all)
	for _, k := range foldedOrders {
		folded := math.Abs(math.Remainder(float64(k)*frequency, 1))
		isNear := func(line float64) bool { return math.Abs(line-folded) < closestLines*frequency }
		if k > unfolded && !slices.ContainsFunc(lines, isNear) {
			all, lines = append(all, k), append(lines, folded)
		}
	}
	return all, unfolded
}

// frameRows returns a length that is close to whole cycles, over which the harmonics are orthogonal.
func frameRows(frequency float64) int {
	cycles := max(fewestCycles, math.Ceil(fewestFrameRows*frequency))
	for math.Abs(math.Round(cycles/frequency)*frequency-cycles) > 0.1 {
		cycles++
	}
	return int(math.Round(cycles / frequency))
}
