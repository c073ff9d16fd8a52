// Package bands keeps a bound on a filter's error that holds a stated share of its samples.
//
// The bound is a multiple of the error's recent size, times a factor for the time of day. The size follows the series
// from row to row. The multiple tracks a quantile: its logarithm rises by ηP at each sample outside the band and falls
// by η(1−P) at each inside. So the share outside is about 1−P, whatever the errors' law.
//
// An incident has an aftermath: rows in which the series is steady and the prediction far out, since it has yet to
// follow, or is reading the incident again a season later. Those would keep the band wide for the next incident, so they
// teach nothing. Any that are outside are owed, and the multiple does not fall until they have been made up for.
package bands

import (
	"math"
	"slices"
)

const (
	// These are the weights of the newest error in the two running sizes, and the fast one's part in the size.
	fastRate = 1.0 / 4
	slowRate = 1.0 / 256
	fastPart = 0.3
	// An error counts as at most growth times the greater size, so that the band soon closes after an impulse.
	growth = 10
	// η is stepDeviations over the deviation of one sample's being outside, and at most greatestStep.
	stepDeviations = 0.02
	greatestStep   = 0.25
	// In an aftermath the error is over grossSizes times the slow size, and over grossMoves times the series' move since the prediction was made.
	grossSizes = 4
	grossMoves = 1.5
	// Once so many samples are owed, the series has changed. That allows for half a day of hours, and four more readings.
	mostOwed = 48
	// In a band's first youngRows, η is up to youngHaste times as large.
	youngRows  = 300
	youngHaste = 3
	// doubtFading is what is left of Band.Doubt after an error. Each of the first doubtRows errors may raise it.
	doubtFading = 0.8
	doubtRows   = 3
	// The multiple stays within these, so that it soon recovers from a stuck reading.
	leastMultiple    = 0.01
	greatestMultiple = 1e4
	// negligible is far below any float32. A size under it is 0, and never a denormal.
	negligible = 1e-100
	// unbounded is a half-width that holds any float32.
	unbounded = 2 * math.MaxFloat32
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
	// Doubt is added to the size while few errors are known.
	Doubt float64
	// Owed counts the samples outside that have yet to be made up for.
	Owed float64
	// Widths has the half-width for each of the next Horizon rows, and Past the sample that each is predicted from.
	// They are rings that start at next.
	Widths, Past []float64
	next         int
	day          day
}

// New returns a band that has seen no error. It expects one of the given size, or of any if that is not positive.
func (r *Rule) New(size float64) Band {
	b := Band{Multiple: Multiple(r.coverage), Widths: slices.Repeat([]float64{unbounded}, r.horizon), Past: make([]float64, r.horizon)}
	if size > 0 {
		b.Doubt, b.Widths = size, slices.Repeat([]float64{b.Multiple * size}, r.horizon)
	}
	return b
}

// Multiple lies between the quantiles of a normal and a Laplace distribution, in mean absolute values.
func Multiple(coverage float64) float64 { return 0.4 - 0.75*math.Log(1-coverage) }

// adopt carries over a band that was kept for another coverage.
func (r *Rule) adopt(b *Band) {
	for i := range b.Widths {
		b.Widths[i] *= Multiple(r.coverage) / b.Multiple
	}
	b.Multiple, b.Owed = Multiple(r.coverage), 0
}

// isSound reports whether a state from outside keeps every bound finite.
func (b *Band) isSound() bool {
	const greatest = 1e50
	sound := b.Multiple >= leastMultiple && b.Multiple <= greatestMultiple
	for _, v := range slices.Concat([]float64{b.Age, b.Fast, b.Slow, b.Doubt, b.Owed}, b.Widths, b.day.sizes) {
		sound = sound && v >= 0 && v <= greatest
	}
	return sound
}

// Step returns the bounds about a prediction, and then learns from the sample unless that is missing.
func (r *Rule) Step(b *Band, sample, prediction float32) (lower, upper float32) {
	y, width := float64(prediction), b.Widths[b.next]
	lower, upper = float32(max(y-width, -math.MaxFloat32)), float32(min(y+width, math.MaxFloat32))
	if sample-sample == 0 {
		r.learn(b, float64(sample), y, sample < lower || sample > upper)
	}
	b.day.pass()
	if b.Age > 0 {
		b.Widths[b.next] = b.Multiple * (b.size()*b.day.factor(r.horizon-1) + b.Doubt)
	}
	b.next++
	if b.next == len(b.Widths) {
		b.next = 0
	}
	return lower, upper
}

func (b *Band) size() float64 { return fastPart*b.Fast + (1-fastPart)*b.Slow }

func (r *Rule) learn(b *Band, sample, prediction float64, outside bool) {
	miss, move := math.Abs(sample-prediction), math.Abs(sample-b.Past[b.next])
	b.Past[b.next] = sample
	isAftermath := b.Slow > 0 && miss > grossSizes*(b.Slow*b.day.factor(0)+b.Doubt) && miss > grossMoves*move
	if !isAftermath || b.Owed >= mostOwed {
		r.track(b, outside)
		b.measure(miss)
	} else if outside {
		b.Owed++
	}
}

// track moves the multiple.
func (r *Rule) track(b *Band, outside bool) {
	if b.Age++; b.Slow == 0 {
		return
	}
	factor := r.narrow
	if outside {
		factor = r.widen
	} else if b.Owed > 0 {
		b.Owed = max(b.Owed-(1-r.coverage), 0)
		return
	}
	if b.Age < youngRows {
		factor = math.Pow(factor, min(math.Sqrt(youngRows/b.Age), youngHaste))
	}
	b.Multiple = min(max(b.Multiple*factor, leastMultiple), greatestMultiple)
}

// measure adds the size of an error to the running ones.
func (b *Band) measure(miss float64) {
	if follow(&b.Doubt, 1-doubtFading, 0); b.Age <= doubtRows {
		b.Doubt = max(b.Doubt, miss)
	}
	size := miss / b.day.factor(0)
	if b.Slow > 0 {
		b.day.add(miss/b.Slow, b.Age)
		size = min(size, growth*(max(b.Fast, b.Slow)+b.Doubt))
	}
	// A new filter's first errors are far larger than its later ones, so they fade faster than from a plain mean.
	const haste = 4
	follow(&b.Fast, max(fastRate, 1/b.Age), size)
	follow(&b.Slow, max(slowRate, min(haste/b.Age, 1)), size)
}

func follow(mean *float64, rate, v float64) {
	*mean += rate * (v - *mean)
	if *mean < negligible {
		*mean = 0
	}
}
