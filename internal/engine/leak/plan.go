// Package leak learns how references leak into targets, and subtracts the leaks. It is the engine of cancel.
//
// Targets that read the same references share all that depends only on those: the features, and for each candidate one
// matrix R of their products. Learning goes in runs of RunRows. For each run, the host works out the gains R⁻¹z once.
// A backend's Targets then move each target's own weights by those gains and by its own Cauchy loss, choose among its
// candidates, and subtract the estimate within package bound. So a target costs three multiply-adds a feature for each
// sample, and its bits do not depend on the other targets. docs/algorithms.md has the equations.
package leak

import "github.com/rffbank/rffbank/internal/engine/backend"

// Basis is one set of features: the cosines of its map, and then its n taps over √n.
type Basis struct {
	// Taps count the references from 1.
	Taps []backend.Tap
	Map  backend.FeatureMap
}

// Cosines counts the random features.
func (b *Basis) Cosines() int { return len(b.Map.Phase) }

// Features counts them all.
func (b *Basis) Features() int { return b.Cosines() + len(b.Taps) }

// Candidate is one way to learn a leak.
type Candidate struct {
	// Basis indexes Plan.Bases.
	Basis int
	// Steps learns from the differences between rows, which suits a reference whose sharp features leak. Otherwise
	// it learns from each run less its mean, which suits one whose fastest part is its own noise.
	Steps bool
	// Wary learns little from a step that is far larger than the others of its run. It is for Steps. That suits a
	// reference whose spikes are its own, and wastes those of one that leaks them.
	Wary bool
	// Squared takes every error at its size, in place of the Cauchy loss.
	Squared bool
	// Forget is λ. Ridge is added to R's diagonal, as a share of its trace.
	Forget, Ridge float64
	// Handicap is the lead that it needs over doing nothing, in the units of Standing.Regret. It is above 0.
	Handicap float64
}

// Plan is what the targets of some references have in common. Make one with NewPlan.
type Plan struct {
	References int
	Bases      []Basis
	Candidates []Candidate

	// Features counts those of all the bases, which lie end to end. BasisAt has the first of each.
	Features int
	BasisAt  []int
	// Weights counts those of all the candidates, which lie end to end. Spans places each candidate.
	Weights int
	Spans   []Span
	// RunLength counts the numbers in a Run. From MovesAt on it has one for each feature: how far its mean then moves.
	RunLength, MovesAt int
	// Past is the longest lag.
	Past int
}

// Span says where a candidate's numbers are.
type Span struct {
	// Count is that of its features, the first of which is Feature. Its first weight is Weight.
	Count, Feature, Weight int
	// Lesson is where its Lesson starts in a Run.
	Lesson int
}

// NewPlan lays out the candidates of so many references.
func NewPlan(references int, bases []Basis, candidates []Candidate) *Plan {
	p := &Plan{References: references, Bases: bases, Candidates: candidates}
	for _, b := range bases {
		p.BasisAt = append(p.BasisAt, p.Features)
		p.Features += b.Features()
		for _, tap := range b.Taps {
			p.Past = max(p.Past, tap.Lag)
		}
	}
	p.MovesAt = FeaturesAt + p.Features*RunRows
	p.RunLength = p.MovesAt + padded(p.Features)
	for _, c := range candidates {
		count := bases[c.Basis].Features()
		p.Spans = append(p.Spans, Span{Count: count, Feature: p.BasisAt[c.Basis], Weight: p.Weights, Lesson: p.RunLength})
		p.Weights += count
		p.RunLength += GainsAt + count*RunRows
	}
	return p
}

// padded rounds a count up to whole vectors.
func padded(count int) int { return (count + RunRows - 1) / RunRows * RunRows }
