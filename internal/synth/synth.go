// Package synth generates the signals of the demo, the tests and the paper's experiments.
//
// Every generator is a function of its arguments alone: those that draw random numbers take a seed.
// A signal is one channel of float64; Interleave turns several into the block that a bank reads.
package synth

import "math/rand/v2"

// Each generator draws from its own stream, so that one seed given to two of them
// does not make their outputs dependent.
const (
	noiseStream uint64 = iota + 1
	ecgStream
	eegStream
	damageStream
	arrayStream
	hissStream
	speechStream
	echoStream
)

func newRand(seed, stream uint64) *rand.Rand {
	// PCG does not scramble its seed, and callers pass 0, 1, 2, …
	const goldenRatio = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG((seed+1)*goldenRatio, stream*goldenRatio))
}
