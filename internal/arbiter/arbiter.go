// Package arbiter is the last stage of a step. It turns the predictions of a channel's filters into the job's
// output, and keeps them from doing harm. docs/algorithms.md gives the rules, and kernels/arbiter.cuh is its twin.
//
// It works in float64 and in the signal's own units. So it needs no calibration, and no square can overflow.
package arbiter

import (
	"math"
	"slices"
	"unsafe"
)

// Rows are some rows of a block, before and after the arbiters.
type Rows struct {
	Count int
	// In is Count × Channels.
	In       []float32
	Channels int
	// From is what the filters wrote, and To is the output. With one filter for each output they may be the same.
	From, To Results
	// Learning is false if the models stand still. Ahead says that the targets are to be ignored, and no state moved.
	Learning, Ahead bool
}

// Results are arrays of Rows.Count × Width. Scores and Deviations may be nil.
type Results struct {
	Values, Scores, Deviations []float32
	Width                      int
}

// Stage is the arbiters of all a backend's outputs.
type Stage struct {
	Seats []Seat
	// States and Entrants have an element for each filter.
	States   []State
	Entrants []Entrant
}

// Run steps the outputs from … to−1. Calls on ranges that do not overlap may run at the same time.
// A filter whose value is NaN is idle in that row, and so is its arbiter.
func (s *Stage) Run(from, to int, r *Rows) {
	seats := s.Seats[from:to]
	for row := range r.Count {
		in, values := r.In[row*r.Channels:], r.From.Values[row*r.From.Width:]
		out := r.To.Values[row*r.To.Width+from:][:len(seats)]
		if r.From.Width != r.To.Width {
			copyFirst(r.To.Scores, r.From.Scores, row, from, seats, r)
			copyFirst(r.To.Deviations, r.From.Deviations, row, from, seats, r)
		}
		for k := range seats {
			seat := &seats[k]
			first, state := values[seat.First], &s.States[seat.First]
			if first != first || seat.Kind == Pass || seat.Kind == Repairing && r.Ahead {
				out[k] = first
				continue
			}
			sample := float64(in[seat.Target])
			switch seat.Kind {
			case FallingBack:
				out[k] = float32(state.Fallback.step(sample, float64(first), r))
			case Repairing:
				value, score := state.Repair.Step(sample, float64(first), float64(seat.Threshold))
				out[k] = float32(value)
				if r.To.Scores != nil {
					r.To.Scores[row*r.To.Width+from+k] = float32(score)
				}
			default:
				end := seat.First + seat.Count
				c := contest{&state.Choice, s.States[seat.First:end], s.Entrants[seat.First:end], values[seat.First:end]}
				out[k] = toFloat32(c.step(seat.Kind, sample, r))
			}
		}
	}
}

// copyFirst gives each output the value of its first filter, in one row.
func copyFirst(to, from []float32, row, firstOutput int, seats []Seat, r *Rows) {
	if to == nil {
		return
	}
	for k := range seats {
		to[row*r.To.Width+firstOutput+k] = from[row*r.From.Width+int(seats[k].First)]
	}
}

// Values returns the fields of a state, or of a part of one, in order.
func Values[T State | Fallback | Repair | Choice | Standing](part *T) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(part)), unsafe.Sizeof(*part)/8)
}

// IsSound reports whether a state from outside keeps every output finite.
func (s *State) IsSound() bool {
	within := func(low, high float64, values ...float64) bool {
		return !slices.ContainsFunc(values, func(v float64) bool { return !(v >= low && v <= high) })
	}
	// A running mean of squares of float32 stays under this.
	const greatest = 1e80
	f, r, c := &s.Fallback, &s.Repair, &s.Choice
	return within(-greatest, greatest, Values(s)...) &&
		within(-math.MaxFloat32, math.MaxFloat32, f.Last, r.Last, r.Low, r.High) &&
		within(0, greatest, r.Age, c.Age, c.Size, c.Nothing.Regret, s.Standing.Regret) &&
		within(0, 1+FadeEnd, s.Standing.Share) && s.Standing.Barred == 0
}

func finite(v float64) bool { return v-v == 0 }

// The built-in min and max take several times as long as these, in order to pass on a NaN.

func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func clamp(v, low, high float64) float64 { return lesser(greater(v, low), high) }

// toFloat32 keeps a finite value finite, and a NaN a NaN.
func toFloat32(v float64) float32 {
	if math.Abs(v) > math.MaxFloat32 {
		v = math.Copysign(math.MaxFloat32, v)
	}
	return float32(v)
}

// follow moves a running mean by a share of a difference. It never leaves a denormal, which would be slow.
func follow(mean *float64, share, difference float64) {
	*mean += float64(share * difference)
	if math.Abs(*mean) < Negligible {
		*mean = 0
	}
}
