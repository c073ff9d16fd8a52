package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// InstructionSet is the kernels for one kind of vector register.
type InstructionSet struct {
	Name  string
	Lanes int
	// across has a filter in each lane, and along lays the lanes along one filter. Portable Go has only the first.
	across, along routines
	spin          func(*layout.Call)
	leaks         leakRoutines
	// narrower, if not nil, gives the same bits with half the lanes.
	narrower *InstructionSet
}

// routines step a group, and store the update that it owes its matrices.
type routines struct{ step, settle func(*layout.Call) }

// InstructionSets returns those that this processor runs, fastest first.
func InstructionSets() []InstructionSet {
	return append(vectorSets(), InstructionSet{
		Name: "portable", Lanes: 1, across: routines{stepPortable, settlePortable}, spin: spinPortable,
		leaks: leakRoutines{multiplyOnePortable, multiplyFourPortable, dotsPortable, cosinesPortable, subtractPortable, beginLessonPortable, learnPortable, choosePortable},
	})
}

// kernel is how one section is stepped.
type kernel struct {
	routines
	geometry layout.Geometry
	// lanes is the number of filters in a group.
	lanes int
}

// mostAcross is the most features of a filter with a matrix that shares its registers with others. Up to here that
// is faster in a full bank. Beyond it the matrices of a group no longer fit the second cache with room to spare.
const mostAcross = 128

// kernelFor chooses between across and along by the shape alone, because they round differently. Across filters,
// it spares a small section the work of lanes that would stay empty, and lets a small bank use all its threads.
func (s InstructionSet) kernelFor(shape backend.Shape, filters, filtersPerThread int) kernel {
	// Along one filter, the two weights of a pair would be in different lanes.
	if s.along.step != nil && !shape.Paired && shape.Rule.HasMatrix() && shape.Features() > mostAcross {
		return kernel{s.along, layout.NewGeometry(shape, s.Lanes), 1}
	}
	if s.narrower != nil && min(filters, filtersPerThread) <= s.narrower.Lanes {
		s = *s.narrower
	}
	return kernel{s.across, layout.NewGeometry(shape, 0), s.Lanes}
}
