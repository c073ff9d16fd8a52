package conformance

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// checkReset plants a non-finite value in each part of a model. That filter must start again, once, with
// finite output, and the filters beside it must not notice.
func checkReset(factory backend.Factory, shape backend.Shape, _ Size) error {
	spec := newSpec(shape, 9)
	healthy, err := trained(spec, 40)
	if err != nil {
		return err
	}
	sick := copies(spec, healthy)
	planted := map[int]bool{}
	for i, part := range map[int][]float64{1: sick[1].W, 3: sick[3].Matrix, 5: sick[5].S, 7: sick[7].P} {
		if len(part) > 0 {
			part[len(part)-2], planted[i] = []float64{math.NaN(), math.Inf(1)}[i/2%2], true
		}
	}

	in := signals(spec, 12, 4)
	got, err := trial{spec: spec, start: sick, in: in}.run(factory)
	if err != nil {
		return err
	}
	calm, err := trial{spec: spec, start: healthy, in: in}.run(factory)
	if err != nil {
		return err
	}
	ahead, err := trial{spec: spec, start: sick, in: in, mode: backend.Ahead}.run(factory)
	if err != nil {
		return err
	}
	for i, st := range got.states {
		if ahead.states[i].Resets != 0 {
			return fmt.Errorf("filter %d was reset while running ahead", i)
		}
		if !planted[i] {
			if err := identical(got, i, calm, i); err != nil {
				return fmt.Errorf("filter %d, beside one that was reset: %w", i, err)
			}
			continue
		}
		if st.Resets != 1 || floats.Norm(st.W, 1) == 0 {
			return fmt.Errorf("filter %d: %d resets and |w| = %g, want one reset and new learning", i, st.Resets, floats.Norm(st.W, 1))
		}
		if floats.HasNaN(column(got.out, len(got.states), i)) {
			return fmt.Errorf("filter %d: its output has a NaN", i)
		}
		for _, f := range got.fields(i) {
			if err := within(f, make([]float64, len(f.values)), math.MaxFloat32); err != nil {
				return fmt.Errorf("filter %d, after its reset: %w", i, err)
			}
		}
	}
	return nil
}
