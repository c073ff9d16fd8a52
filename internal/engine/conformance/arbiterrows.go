package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// compareArbiters checks each row from the state that the backend had before it, since one rounding may tip a decision
// and so change all later rows. The trial's own blocks must then give the same bits.
func compareArbiters(factory backend.Factory, t trial) (got outcome, err error) {
	if t.mode == backend.Ahead {
		// No state moves, so each block starts afresh.
		t.blocks = []int{1}
	}
	var history [][]arbiter.State
	byRows, bare := t, t
	byRows.blocks = []int{1}
	byRows.watch = func(states []backend.State) { history = append(history, arbitersOf(states)) }
	byRows.watch(t.start)
	bare.spec.Outputs = nil
	got, errInBlocks := t.run(factory)
	stepped, errByRows := byRows.run(factory)
	filters, errBare := bare.run(factory)
	if err := errors.Join(errInBlocks, errByRows, errBare); err != nil {
		return got, err
	}

	for i, o := range t.spec.Outputs {
		stage := t.spec.Arbiters(t.spec.Outputs[i:i+1], t.spec.Filters[o.First].Target)
		for row := range t.rows() {
			from, to := row*len(t.spec.Filters)+o.First, row*t.spec.Width()+i
			r := arbiterRow{
				Stage: stage, mode: t.mode, sample: t.in[row*t.spec.Channels+t.spec.Filters[o.First].Target],
				values: filters.out[from:][:o.Count], score: filters.scores[from], deviation: filters.deviations[from],
			}
			r.States = history[row][o.First:][:o.Count]
			if err := r.compare(numbersOf(history[row+1][o.First:][:o.Count], stepped.out[to], stepped.scores[to], stepped.deviations[to])); err != nil {
				return got, fmt.Errorf("output %d, row %d: %w", i, row, err)
			}
		}
	}
	if !sameBits(got.out, stepped.out) || !sameBits(got.scores, stepped.scores) || !slices.Equal(arbitersOf(got.states), history[t.rows()]) {
		return got, errors.New("blocks of one row give other bits")
	}
	return got, nil
}

func arbitersOf(states []backend.State) []arbiter.State {
	arbiters := make([]arbiter.State, len(states))
	for i := range states {
		arbiters[i] = states[i].Arbiter
	}
	return arbiters
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

// numbersOf lists some results, and then the fields of each state. A result that is NaN becomes one that cannot be.
func numbersOf(states []arbiter.State, results ...float32) []float64 {
	numbers := make([]float64, 0, len(results)+len(states)*arbiter.Numbers)
	for _, v := range results {
		if v != v {
			v = -unwritten
		}
		numbers = append(numbers, float64(v))
	}
	for k := range states {
		numbers = append(numbers, states[k].Values()...)
	}
	return numbers
}

// arbiterRow is all that one output's arbiter starts a row from. The score and the deviation are its first filter's.
type arbiterRow struct {
	arbiter.Stage
	mode                     backend.Mode
	sample, score, deviation float32
	values                   []float32
}

// run returns the output, its score and its deviation, and the states after the row.
func (r arbiterRow) run() []float64 {
	r.States = slices.Clone(r.States)
	to := arbiter.Results{Values: []float32{r.values[0]}, Scores: []float32{r.score}, Deviations: []float32{r.deviation}, Width: 1}
	from := arbiter.Results{Values: r.values, Scores: to.Scores, Deviations: to.Deviations, Width: len(r.values)}
	r.Run(0, 1, &arbiter.Rows{
		Count: 1, In: []float32{r.sample}, Channels: 1, From: from, To: to, Learning: r.mode == backend.Learning, Ahead: r.mode == backend.Ahead,
	})
	return numbersOf(r.States, to.Values[0], to.Scores[0], to.Deviations[0])
}

// compare allows each number some roundings of itself, and what as many of the row's terms are measured to do to it.
func (r arbiterRow) compare(got []float64) error {
	// A decision that is within a rounding goes the other way in about half of the shaken rows.
	const mostShakes = 32
	want := r.run()
	moved, rng := make([]float64, len(want)), rand.New(rand.NewPCG(3, 3))
	tolerance := func(j int) float64 { return max(roundings*eps*math.Abs(want[j]), moved[j]) }
	for j, shaken := 0, 0; j < len(want); {
		switch {
		case math.Abs(got[j]-want[j]) <= tolerance(j):
			j++
		case shaken == mostShakes:
			return fmt.Errorf("number %d of its results and states is %.9g, want %.9g within %.2g", j, got[j], want[j], tolerance(j))
		default:
			for k, v := range r.shaken(rng).run() {
				moved[k] = max(moved[k], math.Abs(v-want[k]))
			}
			shaken++
		}
	}
	return nil
}

// shaken moves the terms of a row by some roundings. It leaves the counts, and the samples that Repairing tests for equality.
func (r arbiterRow) shaken(rng *rand.Rand) arbiterRow {
	noise := func() float64 { return roundings * eps * (2*rng.Float64() - 1) }
	nudge := func(v float64) float64 { return v * (1 + noise()) }
	r.States, r.values = slices.Clone(r.States), slices.Clone(r.values)
	for k := range r.States {
		s, exact := &r.States[k], r.States[k]
		for j, v := range s.Values() {
			s.Values()[j] = nudge(v)
		}
		s.Fallback.Known, s.Choice.Age, s.Standing.Barred = exact.Fallback.Known, exact.Choice.Age, exact.Standing.Barred
		s.Repair.Known, s.Repair.Age, s.Repair.Run = exact.Repair.Known, exact.Repair.Age, exact.Repair.Run
		s.Repair.Last, s.Repair.Previous = exact.Repair.Last, exact.Repair.Previous
		s.Repair.Low, s.Repair.High = exact.Repair.Low, exact.Repair.High
		// These grow by a difference of two bounded losses, which are rounded even where they cancel.
		const squaredError = arbiter.ApartSizes * arbiter.ApartSizes
		s.Fallback.Close += noise() * squaredError * arbiter.CloseRate
		s.Fallback.Apart += noise() * squaredError * arbiter.ApartRate
		s.Standing.Regret += noise() * arbiter.GreatestLoss
		s.Choice.Nothing.Regret += noise() * arbiter.GreatestLoss
		r.values[k] = float32(nudge(float64(r.values[k])))
	}
	if r.Plans[0].Kind != arbiter.Repairing {
		r.sample = float32(nudge(float64(r.sample)))
	}
	return r
}
