// Package cpu holds the backends that need no cgo: a plain float64 reference, and a tuned float32 backend.
// Programs use them through package bank.
package cpu

import (
	"slices"

	"github.com/rffbank/rffbank/cpu/internal/lanes"
	"github.com/rffbank/rffbank/cpu/internal/reference"
	"github.com/rffbank/rffbank/internal/backend"
)

// NewReference returns the float64 backend that all others are checked against. It runs every rule.
func NewReference(spec backend.Spec, threads int) backend.Backend {
	return reference.New(spec, threads)
}

// ReferenceBytes is about the memory that NewReference takes, once any dictionaries are full.
func ReferenceBytes(spec backend.Spec) float64 {
	each := spec.Triangle() + 5*spec.Features() + spec.Lines()*(spec.Depth()+4) + spec.Centres*(spec.Centres*5/4+spec.Inputs()+6) + 100
	return 8 * float64(each) * float64(len(spec.Filters))
}

// New returns the float32 backend, on one of InstructionSets. It runs every rule that keeps no dictionary.
func New(spec backend.Spec, threads int, instructionSet string) backend.Backend {
	return lanes.New(spec, threads, named(instructionSet))
}

// Bytes is about the memory that New takes.
func Bytes(spec backend.Spec, instructionSet string) float64 {
	return lanes.Bytes(spec, named(instructionSet))
}

// InstructionSets lists those that this processor runs, fastest first. The last is "portable".
func InstructionSets() []string {
	var names []string
	for _, set := range lanes.InstructionSets() {
		names = append(names, set.Name)
	}
	return names
}

// PeakMultiplyAdds measures the float32 multiply-adds a second that one core can do, in under half a second.
func PeakMultiplyAdds(instructionSet string) float64 { return named(instructionSet).PeakMultiplyAdds() }

func named(name string) lanes.InstructionSet {
	return lanes.InstructionSets()[slices.Index(InstructionSets(), name)]
}
