package lanes

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// InstructionSet is a kernel and the number of filters in its groups.
type InstructionSet struct {
	Name  string
	Lanes int
	step  func(*layout.Call)
	spin  func(rounds int)
	// narrower, if not nil, gives the same bits with half the lanes.
	narrower *InstructionSet
}

// InstructionSets returns those that this processor runs, fastest first.
func InstructionSets() []InstructionSet {
	return append(vectorSets(), InstructionSet{Name: "portable", Lanes: 1, step: stepPortable, spin: spinPortable})
}

// forBank spares a small bank the work of lanes that would stay empty, and lets it use more threads.
// It also halves a group that is well beyond the second cache, where memory and not arithmetic is the limit.
func (s InstructionSet) forBank(g *layout.Geometry, filters, threads int) InstructionSet {
	const largestGroup = 3 << 19
	if s.narrower != nil && (filters <= s.narrower.Lanes*threads || 4*g.GroupSlots*s.Lanes > largestGroup) {
		return *s.narrower
	}
	return s
}
