package bank_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
)

// sharing is a bank whose first channels are the references of all the others.
func sharing(references, targets int, s bank.Settings) bank.Config {
	c := bank.Config{Channels: references + targets, Job: bank.Cancel, Settings: s, Runtime: onCPU}
	inputs := make([]int, references)
	for k := range inputs {
		inputs[k] = k
	}
	for i := range targets {
		c.Filters = append(c.Filters, bank.Filter{Target: references + i, Inputs: inputs})
	}
	return c
}

func TestCancelKeepsItsBoundOnHostileSignals(t *testing.T) {
	const rows, references, targets = 2000, 2, 4
	for seed := range uint64(8) {
		given := []bank.Settings{{}, {}, {Forget: 0.9}, {Algorithm: bank.RFFKLMS, Rate: 2, Lags: 1, Features: 8}}[seed%4]
		c, in := sharing(references, targets, given), synth.HostileLeaks(rows, references, targets, seed)
		for name, out := range map[string][]float32{
			"live": step(t, calibrated(t, c, in), in), "uncalibrated": step(t, open(t, c, nil), in), "offline": offline(t, calibrated(t, c, in), in, 700),
		} {
			rehearsed := map[string]int{"live": 1000, "offline": rows}[name]
			for i := range targets {
				err := conformance.CheckBoundFrom(rehearsed, synth.Channel(in, c.Channels, references+i), synth.Channel(out, targets, i))
				require.NoError(t, err, "%s, target %d of seed %d", name, i, seed)
			}
		}
	}
}

func TestAFaultyReferenceIsNotBelievedAndThenUsedAgainAtOnce(t *testing.T) {
	const rows, from, to = 7000, 5000, 5300
	own, sound := smooth(0.95, 1)[:rows], smooth(0.95, 2)[:rows]
	mixed := floats.AddScaledTo(make([]float64, rows), own, 2, sound)
	for name, fault := range map[string]func(t int) float64{
		"rail":  func(int) float64 { return 30 },
		"stuck": func(int) float64 { return sound[from] },
		"gap":   func(int) float64 { return math.NaN() },
		"pop":   func(t int) float64 { return sound[t] + 30*math.Exp(float64(from-t)/40) },
	} {
		reference := slices.Clone(sound)
		for t := from; t < to; t++ {
			reference[t] = fault(t)
		}
		out, _ := cancel(t, bank.Settings{}, mixed, reference)
		// What is taken stands still meanwhile, so the error is at most how far the leak moves. The fault's own leak would be 60.
		moves := 2 * (floats.Max(sound[from-1:to]) - floats.Min(sound[from-1:to]))
		assert.Less(t, floats.Distance(out[from:to], own[from:to], math.Inf(1)), moves, name)
		assert.Less(t, leftDB(out[from:to], own[from:to]), leftDB(mixed[from:to], own[from:to])+1, name)
		assert.Less(t, leftDB(out[to+100:to+600], own[to+100:to+600]), -25.0, name)
	}
}

func TestAReferenceThatMovesForGoodIsUsedAgain(t *testing.T) {
	const rows = 8000
	own, sound := smooth(0.95, 1)[:rows], smooth(0.95, 2)[:rows]
	mixed := floats.AddScaledTo(make([]float64, rows), own, 2, sound)
	// Only the larger step brings new units.
	for _, step := range []float64{3, 30} {
		out, _ := cancel(t, bank.Settings{}, mixed, changed(sound, 2100, func(v float64) float64 { return v + step }))
		assert.Less(t, leftDB(out[7000:], own[7000:]), -20.0, step)
	}
}

func TestCancelHasNoSlowStart(t *testing.T) {
	const rows = 2500
	own, heart := white(rows, 0.1, 1), heartbeat()[:rows]
	mixed := sum(own, convolved(heart, 0, 1, 0.5))
	rehearsed, _ := cancel(t, bank.Settings{}, mixed, heart)
	assert.Less(t, leftDB(rehearsed[10:300], own[10:300]), -30.0)
	// With no rows to rehearse on, it takes two heartbeats.
	cold := synth.Channel(step(t, open(t, cancelling(bank.Settings{}), nil), synth.Interleave(mixed, heart)), 1, 0)
	assert.Less(t, leftDB(cold[300:800], own[300:800]), -20.0)
}

