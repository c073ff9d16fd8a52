package bank_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

var linearRLS = baseline.RLS{Lags: 8, Forget: 0.999}

func TestPredictMatchesLinearRLSAndBeatsItOnChaos(t *testing.T) {
	const rows = 5000
	eeg, chaos := synth.EEG(rows, 256, 1), synth.MackeyGlass(rows)
	eachRuntime(t, func(t *testing.T, r bank.Runtime) {
		out := run(t, bank.Config{Channels: 2, Runtime: r}, synth.Interleave(eeg, chaos))
		against := func(column int, s []float64) float64 {
			return errorDB(out, column, s, rows/2) - baseline.ErrorDB(linearRLS.Predict(s)[rows/2:], s[rows/2:])
		}
		assert.Less(t, against(0, eeg), 1.0)
		assert.Less(t, against(1, chaos), -9.0)
	})
}

func TestEveryAlgorithmLearns(t *testing.T) {
	chaos := synth.MackeyGlass(3000)
	lastSample := baseline.ErrorDB(chaos[1999:2999], chaos[2000:])
	for _, a := range bank.Algorithms() {
		if a != bank.Linear {
			out := run(t, bank.Config{Channels: 1, Settings: bank.Settings{Algorithm: a}, Runtime: onCPU}, synth.Interleave(chaos))
			assert.Less(t, errorDB(out, 0, chaos, 2000), lastSample-6, a)
		}
	}
}

func TestLinearWithAWideLossIsLeastSquares(t *testing.T) {
	chaos := synth.MackeyGlass(3000)
	out := run(t, bank.Config{Channels: 1, Settings: bank.Settings{Algorithm: bank.Linear, Gamma: 100}, Runtime: onCPU}, synth.Interleave(chaos))
	assert.InDelta(t, baseline.ErrorDB(linearRLS.Predict(chaos)[2000:], chaos[2000:]), errorDB(out, 0, chaos, 2000), 0.2)
}

func TestAForecastLandsOnItsOwnRow(t *testing.T) {
	in := tones(3000, 1)
	out := run(t, bank.Config{Channels: 1, Horizon: 20, Runtime: onCPU}, in)
	// One row early or late would leave −23 dB.
	assert.Less(t, errorDB(out, 0, synth.Channel(in, 1, 0), 2000), -50.0)
}

func TestCleanReplacesDamageAndNothingElse(t *testing.T) {
	const rows = 8000
	signal := live(rows, 1)
	in := synth.Interleave(synth.Damage{Impulses: 0.01, Gaps: 0.005}.Apply(signal, 1))
	b := open(t, bank.Config{Channels: 1, Job: bank.Clean, Runtime: onCPU}, in)
	out, scores := make([]float32, rows), make([]float32, rows)
	require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in, Out: out, Scores: scores}))
	for i := 2000; i < rows; i++ {
		if in[i] == float32(signal[i]) {
			require.Equal(t, in[i], out[i], "row %d", i)
			require.Zero(t, scores[i], "row %d", i)
		} else {
			require.InDelta(t, signal[i], out[i], 0.7, "row %d", i)
			require.True(t, scores[i] > 6 || math.IsNaN(float64(in[i])), "row %d", i)
		}
	}
}

func TestCleanCopesWithDenseImpulses(t *testing.T) {
	ecg := synth.ECG(10_000, 500, 1)
	out := run(t, bank.Config{Channels: 1, Job: bank.Clean, Runtime: onCPU}, synth.Interleave(synth.Damage{Impulses: 0.05}.Apply(ecg, 1)))
	assert.Less(t, errorDB(out, 0, ecg, 2000), powerDB(ecg)-24)
}

func TestCleanCatchesAnImpulseRightAfterASharpWave(t *testing.T) {
	in := tones(5000, 1)
	// The running deviation is at its floor of 0.001, so these are mild outliers.
	in[4900], in[4901], in[4902], in[4903] = in[4900]+0.01, in[4901]-0.01, in[4902]+0.01, 40
	out := run(t, bank.Config{Channels: 1, Job: bank.Clean, Runtime: onCPU}, in)
	assert.NotEqual(t, in[4902], out[4902])
	assert.InDelta(t, math.Sin(490.3), out[4903], 0.1)
}

func TestCleanCatchesAnImpulseRightAfterAGap(t *testing.T) {
	for length := 1; length <= 8; length++ {
		in := tones(3000, 1)
		copy(in[2900-length:], slices.Repeat([]float32{nan}, length))
		in[2900] += 5
		out := run(t, bank.Config{Channels: 1, Job: bank.Clean, Runtime: onCPU}, in)
		assert.InDelta(t, math.Sin(290), out[2900], 0.1, "a gap of %d", length)
	}
}

func TestCancelRemovesWhatTheReferencesExplainExactly(t *testing.T) {
	first, second := synth.ECG(10_000, 1000, 1), synth.ECG(10_000, 1000, 2)
	third := floats.SubTo(make([]float64, len(first)), second, first)
	c := bank.Config{Channels: 3, Job: bank.Cancel, Filters: []bank.Filter{{Target: 2, Inputs: []int{0, 1}}}, Runtime: onCPU}
	out := synth.Channel(run(t, c, synth.Interleave(first, second, third)), 1, 0)
	assert.Less(t, lateDB(out, make([]float64, len(out))), powerDB(third)-50)
}

