package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// tampered is the reference with something done to each block after its step.
type tampered struct {
	backend.Backend
	after func(backend.Block)
}

func (t tampered) Step(b backend.Block) error {
	err := t.Backend.Step(b)
	t.after(b)
	return err
}

func withParams(change func(*backend.Params)) backend.Factory {
	return func(spec backend.Spec) (backend.Backend, error) {
		spec.Filters = slices.Clone(spec.Filters)
		for i := range spec.Filters {
			change(&spec.Filters[i].Params)
		}
		return reference(spec)
	}
}

// rewired changes each block before the reference sees it.
type rewired struct {
	backend.Backend
	before func(*backend.Block)
}

func (r rewired) Step(b backend.Block) error {
	r.before(&b)
	return r.Backend.Step(b)
}

func withBlock(change func(*backend.Block)) backend.Factory {
	return func(spec backend.Spec) (backend.Backend, error) {
		b, err := reference(spec)
		return rewired{b, change}, err
	}
}

// takesSharedForConsecutive reads a run of channels where all filters share one.
func takesSharedForConsecutive(spec backend.Spec) (backend.Backend, error) {
	spec.Filters = slices.Clone(spec.Filters)
	if spec.Filters[0].Inputs[0] == spec.Filters[1].Inputs[0] {
		spec.Filters[1].Inputs = slices.Concat([]int{spec.Filters[1].Inputs[0] + 1}, spec.Filters[1].Inputs[1:])
	}
	return reference(spec)
}

func withOutput(change func(backend.Block)) backend.Factory {
	return func(spec backend.Spec) (backend.Backend, error) {
		b, err := reference(spec)
		return tampered{b, change}, err
	}
}

func TestSuiteCatchesPlantedFaults(t *testing.T) {
	const usual = "steps/cauchy,m=64,sources=0,lags=8"
	nan := withOutput(func(b backend.Block) { b.Out[1] = missing })
	for _, fault := range []struct {
		name, caughtBy string
		factory        backend.Factory
	}{
		{"λ off by 1e-5", usual, withParams(func(p *backend.Params) { p.Forget -= 1e-5 })},
		{"γ off by 0.01%", usual, withParams(func(p *backend.Params) { p.Gamma *= 1.0001 })},
		{"ridge off by 0.1%", usual, withParams(func(p *backend.Params) { p.Ridge *= 1.001 })},
		{"no repair", usual, withParams(func(p *backend.Params) { p.Threshold = math.Inf(1) })},
		{"rate off by 0.01%", "steps/lms", withParams(func(p *backend.Params) { p.Rate *= 1.0001 })},
		{"λ off by 1e-4", "sums/", withParams(func(p *backend.Params) { p.Forget -= 1e-4 })},
		{"a short memory", "mse/", withParams(func(p *backend.Params) { p.Forget = 0.9 })},
		{"a rounding that depends on the block", "feeding/", withOutput(func(b backend.Block) {
			b.Out[0] = math.Nextafter32(b.Out[0], 1e9)
		})},
		{"a shared input", "wiring/", takesSharedForConsecutive},
		{"lengths ignored", "lengths/", withBlock(func(b *backend.Block) { b.Lengths = nil })},
		{"changes ignored", usual, withBlock(func(b *backend.Block) { b.Changes = nil })},
		{"running ahead moves the state", "ahead/", withBlock(func(b *backend.Block) { b.Mode = min(b.Mode, backend.Frozen) })},
		{"NaN", usual, nan},
		{"NaN", "reset/", nan},
		{"NaN", "sums/", nan},
		{"NaN", "mse/", nan},
		{"NaN", "hard/", nan},
	} {
		t.Run(fault.name+" in "+fault.caughtBy, func(t *testing.T) {
			cases := Cases(Tiny)
			c := cases[slices.IndexFunc(cases, func(c Case) bool {
				return strings.HasPrefix(c.Name, fault.caughtBy) && !strings.Contains(c.Name, "horizon")
			})]
			require.NoError(t, c.Run(reference))
			assert.Error(t, c.Run(fault.factory))
		})
	}
}

// Each fault is in the last row of every block, and so in every row of those that the suite checks one at a time.
func TestArbitersAreHeldToAFewRoundingsInEachRow(t *testing.T) {
	const slip = 1 + 1e-5
	kinds := []int{arbiter.Subtracting, arbiter.FallingBack, arbiter.Selecting, arbiter.Repairing}
	for name, change := range map[string]func(*arbiter.State){
		"the usual step":    func(s *arbiter.State) { s.Fallback.Size *= slip },
		"a lead":            func(s *arbiter.State) { s.Fallback.Close *= slip },
		"the usual miss":    func(s *arbiter.State) { s.Repair.Size *= slip },
		"the largest wave":  func(s *arbiter.State) { s.Repair.Wave1 *= slip },
		"the quantum":       func(s *arbiter.State) { s.Repair.Quantum *= slip },
		"the lasting power": func(s *arbiter.State) { s.Choice.Power *= slip },
		"a regret":          func(s *arbiter.State) { s.Standing.Regret *= slip },
		"a share":           func(s *arbiter.State) { s.Standing.Share *= slip },
		"an offset":         func(s *arbiter.State) { s.Standing.Offset *= slip },
	} {
		assert.ErrorContains(t, checkArbiters(func(spec backend.Spec) (backend.Backend, error) {
			b, err := reference(spec)
			states := spec.NewStates(everyFilter(spec), true)
			return tampered{b, func(backend.Block) {
				require.NoError(t, b.Export(everyFilter(spec), states))
				for i := range states {
					change(&states[i].Arbiter)
				}
				require.NoError(t, b.Import(everyFilter(spec), states))
			}}, err
		}, kinds, Tiny), "of its results and states", name)
	}
}

func TestLeakSuiteCatchesPlantedFaults(t *testing.T) {
	for name, change := range map[string]func(*leak.Candidate){
		"a short memory": func(c *leak.Candidate) { c.Forget *= 0.9999 },
		"squared errors": func(c *leak.Candidate) { c.Squared = true },
		"no steps":       func(c *leak.Candidate) { c.Steps = c.Wary },
		"a handicap":     func(c *leak.Candidate) { c.Handicap++ },
	} {
		assert.Error(t, LeakCases(Tiny)[0].Run(func(spec leak.Spec) (leak.Canceller, error) {
			candidates := slices.Clone(spec.Candidates)
			for k := range candidates {
				change(&candidates[k])
			}
			spec.Plan = leak.NewPlan(spec.References, spec.Bases, candidates)
			return referenceLeaks(spec)
		}), name)
	}
}
