package bank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/events"
)

// preset is a candidate before the user's settings bind it.
type preset struct {
	lags int
	// width is the bandwidth, as a multiple of a single filter's. It is 0 for no cosines.
	width float64
	// memory is 1/(1 − λ), in rows.
	memory float64
	// drift is the memory of the running means, in rows. What changes more slowly is not learned from.
	drift float64
}

// A prediction needs the target's level, and so most means have about the model's own memory. The first and last follow a
// level that drifts and still remember the system, which a short memory would otherwise win by forgetting.
var identifyPresets = []preset{
	{8, 1, 1e3, 16}, {8, 1, 1e5, 1e5},
	{8, 0, 1e5, 1e5}, {8, 0, 1e3, 1e3}, {8, 0, 100, 100},
	{3, 1, 1e4, 1e4}, {4, 0, 100, 100}, {4, 0, 20, 100},
	{1, 1, 1e4, 1e4}, {1, 0, 1e5, 1e5}, {1, 0, 100, 100},
	{8, 0, 1e5, 16},
}

const (
	maxCandidates = 64
	// usualLags is the most that any preset has.
	usualLags = 8
	// smoothingRows is the memory of the weights that Cancel subtracts with.
	smoothingRows = 128
)

// newCandidates binds each preset by the settings that were given, and leaves out those that are then alike.
// single is the shape that one filter with those settings would have.
func (c *Config) newCandidates(given Settings, p pattern, single *backend.Shape) ([]candidate, error) {
	var bound []candidate
	switch {
	case given.Algorithm.HasDictionary():
		bound = []candidate{{Settings: given}}
	case single.ReadsOwnPast():
		bound = bindOwn(given, len(single.Taps))
	default:
		bound = c.bindAll(given, p, c.Job == Cancel && canShare(given, single.Rule))
	}
	var candidates []candidate
	for _, m := range bound {
		m, err := c.newCandidate(m, p)
		if err != nil {
			return nil, err
		}
		m.Handicap = c.handicap(&m)
		if !slices.ContainsFunc(candidates, func(other candidate) bool {
			return other.Settings == m.Settings && other.Centring == m.Centring && other.Wary == m.Wary
		}) {
			candidates = append(candidates, m)
		}
	}
	return candidates, nil
}

// bindAll binds the presets of a filter that reads only other channels.
func (c *Config) bindAll(given Settings, p pattern, shares bool) (candidates []candidate) {
	presets, wary := identifyPresets, []preset(nil)
	if c.Job == Cancel {
		presets, wary = cancelPresets(given, p, shares)
	}
	for k, o := range slices.Concat(presets, wary) {
		// A kernel on many lags learns a nonlinearity slowly and badly, so one on few keeps those few.
		own := given
		if given.Lags >= usualLags && o.lags < usualLags && o.width > 0 && given.Algorithm != Linear {
			own.Lags = o.lags
		}
		// Many lags or features make each candidate costly, so fewer are run.
		if own.Lags > usualLags && o.lags < usualLags || given.Features > 0 && o.width == 0 {
			continue
		}
		m := c.bind(o, own, p)
		m.Wary = k >= len(presets)
		candidates = append(candidates, m)
	}
	return candidates
}

// bind fills in from a preset what was not given.
func (c *Config) bind(o preset, given Settings, p pattern) candidate {
	m := candidate{Settings: given, Centring: 1 / o.drift, Smoothing: 1}
	if c.Job == Cancel {
		m.Smoothing = 1.0 / smoothingRows
	}
	m.Lags, m.Threshold = cmp.Or(m.Lags, o.lags), cmp.Or(m.Threshold, Off)
	taps := p.inputs*m.Lags + len(p.single)
	const fewTaps, fewFeatures, featuresPerTap = 4, 24, 12
	if o.width == 0 || m.Algorithm == Linear {
		m.Features = cmp.Or(m.Features, taps+1)
	} else {
		m.Bandwidth = cmp.Or(m.Bandwidth, o.width*math.Sqrt(float64(taps)))
		if taps <= fewTaps {
			m.Features = cmp.Or(m.Features, max(fewFeatures, featuresPerTap*taps))
		}
	}

	a, _ := lookUp(m.Algorithm)
	if !a.rule.HasMatrix() {
		return m
	}
	if m.Forget == 0 {
		// A long memory must outlast a second talker, so only a short one hurries when its error rises.
		const longMemory, haste, fastest = 1e4, 4, 0.005
		m.Forget = 1 - 1/o.memory
		if o.memory < longMemory {
			m.Recovery = min(haste/o.memory, fastest)
		}
	}
	if !a.rule.IsConjugateGradient() {
		return m
	}
	// The ridge must outweigh the rounding errors in R, which add up like a random walk over its memory.
	// It is in proportion to z·z, of which the few cosines of a few taps make up little.
	const perRootRow, longestMemory = 1e-8, 1e7
	ridge := perRootRow * math.Sqrt(min(1/(1-m.Forget), longestMemory))
	if taps <= fewTaps && m.Features > taps+1 {
		ridge /= 10
	}
	m.Ridge = cmp.Or(m.Ridge, ridge)
	return m
}

