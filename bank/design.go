package bank

import (
	"errors"
	"reflect"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// design is all there is to one of a bank's filters but the numbers of its channels.
type design struct {
	// Settings are filled in, unless an arbiter chooses among the candidates. Then they are those that were given.
	Settings
	pattern pattern
	// arbiter is the kind that makes the output from the candidates. A filter that only has its hum removed has none.
	arbiter    int
	candidates []candidate
	// shares says that the candidates are those of the leaks stage, which filters with the same inputs learn together.
	shares bool
}

// newDesign works out the candidates of a filter with the given pattern.
func (c *Config) newDesign(given Settings, p pattern) (design, error) {
	given = settings.Or(given, c.Settings)
	if c.hasPath() {
		return pathDesign(given, p)
	}
	given = settings.Or(given, c.farSeasonDefaults(given), Settings{Algorithm: RFFCCG})
	m, err := c.newPlainFilter(given, p)
	if err != nil {
		return design{}, err
	}
	// A checkpoint lists the periods in order, and must find the same designs when it is read.
	given.Season = given.Season.sorted()
	m.Season = given.Season
	r := design{Settings: m.Settings, pattern: p, arbiter: arbiter.Pass}
	switch {
	case c.Job == Cancel && (!p.readsOthers() || p.unfiltered):
		return r, nil
	case m.Plain || c.Textbook || c.Job == Classify:
		r.candidates = []candidate{m}
		return r, nil
	case c.Job == Cancel:
		r.arbiter, r.shares = arbiter.Subtracting, canShare(given, m.shape.Rule)
	case c.Job == Clean:
		r.arbiter = arbiter.Repairing
	case c.Horizon == 1 && m.shape.ReadsOwnPast() && !given.addsOwnLags():
		r.arbiter = arbiter.FallingBack
	case c.Horizon == 1:
		r.arbiter = arbiter.Selecting
	}
	if r.chooses() {
		r.Settings = given
		r.candidates, err = c.newCandidates(given, p, &m.shape)
		return r, err
	}
	m.shape.Finish, m.shape.Capped = backend.Prediction, canOvershoot(m.shape.Rule)
	r.candidates = []candidate{m}
	return r, nil
}

// farSeasonDefaults are those of a seasonal filter with a Horizon above 1, which cannot choose among candidates.
// Its errors come in runs as long as the horizon, so it has few independent ones to learn from.
func (c *Config) farSeasonDefaults(given Settings) Settings {
	sized := given.Algorithm != "" || given.Features != 0 || given.Bandwidth != 0
	if c.Horizon == 1 || !given.Season.any() || sized || c.Textbook {
		return Settings{}
	}
	return Settings{Algorithm: Linear, Forget: 0.9997, Ridge: 1e-6}
}

func canOvershoot(rule backend.Rule) bool { return rule == backend.LMS || rule == backend.Correntropy }

func (d *design) chooses() bool {
	return d.arbiter == arbiter.Selecting || d.arbiter == arbiter.Subtracting
}

// ownModels are those that are filters of a backend.
func (d *design) ownModels() []candidate {
	if d.shares {
		return nil
	}
	return d.candidates
}

// choices returns the candidates, if an arbiter chooses among them.
func (d *design) choices() []candidate {
	if !d.chooses() {
		return nil
	}
	return d.candidates
}

// drawnDesign is a design with the random features of each of its candidates.
type drawnDesign struct {
	design
	maps []backend.FeatureMap
}

var errOtherCandidates = errors.New("it has the same settings as others, but other candidates or random features; it is from another version")

func (d drawnDesign) sameCandidates(other drawnDesign) bool {
	sameMap := func(a, b backend.FeatureMap) bool {
		return slices.Equal(a.Freq, b.Freq) && slices.Equal(a.Phase, b.Phase)
	}
	return reflect.DeepEqual(d.candidates, other.candidates) && slices.EqualFunc(d.maps, other.maps, sameMap)
}

// featuresOf looks up the random features of the candidates of some designs.
func featuresOf(designs ...drawnDesign) featureSource {
	maps := map[mapKey]backend.FeatureMap{}
	for _, d := range designs {
		for k := range d.candidates {
			maps[d.candidates[k].mapKey()] = d.maps[k]
		}
	}
	return func(m *candidate) backend.FeatureMap { return maps[m.mapKey()] }
}
