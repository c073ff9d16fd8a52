package paper

import (
	"cmp"
	"context"
	"math"
	"runtime"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

var dictionaryRules = map[bank.Algorithm]backend.Rule{bank.QKRLS: backend.QKRLS, bank.KRMC: backend.KRMC}

// dictionaries are textbook kernel filters on the float64 backend. A bank would put them there too, but
// does not tell how many centres they have, which the tables need.
type dictionaries struct {
	backend.Backend
	spec backend.Spec
}

func newDictionaries(rule backend.Rule, c bank.Config) dictionaries {
	first := c.Filters[0]
	shape := backend.Shape{Rule: rule, Taps: backend.FromInputs(len(first.Inputs), 1), Horizon: 1, Limit: math.MaxFloat32, Centres: first.Features}
	spec := backend.Spec{Channels: c.Channels, Shapes: []backend.Shape{shape}, Maps: make([]backend.FeatureMap, 1)}
	for _, f := range c.Filters {
		spec.Filters = append(spec.Filters, backend.Filter{Target: f.Target, Inputs: f.Inputs, Params: backend.Params{
			Bandwidth: 1, Threshold: math.Inf(1), Gamma: f.Gamma, Ridge: f.Ridge, Spacing: f.Spacing, MinError: f.MinError,
		}})
	}
	return dictionaries{cpu.New(spec, cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), cpu.Float64), spec}
}

func (d dictionaries) StepBlock(ctx context.Context, b bank.Block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	block := backend.Block{Rows: len(b.In) / d.spec.Channels, In: b.In, Out: b.Out}
	if b.Frozen {
		block.Mode = backend.Frozen
	}
	return d.Step(block)
}

func (d dictionaries) meanCentres() (float64, error) {
	state, total := d.spec.NewStates([]int{0}, false), 0
	for i := range d.spec.Filters {
		if err := d.Export([]int{i}, state); err != nil {
			return 0, err
		}
		total += len(state[0].Dictionary.Coefficients)
	}
	return float64(total) / float64(len(d.spec.Filters)), nil
}
