package bank_test

import (
	"testing"
	"time"

	"github.com/rffbank/rffbank/bank"
)

// BenchmarkFleetChurn replaces series in a fleet of 100,000. Each operation is two changes: a removal and an addition.
// The time includes what the next step spends on making the new filters. It needs about 1.2 GB.
//
//	go test ./bank -run '^$' -bench FleetChurn -benchtime 500000x
func BenchmarkFleetChurn(b *testing.B) {
	const size = 100_000
	empty := heapBytes()
	ch := newChurn(b, bank.Config{Coverage: 0.99}, size)
	fullStep := time.Duration(1 << 62)
	for range 5 {
		start := time.Now()
		ch.step(ch.samples)
		fullStep = min(fullStep, time.Since(start))
	}
	before := heapBytes() - empty
	for b.Loop() {
		// Its first sample has the new series made, one at a time, which is the dearest way.
		ch.step(ch.replace(bank.Settings{}))
	}
	b.ReportMetric(fullStep.Seconds()*1000, "ms/full-step")
	b.ReportMetric(b.Elapsed().Seconds()/float64(2*b.N)/fullStep.Seconds(), "full-steps/change")
	b.ReportMetric(before/1e6, "MB-before")
	b.ReportMetric((heapBytes()-empty)/1e6, "MB-after")
}
