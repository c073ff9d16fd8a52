package bank_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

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
