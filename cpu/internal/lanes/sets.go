package lanes

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// InstructionSet is a kernel and the number of filters in its groups.
type InstructionSet struct {
	Name  string
	Lanes int
	step  func(*layout.Call)
	spin  func(*layout.Call)
	// narrower, if not nil, gives the same bits with half the lanes.
	narrower *InstructionSet
}

// InstructionSets returns those that this processor runs, fastest first.
func InstructionSets() []InstructionSet {
	return append(vectorSets(), InstructionSet{Name: "portable", Lanes: 1, step: stepPortable, spin: spinPortable})
}

// forSection spares a small section the work of lanes that would stay empty, and lets a small bank use all
// its threads. It also halves a group that is well beyond the second cache, where memory is the limit.
func (s InstructionSet) forSection(g *layout.Geometry, filters, filtersPerThread int) InstructionSet {
	const largestGroup = 3 << 19
	if s.narrower != nil && (min(filters, filtersPerThread) <= s.narrower.Lanes || 4*g.GroupSlots*s.Lanes > largestGroup) {
		return *s.narrower
	}
	return s
}
