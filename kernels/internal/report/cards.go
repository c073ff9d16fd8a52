package main

import (
	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/kernels/internal/timing"
)

// multiprocessor is what bounds the warps that run at once.
type multiprocessor struct {
	arch                               string
	sharedBytes, mostWarps, mostBlocks int
}

var (
	ampere = multiprocessor{"sm_80", 164 << 10, 64, 32}
	hopper = multiprocessor{"sm_90", 228 << 10, 64, 32}
	// Ada runs the code for sm_80, but the model knows only that for sm_90.
	ada = multiprocessor{"sm_90", 100 << 10, 48, 24}
)

// residentWarps follows cuda_occupancy.h.
func (m multiprocessor) residentWarps(blockThreads, blockBytes, registers int) int {
	const (
		warp, partitions, partitionRegisters = 32, 4, 16384
		registerUnit, sharedUnit, reserved   = 8, 128, 1024
	)
	blockWarps := blockThreads / warp
	byRegisters := partitions * (partitionRegisters / (warp * scalar.RoundUp(registers, registerUnit)))
	byShared := m.sharedBytes / scalar.RoundUp(blockBytes+reserved, sharedUnit)
	return blockWarps * min(min(byRegisters, m.mostWarps)/blockWarps, byShared, m.mostBlocks)
}

// card is one that jobs are modelled on.
type card struct {
	name string
	multiprocessor
	timing.Assumptions
	multiprocessors int
	hertz           float64
	// These are bytes a second. Device memory has three quarters of its rating, and the link to pinned memory
	// five eighths of its, each way.
	memory, link float64
}

var (
	h100    = card{"H100", hopper, timing.Pessimistic, 132, 1.755e9, 2.5e12, 40e9}
	geForce = card{"RTX 4090", ada, timing.NarrowBanks, 128, 2.52e9, 0.75e12, 20e9}
)

// callSeconds is a guess at one of the driver's calls, with the delay before its work starts.
const callSeconds = 5e-6
