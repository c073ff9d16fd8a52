package bank

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/stage/leaks"
)

// cancelPresets returns those of Cancel. Means over a few rows make the most of a reference whose sharp features leak.
// Those over many suit one whose fast part is its own noise.
//
// A shared matrix cannot leave out the rows that one target finds wrong. So a wary candidate joins the others there, and
// learns little from any spike.
func cancelPresets(given Settings, p pattern, shares bool) (usual, wary []preset) {
	// A matrix costs the cube of its taps, and a few cosines of so many say next to nothing.
	const manyTaps, mostWaryTaps = 64, 32
	// More weights than one for so many rows of memory would mostly follow the wanted signal. So would many with any short
	// memory, if that is a second talker.
	const leastRowsPerTap = 6
	taps := p.inputs * cmp.Or(given.Lags, usualLags)
	usual = []preset{{8, 1, 1e4, 32}, {8, 0, 1e5, 2}, {8, 0, 1e5, 32}}
	if taps > manyTaps && given.Features == 0 && given.Bandwidth == 0 {
		usual = []preset{{8, 0, 1e5, 2}, {8, 0, 1e4, 32}}
	}
	for _, quick := range []preset{{8, 0, 1e3, 4}, {8, 0, 200, 32}} {
		if taps <= manyTaps && quick.memory >= leastRowsPerTap*float64(taps) {
			usual = append(usual, quick)
		}
	}
	usual = append(usual, []preset{{1, 0.8, 1e5, 2}, {1, 3, 1e5, 2}, {1, 0, 1e5, 2}, {1, 0, 1e5, 32}, {1, 0, 1200, 2}, {1, 0, 400, 2}}...)
	if shares && taps <= mostWaryTaps {
		wary = []preset{{8, 0, 1e5, 2}}
	}
	return usual, wary
}

// canShare reports whether Cancel's candidates, with these settings given, can share their matrices with other targets.
// Other rules have no such matrix, and a Gamma or a Threshold asks for what only a filter of its own does.
func canShare(given Settings, rule backend.Rule) bool {
	return rule.IsConjugateGradient() && given.Gamma == 0 && (given.Threshold == 0 || given.Threshold == Off)
}

func (p *plan) shares(filter int) bool { return p.designs[p.wirings[filter].Design].shares }

func (p *plan) sharesAny() bool {
	return slices.ContainsFunc(p.designs, func(d design) bool { return d.shares })
}

// subtractsAlone reports whether Cancel chooses among filters of the target's own.
func (d design) subtractsAlone() bool { return d.arbiter == arbiter.Subtracting && !d.shares }

// boundedTargets returns the column of each filter that subtracts alone, and −1 for the others.
func (p *plan) boundedTargets() []int {
	targets := slices.Repeat([]int{-1}, len(p.wirings))
	for i, w := range p.wirings {
		if p.designs[w.Design].subtractsAlone() {
			targets[i] = p.config.width() - p.config.Channels + w.Target
		}
	}
	return targets
}

// kin is the same for all filters of the same settings and inputs.
func (w wiring) kin() string { return fmt.Sprint(w.Design, w.Inputs, w.Taps) }

// leakPlan describes the filters that share to their stage.
func (p *plan) leakPlan(features featureSource) leaks.Plan {
	c := &p.config
	planned := leaks.Plan{Channels: c.Channels, Columns: c.width(), Filters: len(p.wirings), FixedScale: c.FixedScale, Runtime: p.runtime()}
	if p.cancelsCommon() {
		planned.Columns++
	}
	templates, groups := map[int]leaks.Group{}, map[string]int{}
	for i, w := range p.wirings {
		if !p.shares(i) {
			continue
		}
		k, known := groups[w.kin()]
		if !known {
			_, references := c.sources(&Filter{Target: w.Target, Inputs: w.Inputs, Taps: w.Taps})
			if templates[w.Design].Plan == nil {
				templates[w.Design] = p.designs[w.Design].leakGroup(len(references), features)
			}
			g := templates[w.Design]
			g.Columns = references
			k, groups[w.kin()], planned.Groups = len(planned.Groups), len(planned.Groups), append(planned.Groups, g)
		}
		targets := &planned.Groups[k].Targets
		targets.In, targets.Out = append(targets.In, c.width()-c.Channels+w.Target), append(targets.Out, i)
	}
	return planned
}

// leakGroup returns a group with the design's candidates, and no channels yet.
func (d *design) leakGroup(references int, features featureSource) (g leaks.Group) {
	// A running mean over so few rows leaves little but the step from the row before.
	const stepsCentring = 1.0 / 4
	var bases []leak.Basis
	var sharing []leak.Candidate
	known := map[mapKey]int{}
	for k := range d.candidates {
		m := &d.candidates[k]
		if _, ok := known[m.mapKey()]; !ok {
			known[m.mapKey()], bases = len(bases), append(bases, leak.Basis{Taps: m.shape.Taps, Map: features(m)})
		}
		sharing = append(sharing, leak.Candidate{
			Basis: known[m.mapKey()], Steps: m.Centring >= stepsCentring, Wary: m.Wary, Squared: m.shape.Rule == backend.Squared,
			Forget: m.Forget, Ridge: m.Ridge, Handicap: m.Handicap,
		})
		g.Shapes = append(g.Shapes, m.shape)
	}
	g.Plan = leak.NewPlan(references, bases, sharing)
	return g
}

// keptAlike takes the new index of each saved filter, or −1. It gives each that of a kept one of its kin, if it shares.
func (p *plan) keptAlike(filters []int) []int {
	alike, kept := slices.Clone(filters), map[string]int{}
	for i, to := range filters {
		if to >= 0 && p.shares(i) {
			kept[p.wirings[i].kin()] = to
		}
	}
	for i := range alike {
		if p.shares(i) {
			if to, ok := kept[p.wirings[i].kin()]; ok {
				alike[i] = to
			}
		}
	}
	return alike
}
