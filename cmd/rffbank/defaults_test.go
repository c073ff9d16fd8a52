package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/stream"
)

// leaking returns a heartbeat, an EEG, and that EEG with the heartbeat in it.
func leaking(rows int) (heart, brain, mixed []float64) {
	heart, brain = synth.ECG(rows, 128, 1), synth.EEG(rows, 128, 2)
	gain := 3 * floats.Norm(brain, 2) / floats.Norm(heart, 2)
	return heart, brain, floats.AddScaledTo(make([]float64, rows), brain, gain, heart)
}

func TestTheResultNamesEachChannelsCandidate(t *testing.T) {
	sh := newShell(t)
	heart, brain, mixed := leaking(6000)
	sh.save("in.npy", heart, brain, mixed)
	chosen := func(flags string) []stream.Chosen {
		got := decoded[struct{ Chosen []stream.Chosen }](sh, sh.must("cancel in.npy --ref 0 -o out.npy --json "+flags)).Chosen
		require.Len(t, got, 2)
		return got
	}
	free := chosen("")
	assert.Equal(t, stream.Chosen{Name: "ch1", Chosen: bank.Chosen{Nothing: true}}, free[0])
	assert.Equal(t, bank.Linear, free[1].Settings.Algorithm)
	assert.Equal(t, 3, chosen("--lags 3")[1].Settings.Lags)
	assert.Equal(t, 64, chosen("--plain")[0].Settings.Features)
	assert.Contains(t, sh.must("cancel in.npy --ref 0 -o out.npy"), "ended on")
}

func TestOfflineKeepsAStepOnItsRow(t *testing.T) {
	step := synth.EEG(4000, 500, 1)
	floats.AddConst(30*slices.Max(step), step[2000:])
	spiked := slices.Clone(step)
	spiked[1000] = step[3000]
	assert.InDeltaSlice(t, step, newShell(t).through("clean --offline", spiked)[0], slices.Max(step[:2000]))
}

func TestOfflineRefusesWhatItCannotDo(t *testing.T) {
	sh := newShell(t)
	heart, _, mixed := leaking(1500)
	sh.save("in.npy", heart, mixed)
	sh.must("cancel in.npy --ref 0 --offline --state state -o out.npy")
	sh.refuses("clean - --width 2 --offline -o new.npy", "needs a file")
	sh.refuses("cancel in.npy --ref 0 --offline --state state --freeze -o new.npy", "--freeze")
	sh.refuses("clean in.npy --offline --state other -o new.npy", "--state")
}

func TestMainsNeedsARateAndNoReference(t *testing.T) {
	sh := newShell(t)
	truth := synth.ECG(8000, 500, 1)
	hummed := slices.Clone(truth)
	for row := range hummed {
		hummed[row] += math.Sin(2 * math.Pi * 50.03 * float64(row) / 500)
	}
	assert.Less(t, relativeDB(sh.through("cancel --mains 50 --sample-rate 500", hummed)[0], truth, 4000), -25.0)
	sh.refuses("cancel in.npy --mains 50 -o new.npy", "--sample-rate")
	sh.refuses("cancel in.npy --mains 300 --sample-rate 500 -o new.npy", "under 250")
	sh.refuses("cancel in.npy --mains 50 --mains 60 --sample-rate 500 -o new.npy", "both 50 and 60")
}
