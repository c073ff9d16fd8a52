package hum_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/hum"
	"github.com/rffbank/rffbank/internal/stage/stagetest"
	"github.com/rffbank/rffbank/internal/synth"
)

// hardChannels returns an ordinary channel, and then those that strain the arithmetic.
func hardChannels(n int) [][]float64 {
	channels := [][]float64{synth.Damage{Impulses: 0.01, Gaps: 0.05, GapLength: 99}.Apply(usualHum().addTo(synth.ECG(n, 500, 1), 0.2), 1)}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, sample := range []func(i int) float64{
		func(int) float64 { return 7 },
		func(int) float64 { return math.Inf(1) },
		func(i int) float64 { return math.Sin(0.2 * math.Pi * float64(i)) },
		func(i int) float64 { return math.Copysign(math.MaxFloat32, float64(i%10*(i/2000%2))-4.5) },
		func(int) float64 { return rng.NormFloat64() * 1e-44 },
		func(i int) float64 { return rng.Float64() * math.Pow(10, float64(i/500%2*76-38)) },
	} {
		channel := make([]float64, n)
		for i := range channel {
			channel[i] = sample(i)
		}
		channels = append(channels, channel)
	}
	return channels
}

func TestEachChannelGivesTheSameFiniteBitsHoweverItIsFed(t *testing.T) {
	const n = 6000
	channels := hardChannels(n)
	width := len(channels)
	for _, frequency := range []float64{0.1, 60.0 / 128, 0.499, 0.004} {
		rng := rand.New(rand.NewPCG(3, 4))
		s, got := newStage(t, width, frequency), make([][]float32, width)
		for slices.ContainsFunc(got, func(out []float32) bool { return len(out) < n }) {
			rows := 1 + rng.IntN(300)
			f := &stage.Frame{In: make([]float32, rows*width), Lengths: make([]int, width)}
			for i, channel := range channels {
				f.Lengths[i] = min(rng.IntN(rows+1), n-len(got[i]))
				for row := range f.Lengths[i] {
					f.In[row*width+i] = float32(channel[len(got[i])+row])
				}
			}
			f.Begin(width)
			require.NoError(t, s.Step(f))
			for i, length := range f.Lengths {
				for row := range length {
					got[i] = append(got[i], f.Input()[row*width+i])
				}
				require.True(t, length == rows || math.IsNaN(float64(f.Input()[(rows-1)*width+i])))
			}
			resumed := newStage(t, width, frequency)
			stagetest.Copy(t, s, resumed, stage.Part{Channels: []int{0, 1, 2, 3, 4, 5, 6}})
			s = resumed
		}
		together := stagetest.Recording{In: synth.Interleave(channels...), Channels: width, Seed: 1}
		whole := stagetest.Inputs(t, newStage(t, width, frequency).Offline(together.Pass))
		for i, channel := range channels {
			alone, hindsight := cancel(t, channel, frequency), offline.cancel(t, channel, frequency)
			assert.True(t, floats.Same(hindsight, synth.Channel(whole, width, i)), "channel %d, offline", i)
			assert.True(t, floats.Same(alone, synth.Channel(got[i], 1, 0)), "channel %d", i)
			for row, v := range channel {
				if sum := alone[row] + hindsight[row]; (v-v == 0) != (sum-sum == 0) {
					t.Fatalf("channel %d turns %g into %g and %g", i, v, alone[row], hindsight[row])
				}
			}
		}
	}
}

func TestOfflineAChannelIsTheSameBesideALongerOne(t *testing.T) {
	long := withTone(synth.Noise{Sigma: 1}.Series(7000, 1), 0.1, 10)
	for _, rows := range []int{300, 2500} {
		both, done := stagetest.Recording{In: synth.Interleave(long, long), Channels: 2}, 0
		ragged := stage.Pass(both.Pass).Then(func(f *stage.Frame) error {
			if &f.In[0] == &both.In[0] {
				done = 0
			}
			f.Lengths, done = []int{f.Rows(), min(max(rows-done, 0), f.Rows())}, done+f.Rows()
			return nil
		})
		got := synth.Channel(stagetest.Inputs(t, newStage(t, 2, 0.1).Offline(ragged)), 2, 1)
		assert.Equal(t, offline.cancel(t, long[:rows], 0.1), got[:rows], "%d rows", rows)
	}
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	mixed := usualHum().addTo(synth.ECG(10000, 500, 1), 0.2)
	for how, w := range bothWays {
		want := w.cancel(t, mixed, 0.1)
		for _, gain := range []float64{1e-15, -3, 1e12} {
			scaled := slices.Clone(mixed)
			floats.AddConst(10, scaled)
			floats.Scale(gain, scaled)
			got := w.cancel(t, scaled, 0.1)
			floats.Scale(1/gain, got)
			floats.AddConst(-10, got)
			assert.Less(t, errorDB(got, want, 0.2), -80.0, "gain %g, %s", gain, how)
		}
	}
}

// Each channel is noise of some colour, with hum and tones that start, stop and jump, and with blanks and impulses.
func TestNoChannelComesOutLouderOrWithATallerWave(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		frequency, n := []float64{0.1, 0.24, 60.0 / 128, 0.05}[seed%4], 300+rng.IntN(6000)
		signal := synth.Damage{Impulses: 0.002 * float64(rng.IntN(2))}.Apply(synth.EEG(n, 500, seed), seed)
		deviation := stat.StdDev(signal, nil)
		for range 1 + rng.IntN(5) {
			from := rng.IntN(n)
			stretch := signal[from : from+rng.IntN(n-from)]
			tone := frequency * float64(1+rng.IntN(3)) * (1 + 0.01*rng.NormFloat64())
			copy(stretch, withTone(stretch, tone, deviation*math.Exp(2*rng.NormFloat64())))
			if rng.IntN(4) == 0 {
				clear(stretch[:len(stretch)/2])
			}
		}
		for how, w := range bothWays {
			out := w.cancel(t, signal, frequency)
			assert.Less(t, 10*math.Log10(stat.Variance(out, nil)/stat.Variance(signal, nil)), 1.0, "seed %d, %s", seed, how)
			assert.Less(t, floats.Norm(out, math.Inf(1)), 1.5*floats.Norm(signal, math.Inf(1)), "seed %d, %s", seed, how)
		}
	}
}

func TestAHumThatKeepsTurningOverOrSwellingDoesNotBreakTheBound(t *testing.T) {
	for seed := range uint64(40) {
		period, signal := 30+17*int(seed), synth.Noise{Sigma: 1}.Series(4000, seed)
		for i := range signal {
			size := 100 * float64(1-2*(i/period%2))
			if seed%2 == 0 {
				size = max(size, 0) * math.Pow(float64(i%period)/float64(period), 4)
			}
			signal[i] = float64(float32(signal[i] + size*math.Sin(0.2*math.Pi*float64(i))))
		}
		assert.NoError(t, conformance.CheckBound(signal, cancel(t, signal, 0.1)), "seed %d", seed)
		assert.NoError(t, conformance.CheckBoundFrom(len(signal), signal, offline.cancel(t, signal, 0.1)), "seed %d, offline", seed)
	}
}

func TestAFrequencyMustBeUnderHalfTheRate(t *testing.T) {
	for _, frequency := range []float64{0, -0.1, 0.5, math.NaN()} {
		_, err := hum.NewStage(1, frequency, 1)
		assert.ErrorContains(t, err, "under a half")
	}
}
