package bank_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

var (
	nan   = float32(math.NaN())
	onCPU = bank.Runtime{Backend: bank.CPU}
)

// eachRuntime runs a test on the reference and on each instruction set.
func eachRuntime(t *testing.T, test func(*testing.T, bank.Runtime)) {
	t.Run("reference", func(t *testing.T) { test(t, bank.Runtime{Backend: bank.Reference}) })
	for _, set := range cpu.InstructionSets() {
		t.Run(set, func(t *testing.T) { test(t, bank.Runtime{Backend: bank.CPU, InstructionSet: set}) })
	}
}

// live is a noisy, predictable signal of about unit size.
func live(rows int, seed uint64) []float64 {
	rng, signal := rand.New(rand.NewPCG(seed, 2)), make([]float64, rows)
	for t := range signal {
		signal[t] = conformance.Live(t+100*int(seed), rng.NormFloat64())
	}
	return signal
}

// changed returns a copy of a signal with each sample from start on passed through change.
func changed(signal []float64, start int, change func(float64) float64) []float64 {
	signal = append([]float64(nil), signal...)
	for t := start; t < len(signal); t++ {
		signal[t] = change(signal[t])
	}
	return signal
}

// eventful is four channels that between them need repair, gap filling and every kind of recalibration.
func eventful(rows int) []float32 {
	late := live(rows, 3)
	clear(late[:rows/5])
	return synth.Interleave(
		live(rows, 0),
		synth.Damage{Impulses: 0.02, Gaps: 0.02, GapLength: 5}.Apply(live(rows, 1), 1),
		changed(live(rows, 2), rows/5, func(v float64) float64 { return 1000 * v }),
		late,
	)
}

// open returns a bank that is calibrated on the first tenth of in, if that is not nil.
func open(t testing.TB, c bank.Config, in []float32) *bank.Bank {
	t.Helper()
	b, err := bank.New(c)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	if in != nil {
		require.NoError(t, b.Calibrate(in[:len(in)/c.Channels/10*c.Channels]))
	}
	return b
}

// step returns a bank's output for one block.
func step(t testing.TB, b *bank.Bank, in []float32) []float32 {
	t.Helper()
	c := b.Config()
	out := make([]float32, len(in)/c.Channels*len(c.Filters))
	require.NoError(t, b.Step(t.Context(), in, out))
	return out
}

func run(t testing.TB, c bank.Config, in []float32) []float32 {
	t.Helper()
	return step(t, open(t, c, in), in)
}

func save(t testing.TB, b *bank.Bank) []byte {
	t.Helper()
	var checkpoint bytes.Buffer
	require.NoError(t, b.Save(&checkpoint))
	return checkpoint.Bytes()
}

func load(t testing.TB, checkpoint []byte, options bank.LoadOptions) *bank.Bank {
	t.Helper()
	b, err := bank.Load(bytes.NewReader(checkpoint), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

// columns returns some columns of a block.
func columns(block []float32, width int, picked ...int) []float32 {
	var part []float32
	for at := 0; at < len(block); at += width {
		for _, c := range picked {
			part = append(part, block[at+c])
		}
	}
	return part
}

// requireIdentical takes any NaN for the same as any other.
func requireIdentical(t testing.TB, want, got []float32) {
	t.Helper()
	require.Len(t, got, len(want))
	for i, w := range want {
		if g := got[i]; g != w && !(math.IsNaN(float64(g)) && math.IsNaN(float64(w))) {
			t.Fatalf("value %d is %v, not %v", i, g, w)
		}
	}
}

// errorDB is the error of one column of output, from row start on.
func errorDB(out []float32, column int, want []float64, start int) float64 {
	return baseline.ErrorDB(synth.Channel(out, len(out)/len(want), column)[start:], want[start:])
}

func powerDB(signal []float64) float64 { return baseline.ErrorDB(make([]float64, len(signal)), signal) }

// wirings has one small configuration of each kind, for four channels.
func wirings(runtime bank.Runtime) map[string]bank.Config {
	crossed := []bank.Filter{{Target: 0, Inputs: []int{1, 3}}, {Target: 1, Inputs: []int{2}}, {Target: 2, Inputs: []int{0}}}
	configs := map[string]bank.Config{
		"predict": {},
		"horizon": {Horizon: 5, Coverage: 0.9},
		"clean":   {Job: bank.Clean},
		"cancel":  {Job: bank.Cancel, Filters: crossed},
		"mains":   {Job: bank.Cancel, Filters: crossed[:1], Mains: 50, SampleRate: 400},
		"plain":   {Job: bank.Cancel, Filters: []bank.Filter{{Target: 2, Inputs: []int{1}, Settings: bank.Settings{Plain: true}}, crossed[0]}},
		"delay":   {Coverage: 0.8, Delay: 3, Filters: crossed},
		"taps": {Filters: []bank.Filter{
			{Target: 1, Taps: lagsOf(1, 1, 40)}, {Target: 0, Inputs: []int{3}, Taps: append(lagsOf(2, 5), lagsOf(0, 1, 2)...)},
		}},
	}
	configs["season"] = bank.Config{Settings: bank.Settings{Season: bank.Periods{6}}}
	configs["feedback"] = bank.Config{Filters: crossed[:2], Settings: bank.Settings{Feedback: 2}}
	var mixed []bank.Filter
	for i, a := range bank.Algorithms() {
		if runtime.Backend != bank.GPU || !a.HasDictionary() {
			mixed = append(mixed, bank.Filter{Target: i % 4, Settings: bank.Settings{Algorithm: a, Seed: uint64(i)}})
		}
	}
	configs["every algorithm"] = bank.Config{Filters: append(mixed, crossed[0], bank.Filter{Target: 3})}
	for name, c := range configs {
		c.Channels, c.Features, c.Lags, c.Runtime = 4, 14, 3, runtime
		configs[name] = c
	}
	return configs
}
