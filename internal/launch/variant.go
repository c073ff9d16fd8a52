package launch

import (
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

const (
	// MaxRows is the most rows that one launch may step.
	MaxRows = 256

	warp = 32
	// shortLags is kShortLags in features.cuh.
	shortLags = 8
	// maxSharedBytes is the 48 KiB that a block may have on every card without asking for more, less the one
	// that newer cards reserve for themselves.
	maxSharedBytes = 47 << 10
)

// Variant is one of the step kernels in step.cuh.
type Variant struct {
	Model Model
	// Features is the most that it takes, and Threads is how many step one filter.
	Features, Threads int
	// ShortLine kernels take only a filter's own past, at a horizon of 1 and up to 8 lags.
	ShortLine bool
}

// Variants lists the step kernels, the fastest first.
func Variants() []Variant {
	both := func(m Model, features, threads int) []Variant {
		return []Variant{{m, features, threads, true}, {m, features, threads, false}}
	}
	return slices.Concat(
		both(Chip, 16, 8), both(Chip, 32, 16), both(Chip, 48, 16), both(Chip, 64, 32),
		both(Chip, 80, 64), both(Chip, 96, 96), both(Chip, 104, 128), both(Chip, 128, 128),
		// The last is for delay lines so long that only half as many warps have room beside them.
		[]Variant{{Memory, 256, 128, false}, {Memory, 1024, 256, false}, {Memory, 1024, 128, false}},
		both(Free, 64, 8), both(Free, 256, 32),
		[]Variant{{Free, 1024, 128, false}, {Free, 4096, 256, false}, {Free, 16384, 512, false}},
	)
}

// Choose returns the fastest kernel for a shape. Kernels round differently, so the choice depends on nothing
// else: not on the block, the number of filters or the device.
func Choose(s backend.Shape) (Variant, error) {
	if s.Rule.HasDictionary() {
		return Variant{}, fmt.Errorf("qkrls and krmc grow a dictionary in float64, and run only on the CPU: " +
			"use the cpu backend, or an algorithm with random features")
	}
	short := s.Sources == 0 && s.Horizon == 1 && s.Lags <= shortLags
	for _, v := range Variants() {
		if (v.Model != Free) == s.Rule.HasMatrix() && s.Features() <= v.Features && (short || !v.ShortLine) &&
			v.SharedBytes(s, MaxRows) <= maxSharedBytes {
			return v, nil
		}
	}
	return Variant{}, fmt.Errorf("no kernel takes %d features, %d inputs and a horizon of %d: "+
		"the limits are %d features with a matrix and %d without, %d inputs and a horizon of %d",
		s.Features(), s.Inputs(), s.Horizon,
		backend.MaxMatrixFeatures, backend.MaxFeatures, backend.MaxInputs, backend.MaxHorizon)
}

// Name is the kernel's symbol in Fatbin.
func (v Variant) Name() string {
	lines := "AnyLines"
	if v.ShortLine {
		lines = "ShortLine"
	}
	return fmt.Sprintf("step%s%dx%d%s", v.Model, v.Features, v.Threads, lines)
}

// BlockThreads is the size of a block, which is at least a warp.
func (v Variant) BlockThreads() int { return max(v.Threads, warp) }

// BlockFilters is the number of filters that a block steps.
func (v Variant) BlockFilters() int { return v.BlockThreads() / v.Threads }

// SharedWords is the shared memory that one filter needs in a launch of the given rows.
func (v Variant) SharedWords(s backend.Shape, rows int) int {
	words, warps := 0, v.BlockThreads()/warp
	if warps > 1 {
		words += 2 * warps * 4 // Team::kSharedWords
	}
	if !v.ShortLine {
		words += rows + Layout{s}.lineWords()
	}
	switch v.Model {
	case Chip:
		words = max(words+2*roundUp(v.Features, v.Threads), v.Features*(v.Features+1)/2)
	case Memory:
		words += (2 + warps) * roundUp(s.Features(), warp)
	}
	return roundUp(words, 4)
}

// SharedBytes is the shared memory of a whole block.
func (v Variant) SharedBytes(s backend.Shape, rows int) int {
	return 4 * v.BlockFilters() * v.SharedWords(s, rows)
}
