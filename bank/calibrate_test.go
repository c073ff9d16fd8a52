package bank_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

func TestAChannelRecoversFromAChangeOfUnits(t *testing.T) {
	const rows, settling, scored = 12_000, 3000, 1000
	for kind, signal := range map[string][]float64{
		"live": live(rows, 1), "eeg": synth.EEG(rows, 256, 1), "ecg": synth.ECG(rows, 360, 1), "chaos": synth.MackeyGlass(rows),
	} {
		deviation := stat.StdDev(signal, nil)
		for _, at := range []int{4000, 4300, 5110} {
			before := func(change func(float64) float64) []float64 {
				return append(changed(signal[:at], 0, change), signal[at:]...)
			}
			cases := map[string][]float64{
				"gain up":     before(func(v float64) float64 { return v / 1000 }),
				"gain down":   before(func(v float64) float64 { return v * 1000 }),
				"jump":        before(func(v float64) float64 { return v + 100*deviation }),
				"flat start":  before(func(float64) float64 { return 0 }),
				"flat afar":   before(func(float64) float64 { return 300 * deviation }),
				"near-silent": before(func(v float64) float64 { return 1e-9 * math.Sin(1e6*v) }),
				"late start":  before(func(float64) float64 { return math.NaN() }),
			}
			end := at + settling + scored
			score := func(s []float64) float64 {
				out := run(t, bank.Config{Channels: 1, Runtime: onCPU}, synth.Interleave(s[:end]))
				return errorDB(out, 0, s[:end], at+settling)
			}
			undisturbed := score(signal)
			for name, disturbed := range cases {
				assert.Less(t, score(disturbed)-undisturbed, 3.0, "%s of %s at %d", name, kind, at)
			}
		}
	}
}

func TestOrdinaryTroubleCausesNoRecalibration(t *testing.T) {
	const rows = 20_000
	stuck := live(rows, 1)
	for t := 5000; t < 9000; t++ {
		stuck[t] = stuck[t-1]
	}
	in := synth.Interleave(
		synth.ECG(rows, 1000, 1), synth.EEG(rows, 256, 1), stuck,
		synth.Damage{Impulses: 0.1, Size: 50, Gaps: 0.2, GapLength: 300}.Apply(live(rows, 2), 1),
		changed(live(rows, 3), 5000, func(v float64) float64 { return 3*v + 2 }),
	)
	b := open(t, bank.Config{Channels: 5, Runtime: onCPU}, in)
	step(t, b, in)
	health, err := b.Health()
	require.NoError(t, err)
	assert.Equal(t, make([]bank.Health, 5), health)
}

func TestFixedScaleKeepsTheFirstUnits(t *testing.T) {
	in := columns(eventful(3000), 4, 2)
	for fixed, want := range map[bool]int{false: 1, true: 0} {
		b := open(t, bank.Config{Channels: 1, FixedScale: fixed, Runtime: onCPU}, in)
		step(t, b, in)
		health, err := b.Health()
		require.NoError(t, err)
		assert.Equal(t, want, health[0].Recalibrations)
	}
}

func TestABankThatWasNotCalibratedFindsItsUnits(t *testing.T) {
	signal := changed(live(5000, 1), 0, func(v float64) float64 { return 1e-12*v + 4e-11 })
	in, c := synth.Interleave(signal), bank.Config{Channels: 1, Runtime: onCPU}
	assert.InDelta(t, errorDB(run(t, c, in), 0, signal, 3000), errorDB(step(t, open(t, c, nil), in), 0, signal, 3000), 0.5)
}

func TestAnInputThatWakesLeavesWhatTheOthersTaught(t *testing.T) {
	const rows, wakes = 4000, 3000
	cause, late := synth.Noise{Sigma: 1}.Series(rows, 1), synth.Noise{Sigma: 1}.Series(rows, 2)
	clear(late[:wakes])
	effect := changed(cause, 0, func(v float64) float64 { return 2 * v })
	c := bank.Config{Channels: 3, Filters: []bank.Filter{{Target: 0, Inputs: []int{1, 2}}}, Runtime: onCPU}
	out := run(t, c, synth.Interleave(effect, cause, late))
	assert.Less(t, errorDB(out, 0, effect, wakes)-powerDB(effect), -35.0)
}
