package bank_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

// BenchmarkCalibrate reports one thread's time for each sample of a window of 1000 rows.
func BenchmarkCalibrate(b *testing.B) {
	const channels, rows = 8192, 1000
	rng := rand.New(rand.NewPCG(1, 1))
	window := make([]float32, rows*channels)
	for i := range window {
		window[i] = float32(rng.NormFloat64())
	}
	fresh := open(b, bank.Config{Channels: channels, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1}}, nil)
	for b.Loop() {
		require.NoError(b, fresh.Calibrate(window))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(window)), "ns/sample")
}
