package backend

// State is one filter in the form that all backends exchange. It is float64 so that the reference loses
// nothing; a float32 backend rounds on import and exports exactly what it holds.
type State struct {
	// Matrix is the lower triangle of R/Decay by rows: element (i, j ≤ i) is at i(i+1)/2 + j.
	Matrix []float64
	// Decay, in (0, 1], is the forgetting not yet multiplied into Matrix.
	Decay float64
	// W has Shape.Features values. So have S and P if the rule has a matrix; if not, they are empty.
	W, S, P []float64
	Delta   float64

	// Line is Shape.Lines × Shape.Depth calibrated samples, each line's newest first.
	Line []float64
	// Target is the target channel. Its gauge watches the error of an own-past filter.
	Target Channel
	// Inputs has Shape.Sources channels. Their gauges watch the jump from sample to sample.
	Inputs []Channel
	// Held is the newest value of an own-past delay line that does not stand in for a missing sample.
	Held float64
	// Resets counts the times the model turned non-finite and was cleared.
	Resets uint32

	Dictionary Dictionary
}

// Channel is what a filter keeps about a channel that it reads.
type Channel struct {
	Calibration
	Gauge
}

// Calibration takes a sample v to (v − Centre)/Scale. Both are exact in float32. Scale is 0, which takes
// every sample to 0, or between MinScale and MaxScale.
type Calibration struct {
	Centre, Scale float64
}

// A scale in this range has a normal float32 reciprocal.
const (
	MinScale = 1e-37
	MaxScale = 1e37
)

// Gain is the factor that follows the subtraction of Centre.
func (c Calibration) Gain() float64 {
	if c.Scale == 0 {
		return 0
	}
	return 1 / c.Scale
}

// Gauge tells outliers from the running size of an error.
type Gauge struct {
	Variance float64
	// Run counts the outliers and missing samples in a row. From MaxRun on, a mild outlier makes it
	// MaxRun, a gross one makes it SpentRun, and a missing sample leaves it as it is.
	Run int
}

// Dictionary is the model of a kernel rule with k centres.
type Dictionary struct {
	// Centres is k × Shape.Inputs.
	Centres []float64
	// Coefficients has k values, and so has Counts under QKRLS.
	Coefficients, Counts []float64
	// Inverse is k × k.
	Inverse []float64
}

// NewState returns the state of a filter that has seen nothing, in units that leave samples as they are.
// Its Matrix is nil.
func (s Shape) NewState() State {
	fresh := Channel{Calibration{Scale: 1}, Gauge{Variance: 1}}
	st := State{
		Decay:  1,
		W:      make([]float64, s.Features()),
		Line:   make([]float64, s.Lines()*s.Depth()),
		Target: fresh,
		Inputs: make([]Channel, s.Sources),
	}
	for k := range st.Inputs {
		st.Inputs[k] = fresh
	}
	if s.Rule.HasMatrix() {
		st.S, st.P = make([]float64, s.Features()), make([]float64, s.Features())
	}
	return st
}

// NewStates returns n new states, with room for their matrices or without.
func (s Shape) NewStates(n int, matrices bool) []State {
	states := make([]State, n)
	for i := range states {
		states[i] = s.NewState()
		if matrices && s.Rule.HasMatrix() {
			states[i].Matrix = make([]float64, s.Triangle())
		}
	}
	return states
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
	copy(st.Line, src.Line)
	copy(st.Inputs, src.Inputs)
	st.Decay, st.Delta, st.Target, st.Held, st.Resets = src.Decay, src.Delta, src.Target, src.Held, src.Resets
	to, from := &st.Dictionary, &src.Dictionary
	to.Centres = append(to.Centres[:0], from.Centres...)
	to.Coefficients = append(to.Coefficients[:0], from.Coefficients...)
	to.Counts = append(to.Counts[:0], from.Counts...)
	to.Inverse = append(to.Inverse[:0], from.Inverse...)
}
