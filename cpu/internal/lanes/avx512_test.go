//go:build amd64 && !purego

package lanes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Many processors lack AVX-512, and the conformance suite then cannot reach it. This interprets its assembly
// as well as running it where it can, and holds it to the bits of AVX2.
func TestAVX512HasTheBitsOfAVX2(t *testing.T) {
	sets := vectorSets()
	if sets == nil {
		t.Skip("this processor has no AVX2")
	}
	interpret := func(suffix string) routines {
		return routines{newInterpreter(t, "step"+suffix).run, newInterpreter(t, "settle"+suffix).run}
	}
	interpreted := InstructionSet{Lanes: 16, across: interpret("AVX512"), along: interpret("AlongAVX512")}
	feedback := append(backend.OwnPast(2, 2), backend.Tap{Source: 1, Lag: 5})
	for _, shape := range []backend.Shape{
		{Rule: backend.Cauchy, Cosines: 10, Taps: backend.OwnPast(3, 1), Horizon: 1, Change: true, Finish: backend.Repaired},
		{Rule: backend.Squared, Cosines: 3, Taps: backend.FromInputs(2, 2), Horizon: 1, Finish: backend.Residual},
		{Rule: backend.Correntropy, Cosines: 9, Taps: feedback, Horizon: 2},
		{Rule: backend.ControlRegress, Cosines: 2, Taps: feedback, Horizon: 1},
		{Rule: backend.ControlClassify, Cosines: 2, Taps: backend.FromInputs(1, 1), Horizon: 1},
		{Rule: backend.Cauchy, Cosines: 5, Taps: backend.FromInputs(2, 2), Horizon: 1, Centred: true, Finish: backend.Explained},
		{Rule: backend.Cauchy, Cosines: mostAcross, Taps: feedback, Horizon: 1},
	} {
		shape.Linear, shape.Limit = true, 1e4
		want := bitsOfARun(shape, sets[len(sets)-1])
		require.Equal(t, want, bitsOfARun(shape, interpreted), "interpreted, with %d features", shape.Features())
		require.Equal(t, want, bitsOfARun(shape, sets[0]), "%s, with %d features", sets[0].Name, shape.Features())
	}
}

// bitsOfARun has gaps, impulses, folds, a reset, lanes that end, and groups with one feature map and with two.
func bitsOfARun(shape backend.Shape, set InstructionSet) (bits []uint32) {
	const rows = 45
	filters := 21
	if shape.Features() > mostAcross {
		filters = 4
	}
	rng := rand.New(rand.NewPCG(1, 1))
	spec := backend.Spec{Channels: filters + 2, Shapes: []backend.Shape{shape}}
	spec.Maps = []backend.FeatureMap{backend.NewFeatureMap(shape, 0, 2), backend.NewFeatureMap(shape, 1, 2)}
	b := backend.Block{Rows: rows, Out: make([]float32, rows*filters), Scores: make([]float32, rows*filters), Deviations: make([]float32, rows*filters)}
	for i := range filters {
		params := backend.Params{Forget: 0.6 + 0.4*rng.Float64(), Gamma: 0.5, Ridge: 1e-3, Rate: 0.1, Threshold: 3}
		spec.Filters = append(spec.Filters, backend.Filter{Map: i / 18, Target: i, Inputs: []int{i + 1, i + 2}[:shape.Sources()-1], Params: params})
		b.Lengths = append(b.Lengths, rows-i%7/6*i)
	}
	for range rows * spec.Channels {
		b.In = append(b.In, []float32{float32(math.NaN()), 30, float32(rng.NormFloat64())}[min(rng.IntN(25), 2)])
	}
	s, st := New(&spec, backend.Section{Shape: shape, Filters: backend.Consecutive(0, filters)}, set, 1), shape.NewState(true)
	st.W[0] = math.Inf(1)
	s.Import(3, &st)
	for group := range s.Groups() {
		s.Step(0, group, &b)
	}
	values := slices.Concat(b.Out, b.Scores, b.Deviations)
	for i := range filters {
		s.Export(i, &st)
		for _, v := range slices.Concat(st.Matrix, st.W, st.S, st.P) {
			values = append(values, float32(v))
		}
	}
	for _, v := range values {
		if math.IsNaN(float64(v)) {
			v = math.MaxFloat32
		}
		bits = append(bits, math.Float32bits(v))
	}
	return bits
}
