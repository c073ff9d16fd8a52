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

// tally converts n samples, summed as distances from two origins.
func (s sums) tally(n int, beforeOrigin, afterOrigin float32) tally {
	if n == 0 {
		return tally{}
	}
	about := func(origin float32, sum, squared float64) spread {
		mean := sum / float64(n)
		return spread{float64(origin) + mean, max(squared-sum*mean, 0)}
	}
	return tally{float64(n), about(beforeOrigin, s.before, s.beforeSquared), about(afterOrigin, s.after, s.afterSquared)}
}

// ordinary is all that an ordinary sample touches, kept apart so that thousands fit in the cache.
type ordinary struct {
	limit float64 // a baseline error beyond it may be an impulse
	sums
}

// exceptions are the rest of a channel's window.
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

// addOrdinary scores one row from channel c on, with errors in − base and out − aim. It stops at
// the first sample that is missing or beyond the limit, and returns its channel.
func addOrdinary(windows []ordinary, in, base, out, aim []float32, c int) int {
	in, base, out, aim = in[:len(windows)], base[:len(windows)], out[:len(windows)], aim[:len(windows)]
	for ; uint(c) < uint(len(windows)); c++ {
		w := &windows[c]
		// A float32 difference is exact where it matters, between close values. One that overflows
		// is left to the caller.
		before, after := float64(in[c]-base[c]), float64(out[c]-aim[c])
		// 0·after is NaN unless after is finite, so one comparison makes all three checks.
		if !(math.Abs(before)+0*after < w.limit) {
			break
		}
		w.add(before, after)
	}
	return c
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
