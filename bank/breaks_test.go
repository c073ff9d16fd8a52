package bank_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// acrossABreak runs a job on some channels that have a break before a row.
func acrossABreak(t *testing.T, c bank.Config, row int, channels ...[]float64) []float64 {
	t.Helper()
	in := synth.Interleave(channels...)
	c.Channels, c.Runtime = len(channels), onCPU
	blocks := []bank.Block{{In: in[:row*c.Channels]}, {In: in[row*c.Channels:], AfterBreak: true}}
	return synth.Channel(stepEach(t, calibrated(t, c, in), blocks), 1, 0)
}

func TestAModelCarriesOnAtTheLevelAfterABreak(t *testing.T) {
	const rows, join = 3300, 3000
	steady := live(rows, 1)
	raised := changed(steady, join, func(v float64) float64 { return v + 500 })
	soon := func(out, truth []float64) float64 { return baseline.ErrorDB(out[join+10:], truth[join+10:]) }

	out := acrossABreak(t, bank.Config{}, join, raised)
	assert.InDeltaSlice(t, raised[join:][:10], out[join:][:10], 3)
	assert.Less(t, soon(out, raised), soon(alone(t, bank.Config{}, raised), raised)-3)

	damaged := slices.Clone(raised)
	damaged[join+100] -= 40
	out = acrossABreak(t, bank.Config{Job: bank.Clean}, join, damaged)
	assert.Equal(t, 1, countChanged(out[join:], damaged[join:]))
	assert.InDelta(t, raised[join+100], out[join+100], 1)
}

func TestNoEchoReachesAcrossABreak(t *testing.T) {
	const rows, join = 3020, 3000
	reference := white(rows, 1, 1)
	clear(reference[join:])
	echo := convolved(reference, 0, 0, 0, 1)
	clear(echo[join:])
	c := bank.Config{Job: bank.Cancel, Filters: []bank.Filter{{Target: 0, Inputs: []int{1}}}}
	out := acrossABreak(t, c, join, sum(echo, white(rows, 0.01, 2)), reference)
	assert.InDeltaSlice(t, make([]float64, rows-join), out[join:], 0.1)
}

func TestCancelKeepsTheLevelsOnBothSidesOfABreak(t *testing.T) {
	const rows, join = 3600, 2600
	raised := func(signal []float64, by float64) []float64 {
		return changed(signal, join, func(v float64) float64 { return v + by })
	}
	own, reference := raised(white(rows, 0.1, 1), 300), white(rows, 1, 2)
	in := synth.Interleave(sum(own, reference), raised(reference, 200))
	blocks := func() []bank.Block { return []bank.Block{{In: in[:2*join]}, {In: in[2*join:], AfterBreak: true}} }
	for _, s := range []bank.Settings{{}, {Gamma: 1}} {
		live := stepEach(t, calibrated(t, cancelling(s), in), blocks())
		whole := offlineOver(t, calibrated(t, cancelling(s), in), blocks())
		for _, out := range [][]float64{synth.Channel(live, 1, 0), synth.Channel(whole, 1, 0)} {
			// A level after a break is known only from its first row.
			assert.InDeltaSlice(t, own[500:], out[500:], 3, "%+v", s)
		}
	}
}

func TestAFreeRunLearnsNothingFromAJumpAtABreak(t *testing.T) {
	const rows, join, trained = 5000, 2000, 4000
	force, position := movingMass(rows)
	for row := join; row < rows; row++ {
		position[row] -= 150
	}
	in := synth.Interleave(force[:trained], position[:trained])
	blocks := func() []bank.Block { return []bank.Block{{In: in[:2*join]}, {In: in[2*join:], AfterBreak: true}} }
	config := system(bank.Settings{Feedback: 3, Lags: 3})
	live, whole := calibrated(t, config, in), calibrated(t, config, in)
	stepEach(t, live, blocks())
	offlineOver(t, whole, blocks())
	for _, b := range []*bank.Bank{live, whole} {
		missed := errorDB(runFree(t, b, force[trained:]), 0, position[trained:], 0)
		assert.Less(t, missed, 10*math.Log10(stat.Variance(position[trained:], nil))-20)
	}
}
