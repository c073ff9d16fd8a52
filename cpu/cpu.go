// Package cpu holds the backends that need no cgo: a plain float64 reference, and a tuned float32 backend.
// Programs use them through package bank.
package cpu

import (
	"slices"

	"github.com/rffbank/rffbank/cpu/internal/lanes"
	"github.com/rffbank/rffbank/cpu/internal/reference"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Float64 stands in for an instruction set, to run every filter on the reference that all backends are checked against.
const Float64 = "float64"

// New returns a backend on one of InstructionSets. Filters that keep a dictionary run on the reference.
func New(spec backend.Spec, threads int, instructionSet string) backend.Backend {
	sections, places := spec.Sections(0, len(spec.Filters))
	threads = min(threads, len(spec.Filters))
	e := &engine{places: places}
	for _, s := range sections {
		if isFloat64(s.Shape, instructionSet) {
			e.sections = append(e.sections, reference.New(&spec, s))
		} else {
			e.sections = append(e.sections, lanes.New(&spec, s, named(instructionSet), threads))
		}
	}
	if spec.Outputs != nil {
		e.arbiters = newArbiters(&spec)
	}
	e.start(threads)
	return e
}

func isFloat64(shape backend.Shape, instructionSet string) bool {
	return instructionSet == Float64 || shape.Rule.HasDictionary()
}

// Bytes is about the memory that New takes, once any dictionaries are full.
func Bytes(spec backend.Spec, threads int, instructionSet string) (bytes float64) {
	sections, _ := spec.Sections(0, len(spec.Filters))
	for _, s := range sections {
		if isFloat64(s.Shape, instructionSet) {
			bytes += reference.Bytes(s)
		} else {
			bytes += lanes.Bytes(&spec, s, named(instructionSet), min(threads, len(spec.Filters)))
		}
	}
	return bytes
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
