package bank_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
)

// checkFeeding cuts the input into random blocks, and now and then moves the bank through a checkpoint to
// another number of threads.
func checkFeeding(t *testing.T, runtime bank.Runtime, rows int) {
	in := eventful(rows)
	for name, c := range wirings(runtime) {
		t.Run(name, func(t *testing.T) {
			whole := open(t, c, in)
			want := step(t, whole, in)

			b, rng := open(t, c, in), rand.New(rand.NewPCG(1, 1))
			var got []float32
			for at := 0; at < rows; {
				n := min(rng.IntN(1<<rng.IntN(9)), rows-at)
				got, at = append(got, step(t, b, in[4*at:4*(at+n)])...), at+n
				if rng.IntN(4) == 0 {
					runtime.Threads = 1 + rng.IntN(3)
					b = load(t, save(t, b), bank.LoadOptions{Runtime: runtime})
				}
			}
			requireIdentical(t, want, got)
			assert.True(t, bytes.Equal(save(t, whole), save(t, b)), "the checkpoints differ")

			health, err := b.Health()
			require.NoError(t, err)
			recalibrated := slices.ContainsFunc(health, func(h bank.Health) bool { return h.Recalibrations > 0 })
			assert.True(t, recalibrated, "no change of units was tried; in a short run, some filter must read the channel that starts late")
		})
	}
}

func TestSameAnswerHoweverItIsFed(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkFeeding(t, r, 2600) })
}

func TestSameAnswerWhateverTheNeighboursAndThreads(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) {
		in, order := eventful(2600), make([]int, 70)
		for i := range order {
			order[i] = i * i % 7 % 4
		}
		c := bank.Config{Channels: len(order), Settings: bank.Settings{Features: 14}, Runtime: r}
		c.Threads = 3
		many := run(t, c, columns(in, 4, order...))
		c.Channels, c.Threads = 1, 1
		for i, channel := range order {
			if i < 4 || i > 63 {
				requireIdentical(t, run(t, c, columns(in, 4, channel)), columns(many, len(order), i))
			}
		}
	})
}

func TestHardChannelsStayBoundedAndHurtNoOther(t *testing.T) {
	const rows = 40_000
	rng, signals := rand.New(rand.NewPCG(4, 4)), [][]float64{live(rows, 0)}
	c := bank.Config{Filters: []bank.Filter{{}}, Runtime: onCPU}
	for _, hard := range conformance.HardChannels {
		signal := make([]float64, rows)
		for t := range signal {
			signal[t] = hard.Sample(t, rows, rng.NormFloat64())
		}
		for _, forget := range []float64{0.9, 0.99, 0.999, 0.9999, 1} {
			c.Filters = append(c.Filters, bank.Filter{Target: len(signals), Settings: bank.Settings{Forget: forget}})
		}
		signals = append(signals, signal)
	}
	in := synth.Interleave(signals...)
	c.Channels = len(signals)
	for _, c.FixedScale = range []bool{false, true} {
		b := open(t, c, in)
		out := step(t, b, in)
		health, err := b.Health()
		require.NoError(t, err)
		for i, f := range c.Filters[1:] {
			name, peak := conformance.HardChannels[f.Target-1].Name, 0.0
			for _, v := range signals[f.Target] {
				if !math.IsNaN(v) {
					peak = max(peak, math.Abs(v))
				}
			}
			beyond := func(v float64) bool { return !(math.Abs(v) <= 10*peak) }
			assert.Equal(t, -1, slices.IndexFunc(synth.Channel(out, len(c.Filters), i+1), beyond), "%s at %v", name, f.Forget)
			assert.Zero(t, health[i+1].Resets, "%s at %v", name, f.Forget)
		}
		requireIdentical(t, run(t, bank.Config{Channels: 1, Runtime: onCPU}, synth.Interleave(signals[0])), columns(out, len(c.Filters), 0))
	}
}

func checkFinite(t *testing.T, runtime bank.Runtime, rows int) {
	rng, in := rand.New(rand.NewPCG(5, 5)), make([]float32, 4*rows)
	for at := 0; at < len(in); at += 4 {
		sign := float32(rng.IntN(2)*2 - 1)
		in[at], in[at+1] = sign*math.MaxFloat32, sign*math.SmallestNonzeroFloat32
		in[at+2], in[at+3] = sign*float32(math.Pow(10, 76*rng.Float64()-38)), rng.Float32()
		if rng.IntN(100) == 0 {
			in[at+3] = sign * math.MaxFloat32
		}
	}
	for name, c := range wirings(runtime) {
		for _, c.Textbook = range []bool{false, true} {
			notFinite := func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
			assert.Equal(t, -1, slices.IndexFunc(run(t, c, in), notFinite), "%s, textbook %v", name, c.Textbook)
		}
	}
}

func TestFiniteInputGivesFiniteOutput(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkFinite(t, r, 2000) })
}

func scaled(block []float32, factor float32) []float32 {
	block = slices.Clone(block)
	for i := range block {
		block[i] *= factor
	}
	return block
}

// A power of two changes no rounding, so the chaos of the trajectories cannot hide anything.
func TestUnitsThatDifferByAPowerOfTwoGiveTheSameBits(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) {
		in := eventful(2600)
		for name, c := range wirings(r) {
			t.Run(name, func(t *testing.T) {
				want := run(t, c, in)
				for _, factor := range []float32{0x1p-50, 0x1p40} {
					requireIdentical(t, scaled(want, factor), run(t, c, scaled(in, factor)))
				}
			})
		}
	})
}

func TestOtherUnitsGiveAnEquallyGoodResult(t *testing.T) {
	counts := live(6000, 0)
	tesla := changed(counts, 0, func(v float64) float64 { return 3.7e-13*v - 5e-11 })
	out := run(t, bank.Config{Channels: 2, Runtime: onCPU}, synth.Interleave(counts, tesla))
	assert.InDelta(t, errorDB(out, 0, counts, 2000), errorDB(out, 1, tesla, 2000)-20*math.Log10(3.7e-13), 0.2)
}

func TestNoOutputDependsOnALaterSample(t *testing.T) {
	const rows, cut = 2600, 1100
	in := eventful(rows)
	other := slices.Concat(in[:4*cut], scaled(in[4*cut:], -500))
	for name, c := range wirings(onCPU) {
		t.Run(name, func(t *testing.T) {
			want, got := run(t, c, in), run(t, c, other)
			// A forecast does not depend on its own row either, nor on the Horizon−1 before.
			same := cut
			if c.Job == "" && c.Filters == nil {
				same += max(c.Horizon, 1)
			}
			width := len(want) / rows
			requireIdentical(t, want[:same*width], got[:same*width])
			assert.NotEqual(t, want[same*width:][:width], got[same*width:][:width])
		})
	}
}
