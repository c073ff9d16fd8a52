package backend

import "github.com/rffbank/rffbank/internal/engine/arbiter"

// State is one filter in the form that all backends exchange. It is float64 so that the reference loses
// nothing; a float32 backend rounds on import and exports exactly what it holds.
type State struct {
	Model
	Past
	// Resets counts the times the model turned non-finite and was cleared.
	Resets uint32
	// Arbiter is zero unless the spec has Outputs.
	Arbiter arbiter.State
}

// Model is what a filter has learned.
type Model struct {
	// Matrix is the lower triangle of R/Decay by rows: element (i, j ≤ i) is at i(i+1)/2 + j.
	Matrix []float64
	// Decay, in (0, 1], is the forgetting not yet multiplied into Matrix.
	Decay float64
	// W has Shape.Features values. So have S and P if the rule has a matrix; if not, they are empty.
	W, S, P []float64
	Delta   float64

	Centring
	Dictionary Dictionary
}

// Dictionary is the model of a kernel rule with k centres. A part that the rule does not use is empty.
type Dictionary struct {
	// Centres is k × n.
	Centres      []float64
	Coefficients []float64
	// Samples has a value for each centre: under QKRLS the count of its samples, and under KCG its target.
	Samples []float64
	// Square is k × k: under KCG the kernel matrix, and otherwise the inverse that the rule keeps.
	Square []float64
}

// NewState returns the state of a filter that has seen nothing, in units that leave samples as they are.
func (s Shape) NewState(matrix bool) State {
	m := s.Features()
	st := State{Model: Model{Decay: 1, W: make([]float64, m)}, Past: s.NewPast()}
	if s.Rule.HasMatrix() {
		st.S, st.P = make([]float64, m), make([]float64, m)
	}
	if s.Centred {
		st.Mean, st.Rest, st.Smooth = make([]float64, m), make([]float64, m), make([]float64, m)
	}
	if s.Rule.HasMatrix() && matrix {
		st.Matrix = make([]float64, s.Triangle())
	}
	return st
}

// Clear forgets all that was learned.
func (m *Model) Clear() {
	clear(m.Matrix)
	clear(m.W)
	clear(m.S)
	clear(m.P)
	m.forgetMeans()
	m.Decay, m.Delta, m.Dictionary = 1, 0, Dictionary{}
}

// CopyFrom makes st equal to src without sharing memory. A nil Matrix in st stays nil, and one in src
// stands for zeros.
func (st *State) CopyFrom(src *State) {
	if src.Matrix == nil {
		clear(st.Matrix)
	}
	copy(st.Matrix, src.Matrix)
	copy(st.W, src.W)
	copy(st.S, src.S)
	copy(st.P, src.P)
	st.Decay, st.Delta, st.Resets, st.Arbiter = src.Decay, src.Delta, src.Resets, src.Arbiter
	st.copyMeans(&src.Centring)
	st.Past.CopyFrom(&src.Past)
	to, from := &st.Dictionary, &src.Dictionary
	to.Centres = append(to.Centres[:0], from.Centres...)
	to.Coefficients = append(to.Coefficients[:0], from.Coefficients...)
	to.Samples = append(to.Samples[:0], from.Samples...)
	to.Square = append(to.Square[:0], from.Square...)
}