func TestCleanFollowsARealStep(t *testing.T) {
	in := synth.Interleave(changed(live(4000, 1), 3000, func(v float64) float64 { return v + 5 }))
	out := run(t, bank.Config{Channels: 1, Job: bank.Clean, Runtime: onCPU}, in)
	requireIdentical(t, in[3020:], out[3020:])
}

func TestASpikeInAReferenceDoesNotReachTheOutput(t *testing.T) {
	const rows = 6000
	reference, wanted := live(rows, 1), synth.Noise{Sigma: 0.1}.Series(rows, 1)
	mixed := make([]float64, rows)
	for t := range mixed {
		mixed[t] = wanted[t] + 2*math.Tanh(reference[t])
	}
	spiked := synth.Damage{Impulses: 0.01, Size: 20}.Apply(reference, 2)
	out := run(t, bank.Config{Channels: 2, Job: bank.Cancel, Runtime: onCPU, Filters: []bank.Filter{
		{Inputs: []int{1}}, {Inputs: []int{1}, Settings: bank.Settings{Plain: true, Threshold: bank.Off}},
	}}, synth.Interleave(mixed, spiked))
	left := lateDB(synth.Channel(out, 2, 0), wanted)
	assert.Less(t, left, powerDB(mixed)-25)
	assert.Less(t, left, lateDB(synth.Channel(out, 2, 1), wanted)-10)
}

func TestCancelKeepsAGapAGap(t *testing.T) {
	in := synth.Interleave(live(100, 1), live(100, 2))
	in[2*50], in[2*60+1] = nan, nan
	out := run(t, bank.Config{Channels: 2, Job: bank.Cancel, Filters: []bank.Filter{{Inputs: []int{1}}}, Runtime: onCPU}, in)
	for row, v := range out {
		assert.Equal(t, row == 50, math.IsNaN(float64(v)), "row %d", row)
	}
}

func TestDelayLetsAnEqualiserSeeWhatFollows(t *testing.T) {
	const rows, delay = 4000, 4
	sent, received := synth.Noise{Sigma: 1}.Series(rows, 1), make([]float64, rows)
	copy(received[2:], sent)
	c := bank.Config{Channels: 2, Delay: delay, Filters: []bank.Filter{{Inputs: []int{1}}}, Runtime: onCPU}
	out := run(t, c, synth.Interleave(sent, received))
	assert.Less(t, errorDB(out[delay:], 0, sent[:rows-delay], 2000), -40.0)
}

func TestClassifyLearnsXORFromNoisyAndMissingLabels(t *testing.T) {
	const rows = 6000
	rng := rand.New(rand.NewPCG(1, 1))
	var in, truth []float32
	for range rows {
		x, y := 2*rng.Float32()-1, 2*rng.Float32()-1
		label := float32(math.Copysign(1, float64(x*y)))
		truth = append(truth, label)
		in = append(in, x, y, label*[]float32{-1, nan, 1}[min(rng.IntN(10), 2)])
	}
	for _, a := range []bank.Algorithm{bank.RFFCCG, bank.Control} {
		out := run(t, bank.Config{
			Channels: 3, Job: bank.Classify, Runtime: onCPU,
			Filters: []bank.Filter{{Target: 2, Inputs: []int{0, 1}, Settings: bank.Settings{Algorithm: a}}},
		}, in)
		wrong := 0
		for i := rows / 2; i < rows; i++ {
			if !(out[i]*truth[i] > 0) {
				wrong++
			}
		}
		assert.Less(t, wrong, rows/2/10, a)
	}
}

func TestAFrozenBankIgnoresItsTargets(t *testing.T) {
	in := synth.Interleave(live(2000, 1), live(2000, 1))
	b := open(t, bank.Config{Channels: 2, Filters: []bank.Filter{{Inputs: []int{1}}}, Runtime: onCPU}, in)
	step(t, b, in)
	checkpoint, blind := save(t, b), slices.Clone(in)
	for i := 0; i < len(blind); i += 2 {
		blind[i] = 1e6
	}
	frozen := func(in []float32) []float32 {
		out := make([]float32, len(in)/2)
		b := load(t, checkpoint, bank.LoadOptions{Runtime: onCPU})
		require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in, Out: out, Frozen: true}))
		return out
	}
	requireIdentical(t, frozen(in), frozen(blind))
	assert.Less(t, errorDB(frozen(blind), 0, live(2000, 1), 10), -40.0)
}

func checkRagged(t *testing.T, runtime bank.Runtime, rows int) {
	in, c := eventful(rows), wirings(runtime)["horizon"]
	want, b := run(t, c, in), open(t, c, in)
	rng, done := rand.New(rand.NewPCG(2, 2)), make([]int, 4)
	for slices.Min(done) < rows {
		const most = 90
		block := bank.Block{In: slices.Repeat([]float32{1e9}, 4*most), Out: make([]float32, 4*most), Lengths: make([]int, 4)}
		expected := slices.Repeat([]float32{nan}, 4*most)
		for c := range 4 {
			block.Lengths[c] = min(max(rng.IntN(2*most)-most/2, 0), most, rows-done[c])
			for t := range block.Lengths[c] {
				block.In[4*t+c], expected[4*t+c] = in[4*done[c]+c], want[4*done[c]+c]
				done[c]++
			}
		}
		require.NoError(t, b.StepBlock(t.Context(), block))
		requireIdentical(t, expected, block.Out)
		b = load(t, save(t, b), bank.LoadOptions{Runtime: runtime})
	}
}

func TestTimeStandsStillPastAChannelsLength(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkRagged(t, r, 2600) })
}
