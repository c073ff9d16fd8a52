package bank_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/synth"
)

// system is a bank that learns channel 1 from channel 0.
func system(s bank.Settings) bank.Config {
	return bank.Config{Channels: 2, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}, Settings: s, Runtime: onCPU}
}

func runFree(t *testing.T, b *bank.Bank, drive []float64) []float32 {
	block := bank.Block{In: synth.Interleave(drive, make([]float64, len(drive))), Out: make([]float32, len(drive)), FreeRun: true}
	require.NoError(t, b.StepBlock(t.Context(), block))
	return block.Out
}

// movingMass returns a force, and the position of a damped mass that it pushes.
func movingMass(rows int) (force, position []float64) {
	force = tabulate(rows, func(row int) float64 {
		return math.Sin(2*math.Pi*float64(row)/750) + 0.5*math.Sin(2*math.Pi*float64(row)/190)
	})
	position, speed := make([]float64, rows), 0.0
	for row := 1; row < rows; row++ {
		speed += 0.02 * (force[row] - speed)
		position[row] = position[row-1] + speed
	}
	return force, position
}

func TestAMovingMassRunsFreeAndResumes(t *testing.T) {
	const rows, trained, cut = 6000, 4500, 5000
	force, position := movingMass(rows)
	in := synth.Interleave(force[:trained], position[:trained])
	b := open(t, system(bank.Settings{Feedback: 3, Lags: 3}), in)
	step(t, b, in)

	out := runFree(t, b, force[trained:cut])
	resumed := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU})
	rest := runFree(t, b, force[cut:])
	requireIdentical(t, rest, runFree(t, resumed, force[cut:]))
	assert.Less(t, errorDB(append(out, rest...), 0, position[trained:], 0), 10*math.Log10(stat.Variance(position, nil))-25)

	// The model on differences is exported as one on levels.
	var text bytes.Buffer
	require.NoError(t, b.Export(&text))
	var file formula.File
	require.NoError(t, json.Unmarshal(text.Bytes(), &file))
	simulated := slices.Concat(position[:cut], synth.Channel(rest, 1, 0))
	assert.InDelta(t, rest[100], byFormula(file.Filters[0], [][]float64{force, simulated}, cut+100), 1e-3)
}

func TestSlowAndNoisySystemsRunFreeAfterOneLivePass(t *testing.T) {
	const rows, trained = 4000, 3000
	kicks := synth.Noise{Sigma: 1}.Series(rows, 1)
	drive := tabulate(rows, func(row int) float64 { return kicks[row/30] })
	for name, c := range map[string]struct {
		// next takes the last two outputs and the input.
		next  func(last, before, u float64) float64
		noise float64
	}{
		"a resonator": {func(last, before, u float64) float64 { return 1.96*last - 0.99*before + 0.01*u }, 0.03},
		"a heater":    {func(last, _, u float64) float64 { return 0.998*last + 0.002*u*u }, 0.003},
	} {
		truth, noise := make([]float64, rows), synth.Noise{Sigma: c.noise}.Series(rows, 2)
		for row := 2; row < rows; row++ {
			truth[row] = c.next(truth[row-1], truth[row-2], drive[row])
		}
		in := synth.Interleave(drive[:trained], tabulate(trained, func(row int) float64 { return truth[row] + noise[row] }))
		b := calibrated(t, system(bank.Settings{Feedback: 3, Lags: 3}), in)
		step(t, b, in)
		missed := errorDB(runFree(t, b, drive[trained:]), 0, truth[trained:], 0) - 10*math.Log10(stat.Variance(truth, nil))
		assert.Less(t, missed, -15.0, name)
	}
}

// The drive repeats, so cosines of the position can fit the whole recording and know nothing of the motor.
func TestAMotorsModelIsNotItsPathLearnedByHeart(t *testing.T) {
	const rows, trained = 4000, 3000
	drive := tabulate(rows, func(row int) float64 {
		if row >= trained {
			return math.Sin(2 * math.Pi * float64(row) / 330)
		}
		return math.Sin(2*math.Pi*float64(row)/500) + 0.5*math.Sin(2*math.Pi*float64(row)/100)
	})
	position, speed := make([]float64, rows), 0.0
	for row := 1; row < rows; row++ {
		speed += 0.05 * (drive[row] - speed - 0.1*math.Tanh(20*speed))
		position[row] = position[row-1] + speed
	}
	in := synth.Interleave(drive[:trained], position[:trained])
	b := calibrated(t, system(bank.Settings{Feedback: 3, Lags: 3}), in)
	offlineOver(t, b, []bank.Block{{In: in}})
	missed := errorDB(runFree(t, b, drive[trained:]), 0, position[trained:], 0) - 10*math.Log10(stat.Variance(position, nil))
	assert.Less(t, missed, -24.0)
}

