// Package bands keeps a bound on a filter's error that holds a stated share of its samples.
//
// The bound is a multiple of the error's recent size, times a factor for the time of day. The size follows the series
// from row to row. The multiple tracks a quantile: its logarithm rises by ηP at each sample outside the band and falls
// by η(1−P) at each inside. So the share outside is about 1−P, whatever the errors' law. An incident counts as one
// sample, however long it lasts and however often a filter's lags repeat it. So the band stays narrow for the next.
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
	// In the fast size an error counts as at most fastGrowth times the greater size, and in the slow one as slowGrowth
	// times that. So the band soon closes after an incident.
	fastGrowth = 10
	slowGrowth = 5
	// η is stepDeviations over the deviation of one sample's being outside, and at most greatestStep.
	stepDeviations = 0.02
	greatestStep   = 0.25
	// An error of over incidentWidths half-widths starts an incident, which lasts for incidentShare of the rows from
	// one sample outside to the next. Until then, no other sample outside is learned from.
	incidentWidths = 2
	incidentShare  = 0.125
	// Incidents start at least so many of their lengths apart. Any that are more common are the series' nature.
	incidentSpacing = 4
	// But once over lastingShare of the recent samples are outside, the series has changed. The newest weighs recentRate.
	lastingShare = 0.75
	recentRate   = 1.0 / 16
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
	// Doubt is added to the size while few errors are known. Incident counts the rows until another may start.
	Doubt, Incident float64
	// Outside is the recent share of samples outside the band.
	Outside float64
	// Widths has the half-width for each of the next Horizon rows. It is a ring that starts at next.
	Widths []float64
	next   int
	day    day
}

// New returns a band that has seen no error. It expects one of the given size, or of any if that is not positive.
func (r *Rule) New(size float64) Band {
	b := Band{Multiple: Multiple(r.coverage), Widths: slices.Repeat([]float64{unbounded}, r.horizon)}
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
	b.Multiple, b.Incident = Multiple(r.coverage), 0
}

// isSound reports whether a state from outside keeps every bound finite.
func (b *Band) isSound() bool {
	const greatest = 1e50
	sound := b.Multiple >= leastMultiple && b.Multiple <= greatestMultiple
	for _, v := range slices.Concat([]float64{b.Age, b.Fast, b.Slow, b.Doubt, b.Incident, b.Outside}, b.Widths, b.day.sizes) {
		sound = sound && v >= 0 && v <= greatest
	}
	return sound
}

// Step returns the bounds about a prediction, and then learns from the sample unless that is missing.
func (r *Rule) Step(b *Band, sample, prediction float32) (lower, upper float32) {
	y, width := float64(prediction), b.Widths[b.next]
	lower, upper = float32(max(y-width, -math.MaxFloat32)), float32(min(y+width, math.MaxFloat32))
	if sample-sample == 0 {
		miss := math.Abs(float64(sample) - y)
		if outside := sample < lower || sample > upper; !r.overlooks(b, outside, miss > incidentWidths*width) {
			r.track(b, outside)
			b.measure(miss)
		}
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

// overlooks reports whether a sample belongs to an incident that has been counted.
func (r *Rule) overlooks(b *Band, outside, farOutside bool) bool {
	follow(&b.Outside, recentRate, 0)
	b.Incident = max(b.Incident-1, 0)
	if !outside || b.Slow == 0 {
		return false
	}
	b.Outside += recentRate
	length := incidentShare / (1 - r.coverage)
	if b.Incident == 0 && farOutside {
		b.Incident = incidentSpacing * length
		return false
	}
	return b.Incident > (incidentSpacing-1)*length && b.Outside < lastingShare
}

// track moves the multiple.
func (r *Rule) track(b *Band, outside bool) {
	if b.Age++; b.Slow == 0 {
		return
	}
	factor := r.narrow
	if outside {
		factor = r.widen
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
	fast := miss / b.day.factor(0)
	slow := fast
	if b.Slow > 0 {
		b.day.add(miss/b.Slow, b.Age)
		fast, slow = min(fast, fastGrowth*max(b.Fast, b.Slow)), min(slow, slowGrowth*(b.Slow+b.Doubt))
	}
	// A new filter's first errors are far larger than its later ones, so they fade faster than from a plain mean.
	const haste = 4
	follow(&b.Fast, max(fastRate, 1/b.Age), fast)
	follow(&b.Slow, max(slowRate, min(haste/b.Age, 1)), slow)
}

func follow(mean *float64, rate, v float64) {
	*mean += rate * (v - *mean)
	if *mean < negligible {
		*mean = 0
	}
}
