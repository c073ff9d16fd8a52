// Package arbiter is the last stage of a step. It turns the predictions of a channel's filters into the job's
// output, and keeps them from doing harm. docs/algorithms.md gives the rules, and kernels/arbiter.cuh is its twin.
//
// It works in float64 and in the signal's own units. So it needs no calibration, and no square can overflow. The twin
// works in float32, and differs by rounding.
package arbiter

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// Negligible is far below the square of any float32.
const Negligible = 1e-100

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
	// ScoresAreClear says that To.Scores is all 0, so that a score of 0 need not be written.
	ScoresAreClear bool
}

// Results are arrays of Rows.Count × Width. Scores and Deviations may be nil.
type Results struct {
	Values, Scores, Deviations []float32
	Width                      int
}

// Stage is the arbiters of all a backend's outputs.
type Stage struct {
	Plans []Plan
	// States and Candidates have an element for each filter.
	States     []State
	Candidates []Candidate
}

// Run steps the outputs from … to−1. Calls on ranges that do not overlap may run at the same time.
// A filter whose value is NaN is idle in that row, and so is its arbiter.
func (s *Stage) Run(from, to int, r *Rows) {
	var t tile
	for first := from; first < to; first += tileOutputs {
		plans := s.Plans[first:min(first+tileOutputs, to)]
		for row := 0; row < r.Count; row += tileRows {
			t.load(plans, r, first, row)
			s.fallBackInQuads(plans, &t, r)
			for k := range plans {
				s.runColumn(&plans[k], &t, k, r)
			}
			t.store(r)
		}
	}
}

func (s *Stage) runColumn(plan *Plan, t *tile, k int, r *Rows) {
	state := &s.States[plan.First]
	switch {
	case plan.Kind == Pass, plan.Kind == Repairing && r.Ahead:
	case plan.Kind == FallingBack:
		state.Fallback.run(t, k, r)
	case plan.Kind == Repairing:
		state.Repair.run(t, k, float64(plan.Threshold), r)
	default:
		end := plan.First + plan.Count
		(&selection{Choice: &state.Choice, states: s.States[plan.First:end], candidates: s.Candidates[plan.First:end]}).run(plan, t, k, r)
	}
}

// Numbers counts the fields of a State.
const Numbers = int(unsafe.Sizeof(State{}) / 8)

// Values returns the fields in order.
func (s *State) Values() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(s)), Numbers)
}

// Pack writes the state as a device holds it, in Numbers words. Its Power is there the root, which has the signal's units.
func (s State) Pack(words []float32) {
	s.Choice.Power = math.Sqrt(s.Choice.Power)
	for i, v := range s.Values() {
		words[i] = scalar.Narrow(v)
	}
}

// Unpack is the reverse of Pack, and loses nothing.
func (s *State) Unpack(words []float32) {
	for i := range Numbers {
		s.Values()[i] = float64(words[i])
	}
	s.Choice.Power *= s.Choice.Power
}

// IsSound reports whether a state from outside keeps every output finite.
func (s *State) IsSound() bool {
	within := func(low, high float64, values ...float64) bool {
		return !slices.ContainsFunc(values, func(v float64) bool { return !(v >= low && v <= high) })
	}
	// A running mean of squares of float32 stays under this.
	const greatest = 1e80
	f, r, c := &s.Fallback, &s.Repair, &s.Choice
	return within(-greatest, greatest, s.Values()...) &&
		within(-math.MaxFloat32, math.MaxFloat32, f.Last, r.Last, r.Low, r.High) &&
		within(0, greatest, r.Age, c.Age, c.Size, c.Power, c.Nothing.Regret, s.Standing.Regret) &&
		within(0, 1+FadeEnd, s.Standing.Share, s.Standing.Due) && s.Standing.Barred == 0
}

func finite(v float64) bool { return v-v == 0 }

func clamp(v, low, high float64) float64 { return scalar.Lesser(scalar.Greater(v, low), high) }

// follow moves a running mean by a share of a difference. It never leaves a denormal, which would be slow.
func follow(mean *float64, share, difference float64) {
	*mean = followed(*mean, share, difference)
}

func followed(mean, share, difference float64) float64 {
	mean += float64(share * difference)
	if mean*mean < Negligible*Negligible {
		return 0
	}
	return mean
}
