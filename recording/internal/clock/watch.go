package clock

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Order follows a series of times, to find the first that is earlier than the one before it.
type Order struct {
	last    Time
	started bool
	// reversed is set for each reading that has gone backwards, and impossible for each that some date has ruled out.
	reversed, impossible [2]bool
	first                string
	found                bool
}

// Add takes the next time and its text, and returns the step to it in the likelier reading. That is NaN for the first
// time, and for None.
func (o *Order) Add(t Time, text string) float64 {
	if t.isNone() {
		return math.NaN()
	}
	last, started := o.last, o.started
	o.last, o.started = t, true
	step := math.NaN()
	for i, v := range t.Readings {
		o.impossible[i] = o.impossible[i] || math.IsNaN(v)
		if !started || o.impossible[i] {
			continue
		}
		d := v - last.Readings[i]
		if t.Kind == TimeOfDay && d < -day/2 {
			d += day // past midnight
		}
		if d < 0 && !o.reversed[i] {
			o.reversed[i], o.first, o.found = true, strings.Clone(text), true
		}
		if !(math.Abs(step) <= math.Abs(d)) {
			step = d
		}
	}
	return step
}

// FirstReversal returns the time by which every reading had gone backwards.
func (o *Order) FirstReversal() (text string, found bool) {
	inOrder := func(i int) bool { return !o.reversed[i] && !o.impossible[i] }
	return o.first, o.found && !inOrder(0) && !inOrder(1)
}

// firstSteps is how many steps show the usual one.
const firstSteps = 100

// Watch is an Order that also finds the steps that are far from the usual one.
type Watch struct {
	Order
	early []step // until there are firstSteps
	// A step outside these is a pause, or a change of pace.
	shortest, longest float64
	pauses            int
	firstPause        string
	pausing           bool
}

type step struct {
	seconds float64
	to      string
}

// Add takes the next time.
func (w *Watch) Add(t Time, text string) {
	seconds := w.Order.Add(t, text)
	switch {
	case !(seconds > 0):
	case w.longest > 0:
		w.judge(step{seconds, text})
	default:
		w.early = append(w.early, step{seconds, strings.Clone(text)})
		if len(w.early) == firstSteps {
			w.settle()
		}
	}
}

// settle takes the median of the early steps for the usual one. Times that were rounded or that jitter get more slack.
func (w *Watch) settle() {
	sorted := slices.SortedFunc(slices.Values(w.early), func(a, b step) int { return cmp.Compare(a.seconds, b.seconds) })
	tenth := len(sorted) / 10
	low, usual, high := sorted[tenth].seconds, sorted[(len(sorted)-1)/2].seconds, sorted[len(sorted)-1-tenth].seconds
	w.shortest, w.longest = usual/1.5, usual*1.5
	if high > 1.25*low {
		w.shortest, w.longest = 0, usual*2.5
	}
	for _, s := range w.early {
		w.judge(s)
	}
	w.early = nil
}

// judge counts a run of odd steps once.
func (w *Watch) judge(s step) {
	odd := s.seconds < w.shortest || s.seconds > w.longest
	if odd && !w.pausing {
		w.pauses++
	}
	if odd && w.firstPause == "" {
		w.firstPause = strings.Clone(s.to)
	}
	w.pausing = odd
}

// Pauses returns the number of places where the times pause or change pace, and the time after the first.
func (w *Watch) Pauses() (count int, first string) {
	if len(w.early) > 0 {
		w.settle()
	}
	return w.pauses, w.firstPause
}
