package summary

import "math"

const (
	impulseFactor = 5 // times the mean absolute error; 4 deviations of a Gaussian

	// Rows are summed in windows, between which the impulse limit is revised. They lengthen with
	// the spans, up to the point where closing one costs next to nothing a sample.
	firstWindow   = 32
	longestWindow = 256
	maxSpans      = 32
)

// sums are the running totals of a window. They are float64 because squares of float32 overflow.
type sums struct {
	before, beforeSquared, beforeAbs float64
	after, afterSquared              float64
}

func (s *sums) add(before, after float64) {
	s.before += before
	s.beforeSquared += before * before
	s.beforeAbs += math.Abs(before)
	s.after += after
	s.afterSquared += after * after
}

// set converts n samples, summed as distances from two origins.
func (t *tally) set(s *sums, n int, beforeOrigin, afterOrigin float32) {
	if n == 0 {
		*t = tally{}
		return
	}
	t.n = float64(n)
	about := func(origin float32, sum, squared float64) spread {
		mean := sum / t.n
		return spread{float64(origin) + mean, max(squared-sum*mean, 0)}
	}
	t.before = about(beforeOrigin, s.before, s.beforeSquared)
	t.after = about(afterOrigin, s.after, s.afterSquared)
}

// exceptions are what a channel's window holds besides its ordinary samples.
type exceptions struct {
	aside                     sums
	asideCount, impulses      int
	unscored                  int
	missing, filled, replaced int
}

func (e *exceptions) setAside(before, after float64) {
	e.aside.add(before, after)
	e.asideCount++
}

// nextLimit revises the impulse limit from the mean absolute baseline error of a window's ordinary
// samples. It is smoothed to span a signal's bursts, yet falls at once after a huge transient.
func nextLimit(limit, meanAbs float64) float64 {
	if meanAbs == 0 {
		return limit
	}
	wanted := impulseFactor * meanAbs
	return min(0.75*limit+0.25*wanted, 4*wanted)
}
