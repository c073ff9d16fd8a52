package launch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// Model is where a kernel keeps a filter's matrix.
type Model string

// The values are spelled as in step.cuh.
const (
	Chip   Model = "Chip"   // in registers, for a whole launch
	Memory Model = "Memory" // in device memory, swept once a step
	Free   Model = "Free"   // the rule has no matrix
)

// Lines is where a kernel keeps a filter's delay lines.
type Lines string

// The values are spelled as in lines.cuh.
const (
	ShortLine Lines = "ShortLine" // in registers: only the newest ShortLags of the filter's own past
	AnyLines  Lines = "AnyLines"  // in device memory, for any taps
)

// MaxRows is the most rows that one launch may step.
const MaxRows = 256

// Variant is one of the step kernels.
type Variant struct {
	Model Model
	// Features is the most that it takes, and Threads is how many step one filter.
	Features, Threads int
	Lines             Lines
	// Resident is the most blocks that can share a multiprocessor without spilling a register.
	Resident int
}

// Variants lists the step kernels, the fastest first.
func Variants() []Variant {
	return []Variant{
		{Chip, 16, 8, ShortLine, 16}, {Chip, 16, 8, AnyLines, 16},
		{Chip, 32, 16, ShortLine, 12}, {Chip, 32, 16, AnyLines, 12},
		{Chip, 48, 16, ShortLine, 8}, {Chip, 48, 16, AnyLines, 8},
		{Chip, 64, 32, ShortLine, 8}, {Chip, 64, 32, AnyLines, 8},
		{Chip, 80, 64, ShortLine, 4}, {Chip, 80, 64, AnyLines, 4},
		{Chip, 96, 96, ShortLine, 4}, {Chip, 96, 96, AnyLines, 2},
		{Chip, 104, 128, ShortLine, 3}, {Chip, 104, 128, AnyLines, 2},
		{Chip, 128, 128, ShortLine, 2}, {Chip, 128, 128, AnyLines, 2},
		{Memory, 256, 128, AnyLines, 5},
		{Memory, 1024, 256, AnyLines, 2},
		{Free, 64, 8, ShortLine, 12}, {Free, 64, 8, AnyLines, 16},
		{Free, 256, 32, AnyLines, 16},
		{Free, 1024, 128, AnyLines, 6},
		{Free, 4096, 256, AnyLines, 2},
		{Free, 16384, 512, AnyLines, 1},
	}
}

// Choose returns the fastest kernel for a shape. Kernels round differently, so the choice depends on nothing
// else: not on the block, the number of filters or the device.
func Choose(s backend.Shape) (Variant, error) {
	if s.Rule.HasDictionary() {
		return Variant{}, errors.New("a dictionary grows in float64, and runs only on the CPU: " +
			"use the cpu backend, or an algorithm with random features")
	}
	short := len(s.Taps) <= ShortLags && s.Horizon == 1 && slices.Equal(s.Taps, backend.OwnPast(len(s.Taps), 1))
	for _, v := range Variants() {
		if (v.Model != Free) == s.Rule.HasMatrix() && s.Features() <= v.Features && (short || v.Lines == AnyLines) {
			return v, nil
		}
	}
	return Variant{}, fmt.Errorf("no kernel takes %d features: the limits are %d with a matrix and %d without",
		s.Features(), backend.MaxMatrixFeatures, backend.MaxFeatures)
}

// Name is the kernel's symbol in Fatbin.
func (v Variant) Name() string {
	return fmt.Sprintf("step%s%dx%d%s", v.Model, v.Features, v.Threads, v.Lines)
}

// BlockThreads is the size of a block, which is at least a warp.
func (v Variant) BlockThreads() int { return max(v.Threads, Warp) }

// BlockFilters is the number of filters that a block steps.
func (v Variant) BlockFilters() int { return v.BlockThreads() / v.Threads }

// SharedWords is the shared memory that one filter needs.
func (v Variant) SharedWords(s backend.Shape) int {
	words, warps := 0, v.BlockThreads()/Warp
	if warps > 1 {
		words += 2 * warps * MostSums // Team::kSharedWords
	}
	if v.Lines == AnyLines {
		words += len(s.Taps)
	}
	switch v.Model {
	case Chip:
		words = max(words+2*roundUp(v.Features, v.Threads), v.Features*(v.Features+1)/2)
	case Memory:
		words += (2 + warps) * roundUp(s.Features(), Warp)
	}
	return roundUp(words, 4)
}

// SharedBytes is the shared memory of a whole block.
func (v Variant) SharedBytes(s backend.Shape) int {
	return 4 * v.BlockFilters() * v.SharedWords(s)
}
