package bank

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// plan is a Config that has been checked, with its defaults filled in.
type plan struct {
	// config has no Filters or Settings: they are in wires and recipes.
	config  Config
	recipes []recipe
	wires   []wire
}

// wire is one filter.
type wire struct {
	Target int   `json:"target"`
	Inputs []int `json:"inputs,omitempty"`
	// Recipe indexes plan.recipes.
	Recipe int `json:"recipe,omitempty"`
}

func newPlan(c Config) (*plan, error) {
	c.Job, c.Horizon, c.Backend = cmp.Or(c.Job, Predict), cmp.Or(c.Horizon, 1), cmp.Or(c.Backend, Auto)
	if err := c.check(); err != nil {
		return nil, err
	}
	count := cmp.Or(len(c.Filters), c.Channels)
	if err := checkMemory(c.bookkeepingBytes(count), count); err != nil {
		return nil, err
	}

	type request struct {
		Settings
		sources int
	}
	p, known, indices := &plan{wires: make([]wire, count)}, map[request]int{}, map[recipe]int{}
	for i := range p.wires {
		f := Filter{Target: i}
		if c.Filters != nil {
			f = c.Filters[i]
		}
		if err := c.checkWiring(f); err != nil {
			return nil, fmt.Errorf("filter %d: %w", i, err)
		}
		key := request{f.Settings, len(f.Inputs)}
		index, ok := known[key]
		if !ok {
			r, err := c.newRecipe(f.Settings, len(f.Inputs))
			if err != nil && f.Settings != (Settings{}) {
				return nil, fmt.Errorf("filter %d: %w", i, err)
			} else if err != nil {
				return nil, err
			}
			// A default that is spelled out is the same recipe as one that is not.
			if index, ok = indices[r]; !ok {
				index, p.recipes = len(p.recipes), append(p.recipes, r)
			}
			known[key], indices[r] = index, index
		}
		p.wires[i] = wire{f.Target, slices.Clone(f.Inputs), index}
	}
	c.Filters, c.Settings, c.Names, c.Devices = nil, Settings{}, slices.Clone(c.Names), slices.Clone(c.Devices)
	p.config = c
	return p, nil
}

// expand returns a Config that names every filter and every setting.
func (p *plan) expand() Config {
	c := p.config
	c.Names, c.Devices, c.Filters = slices.Clone(c.Names), slices.Clone(c.Devices), make([]Filter, len(p.wires))
	for i, w := range p.wires {
		c.Filters[i] = Filter{w.Target, slices.Clone(w.Inputs), p.recipes[w.Recipe].Settings}
	}
	return c
}

// width is the length of the rows that backends read. With a Delay, a delayed copy of every channel
// follows the channels themselves.
func (c *Config) width() int {
	if c.Delay > 0 {
		return 2 * c.Channels
	}
	return c.Channels
}

// target is the column of those rows that filter i predicts.
func (p *plan) target(i int) int { return p.config.width() - p.config.Channels + p.wires[i].Target }

// mapKey is what a filter's random features depend on.
type mapKey struct {
	shape     backend.Shape
	seed      uint64
	bandwidth float64
}

func (r recipe) mapKey() mapKey { return mapKey{r.shape, r.Seed, r.Bandwidth} }

func (k mapKey) draw() backend.FeatureMap {
	return backend.NewFeatureMap(k.shape, k.seed, k.bandwidth)
}
