package conformance

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// checkSums runs long enough for the lazy decay to be folded in several times. Whatever path w took,
// R must be Σ λᵏ θ z zᵀ, and s must be b − (R + δI) w, where b = Σ λᵏ θ d z.
func checkSums(factory backend.Factory, shape backend.Shape, size Size) error {
	spec := newSpec(shape, 3)
	for i, lambda := range []float64{0.75, 0.9375, 1} {
		f := &spec.Filters[i]
		f.Forget, f.Ridge, f.Threshold = lambda, 1.0/1024, math.Inf(1)
	}
	rows := size.pick(120, 400)
	in := signals(spec, rows, 5)
	o, err := trial{spec: spec, in: in, blocks: []int{50}}.run(factory)
	if err != nil {
		return err
	}

	m, n := shape.Features(), len(shape.Taps)
	for i, f := range spec.Filters {
		R, b := mat.NewSymDense(m, nil), mat.NewVecDense(m, nil)
		x, z := mat.NewVecDense(n, nil), mat.NewVecDense(m, nil)
		for t := range rows {
			row := in[t*spec.Channels:]
			for k, c := range f.Inputs {
				x.SetVec(k, float64(row[c]))
			}
			z.MulVec(mat.NewDense(m, n, spec.Maps[f.Map].Freq), x)
			for j, phase := range spec.Maps[f.Map].Phase {
				z.SetVec(j, math.Sqrt(2/float64(m))*math.Cos(2*math.Pi*(z.AtVec(j)+phase)))
			}
			d := float64(row[f.Target])
			e := d - float64(o.out[t*len(spec.Filters)+i])
			theta := 2 / (f.Gamma*f.Gamma + e*e)
			R.ScaleSym(f.Forget, R)
			R.SymRankOne(R, theta, z)
			b.ScaleVec(f.Forget, b)
			b.AddScaledVec(b, theta*d, z)
		}

		st := o.states[i]
		var held, sum []float64
		for j := range m {
			for k := range j + 1 {
				held, sum = append(held, st.Decay*st.Matrix[len(held)]), append(sum, R.At(j, k))
			}
		}
		// Roundings add up like a random walk over the steps that are still remembered.
		drift := roundings * eps * math.Sqrt(min(float64(rows), 1/(1-f.Forget)))
		largest := floats.Norm(sum, math.Inf(1))
		if err := within(field{"R", held}, sum, drift*largest); err != nil {
			return fmt.Errorf("λ = %g: %w", f.Forget, err)
		}
		w, s := mat.NewVecDense(m, st.W), mat.NewVecDense(m, nil)
		s.MulVec(R, w)
		s.AddScaledVec(s, st.Delta, w)
		s.SubVec(b, s)
		if err := within(field{"s", st.S}, s.RawVector().Data, drift*largest*floats.Norm(st.W, 1)); err != nil {
			return fmt.Errorf("λ = %g: %w", f.Forget, err)
		}
	}
	return nil
}