func TestAFreeRunStaysNearTheRangeOfItsTraining(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 1))
	for trial := range 40 {
		response := hostileSeries(rng)
		drive := synth.Noise{Sigma: 1}.Series(len(response)+200, uint64(trial))
		in := synth.Interleave(drive[:len(response)], response)
		b := open(t, system(bank.Settings{Feedback: 2, Lags: 1, Features: 16, Plain: trial%4 == 0}), nil)
		step(t, b, in)
		requireNear(t, response, runFree(t, b, changed(drive, 100, func(v float64) float64 { return 1e6 * v })), trial)
	}
}

func TestAFreeRunOnItsOwnPastStaysNearTheRangeOfItsSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 2))
	for trial := range 60 {
		series := hostileSeries(rng)
		c := bank.Config{Channels: 1, Horizon: 1 + trial%2, NoForecasts: trial%5 == 0, Settings: bank.Settings{Features: 40}, Runtime: onCPU}
		if trial%3 == 0 {
			c.Season = bank.Periods{2 + rng.IntN(30)}
		}
		in := synth.Interleave(series)
		b := open(t, c, nil)
		require.NoError(t, b.Calibrate(in))
		step(t, b, in)
		run := func(b *bank.Bank, rows int) []float32 {
			block := bank.Block{In: make([]float32, rows), Out: make([]float32, rows), FreeRun: true}
			require.NoError(t, b.StepBlock(t.Context(), block))
			return block.Out
		}
		first := run(b, 7)
		resumed := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU})
		// That is more rows than a forecast's history holds.
		rest := run(b, 2100)
		requireIdentical(t, rest, run(resumed, len(rest)))
		f, err := resumed.Forecast(t.Context(), 50)
		require.NoError(t, err)
		requireNear(t, series, slices.Concat(first, rest, f.Out), trial)
	}
}

// requireNear holds that a run stays within one range of the range of some samples.
func requireNear(t *testing.T, samples []float64, run []float32, trial int) {
	present := slices.DeleteFunc(slices.Clone(samples), math.IsNaN)
	low, high := slices.Min(present), slices.Max(present)
	reach := high - low + 1e-6*max(high, -low)
	require.GreaterOrEqual(t, float64(slices.Min(run)), low-reach, trial)
	require.LessOrEqual(t, float64(slices.Max(run)), high+reach, trial)
}

func TestAFreeRunGoesOnFromTheRowsOfAFrozenBank(t *testing.T) {
	in := synth.Interleave(tabulate(900, func(row int) float64 { return float64(row) }))
	b := open(t, bank.Config{Channels: 1, Settings: small, Runtime: onCPU}, nil)
	require.NoError(t, b.Calibrate(in[:300]))
	step(t, b, in[:300])
	require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in[300:890], Out: make([]float32, 590), Frozen: true}))
	block := bank.Block{In: make([]float32, 10), Out: make([]float32, 10), FreeRun: true}
	require.NoError(t, b.StepBlock(t.Context(), block))
	assert.InDeltaSlice(t, in[890:], block.Out, 10)
}

func TestADriftInTheTargetDoesNotSpoilTheModelThatIsKept(t *testing.T) {
	const rows, trained = 7000, 6000
	drive, drift := synth.Noise{Sigma: 1}.Series(rows, 1), synth.Noise{Sigma: 0.2}.Series(rows, 2)
	response, measured := make([]float64, rows), make([]float64, rows)
	for row := 2; row < rows; row++ {
		drift[row] += 0.998 * drift[row-1]
		response[row] = 0.5*drive[row-1] + 0.3*drive[row-2]
		measured[row] = response[row] + drift[row]
	}
	in := synth.Interleave(drive[:trained], measured[:trained])
	b := open(t, system(bank.Settings{}), in)
	step(t, b, in)
	var misses []float64
	for row, v := range runFree(t, b, drive[trained:]) {
		misses = append(misses, float64(v)-response[trained+row])
	}
	assert.Less(t, stat.Variance(misses, nil), 0.01*stat.Variance(response, nil))
}
