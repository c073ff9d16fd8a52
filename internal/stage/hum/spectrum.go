package hum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Distances from a line, in units of the mains frequency. At 50 Hz, 0.01 is half a hertz.
const (
	coreWidth  = 0.012 // the mains wanders within this, so all that stands above the floor here is hum
	skirtWidth = 0.03  // a line's skirts are followed this far
	floorFrom  = 1.0 / 30
	floorTo    = 2.0 / 30
	// A folded line may lie on a rhythm of the signal itself, so it must stand above a floor that is much nearer.
	foldedNearness = 0.3
)

const (
	leastPeak = 2 // times the floor, for a line to be there at all
	// rippleBins span a lobe of the skirts of a hum whose phase jumps every few seconds.
	rippleBins = 3
	// Deviations of a bin's noise, by which it must exceed the floor.
	peakDeviations, binDeviations = 5, 1.5
)

// A spectrum is the mean periodogram of one harmonic's amplitude. Each segment counts in units of its own median,
// so that a loud stretch hides nothing.
type spectrum struct {
	power    []float64 // by bin, the negative ones last
	segments int
}

// add takes a segment of at most fft.Len() frames.
func (s *spectrum) add(fft *fourier.CmplxFFT, amplitudes []complex128) {
	tapered := make([]complex128, fft.Len())
	for i, a := range amplitudes {
		sine := math.Sin(math.Pi * (float64(i) + 0.5) / float64(len(amplitudes)))
		tapered[i] = scaled(a, sine*sine)
	}
	powers := make([]float64, len(tapered))
	for i, z := range fft.Coefficients(tapered, tapered) {
		powers[i] = power(z)
	}
	usual := robust.Median(slices.Clone(powers))
	if usual < leastEnergy {
		return
	}
	if s.power == nil {
		s.power = make([]float64, len(powers))
	}
	for i, p := range powers {
		s.power[i] += p / usual
	}
	s.segments++
}

func (s *spectrum) at(bin int) float64 { return s.power[wrap(bin, len(s.power))] }

// A band lists the bins of a spectrum that hold hum, each with the share of its amplitude that is to stay.
type band struct {
	bins []int
	kept []float64
}

// band finds the hum. One bin is the given fraction of the mains frequency.
func (s *spectrum) band(binWidth float64, folded bool) (b band) {
	if s.segments == 0 {
		return b
	}
	if folded {
		binWidth /= foldedNearness
	}
	bins := func(width float64) int { return min(int(width/binWidth), len(s.power)/2-1) }
	core, skirt := bins(coreWidth), bins(skirtWidth)
	floor := s.floor(bins(floorFrom), bins(floorTo))
	if s.greatest(-core, core) < floor*max(leastPeak, s.chance(peakDeviations)) {
		return b
	}
	significant := floor * s.chance(binDeviations)
	for _, side := range []int{-1, 1} {
		envelope := math.Inf(1)
		for distance := max(side, 0); distance <= skirt && envelope > significant; distance++ {
			total := s.at(side * distance)
			line := total
			// A skirt's envelope only falls. What rises above it is a tone beside the line.
			if total > envelope*s.chance(peakDeviations) {
				line = envelope
			}
			if line > significant {
				b.bins = append(b.bins, side*distance)
				b.kept = append(b.kept, math.Sqrt((total-line+floor)/total))
			}
			if distance >= core {
				envelope = min(envelope, s.greatest(side*distance, side*(distance-rippleBins)))
			}
		}
	}
	return b
}

// greatest returns the most power from one bin to another.
func (s *spectrum) greatest(bin, other int) (greatest float64) {
	for i := min(bin, other); i <= max(bin, other); i++ {
		greatest = max(greatest, s.at(i))
	}
	return greatest
}

// floor is the mean of the medians on the two sides of the line.
func (s *spectrum) floor(from, to int) float64 {
	var below, above []float64
	for distance := from; distance <= to; distance++ {
		below, above = append(below, s.at(-distance)), append(above, s.at(distance))
	}
	return (robust.Median(below) + robust.Median(above)) / 2 / s.chance(0)
}

// chance returns the power, in units of its mean, that a bin of noise exceeds as seldom as a Gaussian does so many
// deviations. It is Wilson and Hilferty's approximation. The segments overlap, so that two are worth about one.
func (s *spectrum) chance(deviations float64) float64 {
	variance := 1 / (9 * float64(s.segments+1) / 2)
	return math.Pow(1-variance+deviations*math.Sqrt(variance), 3)
}

// wrap returns i modulo n, from 0 to n−1.
func wrap(i, n int) int { return (i%n + n) % n }
