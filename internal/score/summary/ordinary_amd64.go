package summary

import "golang.org/x/sys/cpu"

const vectorChannels = 4

var hasVectors = cpu.X86.HasAVX2

// addVectors is addScalars, bit for bit, on vectorChannels at a time. It stops before the first vector
// that is not whole, or in which addScalars would stop.
//
//go:noescape
func addVectors(o *ordinary, in, base, out, aim []float32, c int) int
