package cpu

import (
	"github.com/rffbank/rffbank/cpu/internal/reference"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// NewCanceller returns one on one of InstructionSets, or on the reference.
func NewCanceller(spec leak.Spec, instructionSet string) leak.Canceller {
	if instructionSet == Float64 {
		return leak.New(spec, func() leak.Algebra[float64] { return reference.Algebra{} }, reference.NewTargets(spec))
	}
	set := named(instructionSet)
	return leak.New(spec, set.NewAlgebra, set.NewTargets(spec))
}

// NewAlgebra returns the arithmetic of a canceller's references, on the fastest instruction set. A GPU's canceller uses it too.
func NewAlgebra() leak.Algebra[float32] { return named(InstructionSets()[0]).NewAlgebra() }
