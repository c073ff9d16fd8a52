package launch

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// SharedBytes is the shared memory of a whole block.
func (v Variant) SharedBytes(s backend.Shape) int {
	return 4 * v.BlockFilters() * v.SharedWords(s)
}

// SharedWords is the shared memory that one filter needs. A step has the team's part, the model's and the lines',
// in that order. Before and after the steps, a matrix passes through all of it.
func (v Variant) SharedWords(s backend.Shape) int {
	words := max(v.teamWords()+v.modelWords(s)+v.linesWords(s), v.stagingWords())
	if v.Model.isTriangle() {
		// The teams of a warp then start in different banks, of which there are as many as lanes.
		return scalar.RoundUp(words, Warp) + max(v.Threads, 4)
	}
	return scalar.RoundUp(words, 4)
}

// teamWords is Team::kSharedWords.
func (v Variant) teamWords() int {
	if warps := v.BlockThreads() / Warp; warps > 1 {
		return 2 * warps * MostSums
	}
	return 0
}

// modelWords is what the model's sharedWords returns.
func (v Variant) modelWords(s backend.Shape) int {
	switch {
	case v.Model.isTriangle() && v.Threads > 1:
		// There is a Strand of trianglematrix.cuh for each thread along the side of the team's square.
		side := int(math.Sqrt(float64(v.Threads)))
		return side * (2*side + side*(side+1) + 2) * v.partWords()
	case v.Model.onChip():
		return 2 * scalar.RoundUp(v.Features, v.Threads)
	case v.Model.inMemory():
		return (2 + v.BlockThreads()/Warp) * scalar.RoundUp(s.Features(), Warp)
	}
	return 0
}

func (v Variant) linesWords(s backend.Shape) int {
	switch {
	case v.Lines == AnyLines:
		return len(s.Taps)
	case v.Lines == LinearLines:
		return s.History().Length
	case v.Lines == RingLines:
		return s.History().Length + len(s.Taps)
	case v.Lines == ShortLine && v.Model.isTriangle():
		return v.mapWords(ShortLags)
	case v.Lines == ShortLine:
		return 0
	}
	// These are the parts of LinesOnChip::Shared.
	const input, beforeTaps = 8, 4
	words := input*v.chipInputs() + beforeTaps + scalar.RoundUp(v.chipTaps(), 4) + v.mapWords(scalar.RoundUp(len(s.Taps), 4))
	if v.Lines == CentredLines {
		words += 3 * v.Threads * v.partWords()
	}
	return words
}

// mapWords is the size of a SharedMap: a vector of phases, and one of frequencies for each tap.
func (v Variant) mapWords(taps int) int { return (1 + taps) * v.Threads * v.partWords() }

// partWords is the size of a Part, which holds one thread's elements of a vector.
func (v Variant) partWords() int { return scalar.RoundUp(v.Features/v.Threads, 4) }

// stagingWords is the most of a matrix that is in shared memory at once.
func (v Variant) stagingWords() (words int) {
	triangle := func(rows int) int { return rows * (rows + 1) / 2 }
	if v.Model.onChip() {
		return triangle(v.Features)
	}
	for top := 0; v.Model.isTriangle() && top < v.Features; top += BandRows {
		words = max(words, triangle(min(top+BandRows, v.Features))-triangle(top))
	}
	return words
}
