package bank_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

func timeStep(b *testing.B, of *bank.Bank, block bank.Block) float64 {
	start := time.Now()
	err := of.StepBlock(b.Context(), block)
	elapsed := time.Since(start)
	require.NoError(b, err)
	return elapsed.Seconds()
}

// BenchmarkSparseStep reports the time of a row in which a random 1% of 10,000 series have a sample, over that of a full one.
func BenchmarkSparseStep(b *testing.B) {
	const channels = 10_000
	rng := rand.New(rand.NewPCG(1, 1))
	series := open(b, bank.Config{Channels: channels, Runtime: onCPU}, tones(1000, channels))
	timeStep(b, series, sparse(channels, 1, rng))
	var few, all float64
	for b.Loop() {
		few += timeStep(b, series, sparse(channels, 0.01, rng))
		full := sparse(channels, 1, rng)
		full.Lengths = nil
		all += timeStep(b, series, full)
	}
	b.ReportMetric(few/all, "of-a-full-step")
}

// BenchmarkManyShapes reports the time of a bank of 60 shapes, over the sum of their times alone on one thread
// divided by the threads.
func BenchmarkManyShapes(b *testing.B) {
	const shapes, each, rows = 60, 5, 256
	in := tones(rows, shapes*each)
	config := bank.Config{Channels: shapes * each, Runtime: onCPU}
	for c := range config.Channels {
		k := c % shapes
		config.Filters = append(config.Filters, bank.Filter{Target: c, Settings: bank.Settings{Features: 16 << (k % 4), Lags: 1 + k/4}})
	}
	mixed := open(b, config, in)
	var alone []*bank.Bank
	for _, f := range config.Filters[:shapes] {
		alone = append(alone, open(b, bank.Config{Channels: each, Settings: f.Settings, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1}}, tones(rows, each)))
	}
	wide, narrow := bank.Block{In: in, Out: make([]float32, len(in))}, bank.Block{In: tones(rows, each), Out: make([]float32, rows*each)}
	var together, apart float64
	for b.Loop() {
		together += timeStep(b, mixed, wide)
		for _, one := range alone {
			apart += timeStep(b, one, narrow)
		}
	}
	b.ReportMetric(together/(apart/float64(runtime.GOMAXPROCS(0))), "of-ideal")
}

// BenchmarkJobs reports each job's speed with default settings, as a share of predict's, on one thread.
// The plain filter is predict with no check on its output.
func BenchmarkJobs(b *testing.B) {
	const channels, rows = 513, 256
	base := bank.Config{Channels: channels, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1}}
	for c := 1; c < channels; c++ {
		base.Filters = append(base.Filters, bank.Filter{Target: c})
	}
	plain, clean, cancel := base, base, base
	plain.Plain = true
	clean.Job = bank.Clean
	cancel.Job, cancel.Filters = bank.Cancel, nil
	for _, f := range base.Filters {
		cancel.Filters = append(cancel.Filters, bank.Filter{Target: f.Target, Inputs: []int{0}})
	}

	block := bank.Block{In: tones(rows, channels), Out: make([]float32, rows*len(base.Filters))}
	banks := map[string]*bank.Bank{}
	for name, config := range map[string]bank.Config{"predict": base, "plain": plain, "clean": clean, "cancel": cancel} {
		banks[name] = open(b, config, block.In)
	}
	seconds := map[string]float64{}
	for b.Loop() {
		for name, one := range banks {
			seconds[name] += timeStep(b, one, block)
		}
	}
	for _, name := range []string{"plain", "clean", "cancel"} {
		b.ReportMetric(seconds["predict"]/seconds[name], name+"/predict")
	}
}

// BenchmarkEcho reports how many times faster than real time the default cancel job is on one thread, with
// 128 lags of one reference and one channel at 48 kHz. A block is 10 ms, and the median one counts.
func BenchmarkEcho(b *testing.B) {
	const rate, rows, delay = 48_000, 480, 100
	rng, in := rand.New(rand.NewPCG(1, 1)), make([]float32, 2*rate)
	for t := range rate {
		in[2*t] = float32(rng.NormFloat64())
		in[2*t+1] = 0.5*in[2*max(t-delay, 0)] + 0.01*float32(rng.NormFloat64())
	}
	echo := open(b, bank.Config{
		Channels: 2, Job: bank.Cancel, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}},
		Settings: bank.Settings{Lags: 128}, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1},
	}, in)
	out := make([]float32, rows)
	var seconds []float64
	for b.Loop() {
		from := len(seconds) * rows % rate
		seconds = append(seconds, timeStep(b, echo, bank.Block{In: in[2*from:][:2*rows], Out: out}))
	}
	slices.Sort(seconds)
	b.ReportMetric(float64(rows)/rate/seconds[len(seconds)/2], "times-real-time")
}
