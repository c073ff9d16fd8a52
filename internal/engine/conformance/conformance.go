// Package conformance holds any backend to the float64 reference. The tests of each backend and
// `gpubench verify` run the same cases.
//
// Conjugate-gradient trajectories are chaotic: two runs that differ by one rounding part within 50 steps,
// and stay equally good. So short runs are compared value by value from a common state, long runs by their
// invariants and their mean squared error, and a backend with itself bit for bit.
package conformance

import (
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Size is how much work the cases do.
type Size int

const (
	// Tiny suits a backend that takes only thousands of steps a second.
	Tiny Size = iota
	// Full takes some millions of steps.
	Full
)

func (s Size) pick(tiny, full int) int {
	if s == Tiny {
		return tiny
	}
	return full
}

// Case is one check. Run returns the first mismatch.
type Case struct {
	Name string
	Run  func(backend.Factory) error
}

// Cases returns the suite.
func Cases(size Size) []Case {
	var cases []Case
	add := func(group string, shapes []backend.Shape, run func(backend.Factory, backend.Shape, Size) error) {
		for _, s := range shapes {
			cases = append(cases, Case{group + "/" + describe(s), func(f backend.Factory) error { return run(f, s, size) }})
		}
	}
	add("steps", stepShapes(size), checkSteps)
	add("centred", centredShapes(size), checkCentred)
	cases = append(cases, arbiterCases(size)...)
	add("bounds", boundShapes(), checkBounds)
	add("reset", resetShapes(), checkReset)
	cases = append(cases, guardCases()...)
	add("sums", sumShapes(size), checkSums)
	add("mse", mseShapes(size), checkMSE)
	add("feeding", feedingShapes(size), checkFeeding)
	add("lengths", feedingShapes(size), checkLengths)
	add("ahead", aheadShapes(), checkAhead)
	add("wiring", wiringShapes(size), checkWiring)
	cases = append(cases, Case{"shapes/mixed", func(f backend.Factory) error { return checkMixedShapes(f, size) }})
	cases = append(cases, kalmanCases(size)...)
	add("hard", hardShapes(size), checkHardChannels)
	return cases
}
