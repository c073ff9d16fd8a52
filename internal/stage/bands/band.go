// Package bands keeps a bound on a filter's error that holds a stated share of its samples.
//
// The bound is a multiple of the error's recent size. The size follows the series from row to row. The multiple
// tracks a quantile: its logarithm rises by ηP at each sample outside the band and falls by η(1−P) at each inside.
// So the share outside is 1−P, give or take the logarithm's net move over η times the rows, whatever the errors' law.
package bands

import "math"

const (
	// These are the weights of the newest error in the two running sizes, and the fast one's part in the size.
	fastRate = 1.0 / 4
	slowRate = 1.0 / 256
	fastPart = 0.3
	// An error counts as at most growth times the greater size, so that the band soon closes after an impulse.
	growth = 10
	// η is stepDeviations over the deviation of one sample's being outside, and at most greatestStep.
	stepDeviations = 0.02
	greatestStep   = 0.5
	// In a band's first youngRows, η is up to youngHaste times as large.
	youngRows  = 300
	youngHaste = 3
	// The multiple stays within these, so that it soon recovers from a stuck reading.
	leastMultiple    = 0.01
	greatestMultiple = 1e4
	// negligible is far below any float32. A size under it is 0, and never a denormal.
	negligible = 1e-100
)

// Rule is what the bands of one bank share.
type Rule struct {
	coverage float64
	horizon  int
	// widen and narrow are the multiple's factors once a band is no longer young.
	widen, narrow float64
}

// NewRule takes the share of samples that a band is to hold, between 0 and 1, and the filters' horizon.
func NewRule(coverage float64, horizon int) Rule {
	// The errors of a far forecast come in runs as long as its horizon, and the band learns of them as late.
	step := min(stepDeviations/math.Sqrt(coverage*(1-coverage)), greatestStep) / float64(horizon)
	return Rule{coverage, horizon, math.Exp(step * coverage), math.Exp(step * (coverage - 1))}
}

// Band is the state of one filter's band.
type Band struct {
	// Age counts the errors seen. Fast and Slow are their running sizes.
	Age, Fast, Slow, Multiple float64
	// Widths has the half-width for each of the next Horizon rows. It is a ring that starts at next.
	Widths []float64
	next   int
}

// New returns a band that has seen nothing, and has no width.
func (r *Rule) New() Band {
	return Band{Multiple: r.firstMultiple(), Widths: make([]float64, r.horizon)}
}

// firstMultiple lies between the quantiles of a normal and a Laplace distribution, in mean absolute values.
func (r *Rule) firstMultiple() float64 { return 0.4 - 0.75*math.Log(1-r.coverage) }

// Adopt carries over a band that was kept for another coverage.
func (r *Rule) Adopt(b *Band) {
	for i := range b.Widths {
		b.Widths[i] *= r.firstMultiple() / b.Multiple
	}
	b.Multiple = r.firstMultiple()
}

// Width returns the half-width for the row that is so many rows on, or the furthest that is known.
func (b *Band) Width(ahead int) float64 {
	return b.Widths[(b.next+min(ahead, len(b.Widths)-1))%len(b.Widths)]
}

// IsSound reports whether a state from outside keeps every bound finite.
func (b *Band) IsSound() bool {
	const greatest = 1e50
	sound := b.Multiple >= leastMultiple && b.Multiple <= greatestMultiple
	for _, v := range append([]float64{b.Age, b.Fast, b.Slow}, b.Widths...) {
		sound = sound && v >= 0 && v <= greatest
	}
	return sound
}

// Bounds returns the float32 values that lie a half-width to each side of a prediction.
func Bounds(prediction float32, width float64) (lower, upper float32) {
	y := float64(prediction)
	return float32(max(y-width, -math.MaxFloat32)), float32(min(y+width, math.MaxFloat32))
}

// Step returns the bounds about a prediction, and then learns from the sample unless that is missing.
func (r *Rule) Step(b *Band, sample, prediction float32) (lower, upper float32) {
	lower, upper = Bounds(prediction, b.Widths[b.next])
	if sample-sample == 0 {
		r.learn(b, math.Abs(float64(sample)-float64(prediction)), sample < lower || sample > upper)
	}
	b.Widths[b.next] = b.Multiple * (fastPart*b.Fast + (1-fastPart)*b.Slow)
	b.next++
	if b.next == len(b.Widths) {
		b.next = 0
	}
	return lower, upper
}

func (r *Rule) learn(b *Band, size float64, outside bool) {
	b.Age++
	if b.Slow > 0 {
		b.Multiple = min(max(b.Multiple*r.factor(b.Age, outside), leastMultiple), greatestMultiple)
		size = min(size, growth*max(b.Fast, b.Slow))
	}
	// A new filter's first errors are far larger than its later ones, so they fade faster than from a plain mean.
	const haste = 4
	follow(&b.Fast, max(fastRate, 1/b.Age), size)
	follow(&b.Slow, max(slowRate, min(haste/b.Age, 1)), size)
}

func (r *Rule) factor(age float64, outside bool) float64 {
	factor := r.narrow
	if outside {
		factor = r.widen
	}
	if age < youngRows {
		return math.Pow(factor, min(math.Sqrt(youngRows/age), youngHaste))
	}
	return factor
}

func follow(mean *float64, rate, v float64) {
	*mean += rate * (v - *mean)
	if *mean < negligible {
		*mean = 0
	}
}
