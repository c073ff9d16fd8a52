package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// HardChannel is a signal of about unit size on which the published filter, or float32, comes to grief.
type HardChannel struct {
	Name string
	// Sample returns sample t of a run of the given length. noise is a standard normal draw.
	Sample func(t, length int, noise float64) float64
}

// Live is the healthy signal that the hard channels start from or stand beside.
func Live(t int, noise float64) float64 {
	return math.Sin(0.21*float64(t)) + 0.5*math.Sin(0.047*float64(t)) + 0.1*noise
}

// HardChannels are the kinds that every large array has a few of.
var HardChannels = []HardChannel{
	{"zero", func(int, int, float64) float64 { return 0 }},
	{"constant", func(int, int, float64) float64 { return 1.7 }},
	{"stuck", func(t, length int, noise float64) float64 {
		if t > length/8 {
			return 2.5
		}
		return Live(t, noise)
	}},
	{"ramp", func(t, length int, _ float64) float64 { return 100 * float64(t) / float64(length) }},
	{"tone", func(t, _ int, _ float64) float64 { return math.Sin(0.3 * float64(t)) }},
	{"loud tone", func(t, _ int, _ float64) float64 { return 100 * math.Sin(0.3*float64(t)) }},
	{"far off centre", func(_, _ int, noise float64) float64 { return 100 + 0.01*noise }},
	{"square", func(t, _ int, _ float64) float64 { return float64(t/25%2*2 - 1) }},
	{"fading", func(t, length int, noise float64) float64 {
		return Live(t, noise) * math.Exp(-120*float64(t)/float64(length))
	}},
	{"gappy", func(t, _ int, noise float64) float64 {
		if t%1500 > 900 || noise > 1.3 {
			return math.NaN()
		}
		return Live(t, noise)
	}},
	{"all-NaN", func(int, int, float64) float64 { return math.NaN() }},
}

// checkHardChannels wants every hard channel finite and bounded with no reset, at each forgetting factor,
// and a live channel among them bit-identical to one on its own.
func checkHardChannels(factory backend.Factory, shape backend.Shape, size Size) error {
	rows, lambdas := size.pick(250, 40_000), []float64{0.9, 0.9999, 0.99, 0.999}[:size.pick(2, 4)]
	kinds := len(HardChannels)
	spec := newSpec(shape, kinds*len(lambdas)+1)
	const live = 4
	in, rng := make([]float32, rows*spec.Channels), rand.New(rand.NewPCG(8, 8))
	names := make([]string, spec.Channels)
	for c, k := 0, 0; c < spec.Channels; c++ {
		sample := func(t, _ int, noise float64) float64 { return Live(t, noise) }
		if names[c] = "live"; c != live {
			names[c], sample = HardChannels[k%kinds].Name, HardChannels[k%kinds].Sample
			spec.Filters[c].Forget = lambdas[k/kinds]
			k++
		}
		for t := range rows {
			in[t*spec.Channels+c] = float32(sample(t, rows, rng.NormFloat64()))
		}
	}
	o, err := trial{spec: spec, in: in, blocks: []int{512}}.run(factory)
	if err != nil {
		return err
	}

	for c, name := range names {
		bound := 1.0
		for _, v := range column(in, spec.Channels, c) {
			if !math.IsNaN(v) {
				bound = max(bound, math.Abs(v))
			}
		}
		out := column(o.out, spec.Channels, c)
		if peak := floats.Norm(out, math.Inf(1)); floats.HasNaN(out) || peak > hardBound*bound || o.states[c].Resets > 0 {
			return fmt.Errorf("%s channel at λ = %g: output up to %g for input up to %g, and %d resets",
				name, spec.Filters[c].Forget, peak, bound, o.states[c].Resets)
		}
	}

	spec.Filters = spec.Filters[live : live+1]
	alone, err := trial{spec: spec, in: in, blocks: []int{512}}.run(factory)
	if err == nil {
		err = identical(o, live, alone, 0)
	}
	if err != nil {
		return fmt.Errorf("the live channel: %w", err)
	}
	return nil
}

// hardBound is how many times its input's peak an output may reach. A filter with a memory of ten samples
// and 64 weights overshoots at the edges of a square wave; one that diverges goes to Shape.Limit.
const hardBound = 30