func TestALongerReachKeepsTheNonlinearity(t *testing.T) {
	const rows = 8000
	own, reference := white(rows, 0.01, 1), white(rows, 1, 2)
	mixed := sum(own, changed(reference, 0, math.Tanh))
	usual, _ := cancel(t, bank.Settings{}, mixed, reference)
	longer, _ := cancel(t, bank.Settings{Lags: 9}, mixed, reference)
	assert.Less(t, lateDB(longer, own), min(lateDB(usual, own)+1, -40))
}

// Only one target's record holds what they share, and a part may lack that one.
func TestTargetsThatShareCanBeSplitAndMerged(t *testing.T) {
	const rows, cut, targets = 1500, 1111, 3
	c, in := sharing(1, targets, bank.Settings{}), synth.HostileLeaks(rows, 1, targets, 1)
	c.Names = []string{"reference", "a", "b", "c"}
	whole := calibrated(t, c, in)
	step(t, whole, in[:cut*c.Channels])
	saved, rest := save(t, whole), in[cut*c.Channels:]
	want := step(t, whole, rest)

	last := load(t, saved, bank.LoadOptions{Runtime: onCPU, Channels: []int{3, 0}})
	others := load(t, saved, bank.LoadOptions{Runtime: onCPU, Channels: []int{0, 1, 2}})
	var merged bytes.Buffer
	require.NoError(t, bank.Merge(&merged, bytes.NewReader(save(t, others)), bytes.NewReader(save(t, last))))
	requireIdentical(t, want, step(t, load(t, merged.Bytes(), bank.LoadOptions{Runtime: onCPU}), rest))
	requireIdentical(t, columns(want, targets, 2), step(t, last, columns(rest, c.Channels, 3, 0)))

	alone := columns(in, c.Channels, 0, 2)
	requireIdentical(t, columns(want, targets, 1), step(t, calibrated(t, sharing(1, 1, bank.Settings{}), alone), alone)[cut:])
}

func TestAReferencesNewLevelAfterABreakIsNoLeak(t *testing.T) {
	const rows, join = 4000, 2500
	own, reference := white(rows, 0.1, 1), white(rows, 1, 2)
	for _, jump := range []struct {
		ofReference, ofTarget float64
		// A jump that the first row does not give away takes some rows to show.
		rows int
	}{{-200, 70, 10}, {5, 0, 10}, {0, 70, 10}, {-1.5, 0, 1000}} {
		mixed := changed(sum(own, reference), join, func(v float64) float64 { return v + jump.ofTarget })
		out := acrossABreak(t, cancelling(bank.Settings{}), join, mixed, changed(reference, join, func(v float64) float64 { return v + jump.ofReference }))
		assert.InDelta(t, jump.ofTarget, stat.Mean(out[join+jump.rows:][:100], nil), 0.5+jump.ofTarget/20, "%+v", jump)
		assert.Less(t, leftDB(out[join+jump.rows:], own[join+jump.rows:]), -35.0, "%+v", jump)
	}
}

func TestATargetThatStartsLateIsNotHeldBackByTheRowsBefore(t *testing.T) {
	const rows, start = 5000, 3000
	own, reference := white(rows, 0.1, 1), white(rows, 1, 2)
	late := slices.Concat(slices.Repeat([]float64{math.NaN()}, start), sum(own, reference)[start:])
	out, _ := cancel(t, bank.Settings{Forget: 0.99999}, late, reference)
	assert.Less(t, leftDB(out[start+500:], own[start+500:]), -25.0)
}

// The first rows, which give the units, lie far from the reference's usual level.
func TestAPathThatTurnsOverUnderAWanderingReferencePutsNoStepIntoTheOutput(t *testing.T) {
	const turn = leakRows / 3
	eeg, heart := brain(1), heartbeat()
	reference := generate(leakRows, func(t int) float64 { return heart[t] - 2*math.Cos(float64(t)/650) })
	out, _ := cancel(t, bank.Settings{}, sum(eeg, changed(reference, turn, func(v float64) float64 { return -v })), reference)
	assert.Less(t, lateDB(out, eeg), -15.0)
	assert.InDelta(t, stat.Mean(out[:turn], nil), stat.Mean(out[2*turn:], nil), 0.7)
}