// newCandidate checks a candidate, and gives it its shape and any defaults that it lacks.
func (c *Config) newCandidate(m candidate, p pattern) (candidate, error) {
	m.Threshold = cmp.Or(m.Threshold, Off)
	plain, err := c.newPlainFilter(m.Settings, p)
	if err != nil {
		return m, err
	}
	outside := func(v float64) bool { return !(v >= 0 && v <= 1) }
	if slices.ContainsFunc([]float64{m.Centring, m.Smoothing, 10 * m.Recovery, m.Handicap / arbiter.GreatestRegret}, outside) {
		return m, fmt.Errorf("a candidate's rates or handicap are out of range: %v", []float64{m.Centring, m.Smoothing, m.Recovery, m.Handicap})
	}
	centred := !plain.shape.ReadsOwnPast() || m.Centring > 0
	if plain.shape.Rule == backend.Cauchy && centred {
		// Unless it was given, γ follows the size of the error.
		plain.Gamma = m.Gamma
	}
	m.Settings, m.shape = plain.Settings, plain.shape
	m.shape.Centred = centred && !m.shape.Rule.HasDictionary() && m.Features <= backend.MaxCentredFeatures
	if m.shape.Centred {
		m.shape.Widening = 0
	}
	m.shape.Change = m.shape.Change && !m.shape.Centred
	m.shape.Capped = canOvershoot(m.shape.Rule)
	m.shape.Finish = backend.Prediction
	if c.Job == Cancel {
		m.shape.Finish = backend.Explained
	}
	return m, nil
}

// handicap grows with what a candidate could do by chance: with its features and, in Cancel, with a memory short
// enough to follow the wanted signal.
func (c *Config) handicap(m *candidate) float64 {
	doublings := math.Log2(float64(max(m.Features-1, 1)))
	if m.shape.ReadsOwnPast() {
		// A signal's own past all but always says more than its mean.
		return 0
	}
	if c.Job != Cancel {
		return 2 + 2*doublings
	}
	const longMemory, mostHalvings = 4000, 5
	halvings := min(max(math.Log2((1-m.Forget)*longMemory), 0), mostHalvings)
	return 20 + 5*doublings + 35*halvings
}

// Chosen is the candidate that has the largest share in a filter's output.
type Chosen struct {
	// Nothing is set if doing nothing has been best. Cancel then leaves the target as it is, and Predict gives its mean.
	Nothing bool `json:"nothing,omitempty"`
	// Events is set if Cancel removes only the leak of the references' events, and no candidate has a share.
	Events bool `json:"events,omitempty"`
	// Settings are otherwise the candidate's. Its Gamma is 0 if that follows the size of the error.
	Settings Settings `json:"settings,omitzero"`
	// Path is the bank's, if it has one.
	Path Path `json:"path,omitzero"`
}

// Chosen returns the leading candidate of each filter. A single filter is its own.
func (b *Bank) Chosen() ([]Chosen, error) {
	if b.config.hasPath() {
		return b.chosenOnPath()
	}
	chosen := make([]Chosen, len(b.wirings))
	for i, w := range b.wirings {
		d := &b.designs[w.Design]
		chosen[i] = Chosen{Nothing: len(d.candidates) != 1 || d.chooses()}
		if !chosen[i].Nothing {
			chosen[i].Settings = d.Settings
		}
	}
	lead := func(filter, k int) {
		if k >= 0 {
			chosen[filter] = Chosen{Settings: b.designs[b.wirings[filter].Design].candidates[k].reported()}
		}
	}
	err := b.use(func() error {
		if s := find[*events.Stage](b.stages); s != nil {
			defer s.EachChosen(func(filter int) { chosen[filter] = Chosen{Events: true} })
		}
		if !slices.ContainsFunc(b.designs, func(d design) bool { return d.chooses() }) {
			return nil
		}
		if b.leaks != nil {
			if err := b.leaks.EachLeader(lead); err != nil {
				return err
			}
		}
		var arbiters []arbiter.State
		return b.filters.Each(b.filters.All(), func(i int, states []backend.State) {
			arbiters = arbiters[:0]
			for k := range states {
				arbiters = append(arbiters, states[k].Arbiter)
			}
			lead(i, arbiter.Leader(arbiters))
		})
	})
	if err != nil {
		return nil, err
	}
	return chosen, nil
}

// reported names a Cauchy filter with no cosines as what it is.
func (m *candidate) reported() Settings {
	s := m.Settings
	if m.shape.Rule == backend.Cauchy && m.shape.Cosines == 0 {
		s.Algorithm = Linear
	}
	return s
}
