package bank

import (
	"errors"
	"reflect"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// recipe is all there is to one of a bank's filters but the numbers of its channels.
type recipe struct {
	// Settings are filled in, unless the models are candidates. Then they are those that were given.
	Settings
	pattern pattern
	// arbiter is the kind that makes the output from the models. A filter that only has its hum removed has none.
	arbiter int
	models  []model
	// shares says that the models are candidates of the leaks stage, which filters with the same inputs learn together.
	shares bool
}

// newRecipe works out the models of a filter with the given pattern.
func (c *Config) newRecipe(given Settings, p pattern) (recipe, error) {
	given = settings.Or(given, c.Settings)
	if c.hasPath() {
		return pathRecipe(given, p)
	}
	given = settings.Or(given, c.farSeasonDefaults(given), Settings{Algorithm: RFFCCG})
	m, err := c.newModel(given, p)
	if err != nil {
		return recipe{}, err
	}
	// A checkpoint lists the periods in order, and must find the same recipes when it is read.
	given.Season = given.Season.sorted()
	m.Season = given.Season
	r := recipe{Settings: m.Settings, pattern: p, arbiter: arbiter.Pass}
	switch {
	case c.Job == Cancel && (!p.readsOthers() || p.unfiltered):
		return r, nil
	case m.Plain || c.Textbook || c.Job == Classify:
		r.models = []model{m}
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
		r.models, err = c.newCandidates(given, p, &m.shape)
		return r, err
	}
	m.shape.Finish, m.shape.Capped = backend.Prediction, canOvershoot(m.shape.Rule)
	r.models = []model{m}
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

func (r *recipe) chooses() bool {
	return r.arbiter == arbiter.Selecting || r.arbiter == arbiter.Subtracting
}

// ownModels are those that are filters of a backend.
func (r *recipe) ownModels() []model {
	if r.shares {
		return nil
	}
	return r.models
}

// candidates returns the models, if they are that.
func (r *recipe) candidates() []model {
	if !r.chooses() {
		return nil
	}
	return r.models
}

// drawnRecipe is a recipe with the random features of each of its models.
type drawnRecipe struct {
	recipe
	maps []backend.FeatureMap
}

var errOtherModels = errors.New("it has the same settings as others, but other candidates or random features; it is from another version")

func (r drawnRecipe) sameModels(other drawnRecipe) bool {
	sameMap := func(a, b backend.FeatureMap) bool {
		return slices.Equal(a.Freq, b.Freq) && slices.Equal(a.Phase, b.Phase)
	}
	return reflect.DeepEqual(r.models, other.models) && slices.EqualFunc(r.maps, other.maps, sameMap)
}

// featuresOf looks up the random features of the models of some recipes.
func featuresOf(recipes ...drawnRecipe) featureSource {
	maps := map[mapKey]backend.FeatureMap{}
	for _, r := range recipes {
		for k := range r.models {
			maps[r.models[k].mapKey()] = r.maps[k]
		}
	}
	return func(m *model) backend.FeatureMap { return maps[m.mapKey()] }
}
