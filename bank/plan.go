package bank

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// plan is a Config that has been checked, with its defaults filled in.
type plan struct {
	// config has no Filters or Settings: they are in wirings and designs.
	config  Config
	designs []design
	wirings []wiring
	// before is the kind of backend that stepped the last rows, if any did. growth is as in filters.Runtime.
	before Backend
	growth float64
}

// wiring is one filter.
type wiring struct {
	Target int   `json:"target"`
	Inputs []int `json:"inputs,omitempty"`
	Taps   []Tap `json:"taps,omitempty"`
	// Design indexes plan.designs.
	Design int `json:"recipe,omitempty"`
}

func (w wiring) filter(s Settings) Filter {
	return Filter{Target: w.Target, Inputs: slices.Clone(w.Inputs), Settings: s, Taps: slices.Clone(w.Taps)}
}

// read yields the channels of its Inputs and Taps.
func (w wiring) read(yield func(channel int) bool) {
	for _, c := range w.Inputs {
		if !yield(c) {
			return
		}
	}
	for _, tap := range w.Taps {
		if !yield(tap.Channel) {
			return
		}
	}
}

func newPlan(c Config) (*plan, error) {
	c.Job, c.Horizon, c.Backend = cmp.Or(c.Job, Predict), cmp.Or(c.Horizon, 1), cmp.Or(c.Backend, Auto)
	if c.Job == Identify {
		c.Job = Predict
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	if err := c.fillInPath(); err != nil {
		return nil, err
	}
	count := cmp.Or(len(c.Filters), c.Channels)
	if err := room.CheckFilters(c.bookkeepingBytes(count), count); err != nil {
		return nil, err
	}

	p, book := &plan{wirings: make([]wiring, count)}, designBook{known: map[designKey]int{}}
	for i := range p.wirings {
		f := Filter{Target: i}
		if c.Filters != nil {
			f = c.Filters[i]
		}
		if err := c.checkWiring(&f); err != nil {
			return nil, fmt.Errorf("filter %d: %w", i, err)
		}
		index, err := book.find(&c, &f)
		if err != nil && (f.Settings != Settings{} || f.Taps != nil) {
			return nil, fmt.Errorf("filter %d: %w", i, err)
		}
		if err != nil {
			return nil, err
		}
		p.wirings[i] = wiring{f.Target, slices.Clone(f.Inputs), slices.Clone(f.Taps), index}
	}
	c.Filters, c.Settings, c.Names, c.Devices = nil, Settings{}, slices.Clone(c.Names), slices.Clone(c.Devices)
	c.Roles, c.Origins = slices.Clone(c.Roles), slices.Clone(c.Origins)
	p.config, p.designs = c, book.designs
	return p, cmp.Or(p.checkMains(), p.checkCancelledArray())
}

// designBook numbers the distinct designs in the order in which filters first use them.
type designBook struct {
	designs []design
	known   map[designKey]int
}

// designKey is all that a design depends on within one bank, in a form that can be a key.
type designKey struct {
	Settings
	inputs int
	taps   string
}

func (b *designBook) find(c *Config, f *Filter) (int, error) {
	p, _ := c.sources(f)
	// Where an Array has references, its events are all that is removed.
	p.unfiltered = c.cancelsArray() && len(f.Inputs) > 0
	asked := designKey{Settings: f.Settings, inputs: p.inputs}
	if p.single != nil {
		asked.taps = fmt.Sprint(p.single)
	}
	if index, ok := b.known[asked]; ok {
		return index, nil
	}
	d, err := c.newDesign(f.Settings, p)
	if err != nil {
		return 0, err
	}
	// A default that is spelled out is the same design as one that is not.
	spelled := asked
	spelled.Settings = d.Settings
	index, ok := b.known[spelled]
	if !ok {
		index = len(b.designs)
		b.designs = append(b.designs, d)
	}
	b.known[asked], b.known[spelled] = index, index
	return index, nil
}

// expand returns a Config that names every filter, and every setting that its candidates share.
func (p *plan) expand() Config {
	c := p.config
	c.Names, c.Devices, c.Filters = slices.Clone(c.Names), slices.Clone(c.Devices), make([]Filter, len(p.wirings))
	c.Roles, c.Origins = slices.Clone(c.Roles), slices.Clone(c.Origins)
	for i, w := range p.wirings {
		c.Filters[i] = w.filter(p.designs[w.Design].Settings)
	}
	return c
}

// width is the length of the rows that the backend reads. With a Delay, a delayed copy of every channel
// follows the channels themselves.
func (c *Config) width() int {
	if c.Delay > 0 {
		return 2 * c.Channels
	}
	return c.Channels
}

// featureSource returns the feature map of a candidate.
type featureSource func(*candidate) backend.FeatureMap

// drawnOnce returns a source that draws each map when it is first asked for.
func drawnOnce() featureSource {
	drawn := map[mapKey]backend.FeatureMap{}
	return func(m *candidate) backend.FeatureMap {
		if _, ok := drawn[m.mapKey()]; !ok {
			drawn[m.mapKey()] = m.drawMap()
		}
		return drawn[m.mapKey()]
	}
}

// filterPlan describes the filters to their stage.
func (p *plan) filterPlan(features featureSource) filters.Plan {
	c := &p.config
	planned := filters.Plan{
		Channels: c.Channels, Delay: c.Delay, Spec: p.spec(features), Filters: make([]filters.Filter, len(p.wirings)),
		Textbook: c.Textbook, Labels: c.Job == Classify, Cancels: c.Job == Cancel, FixedScale: c.FixedScale, Runtime: p.runtime(),
	}
	for i, output := range p.outputs((*design).ownModels) {
		w := &p.wirings[i]
		d := &p.designs[w.Design]
		planned.Filters[i] = filters.Filter{
			Output: output, Target: w.Target, Seasonal: d.Season.any(), Feedback: d.Feedback > 0, Plain: d.Plain || c.Textbook, Elsewhere: d.shares,
		}
	}
	return planned
}

// spec describes the filters to a backend.
func (p *plan) spec(features featureSource) backend.Spec {
	spec := backend.Spec{Channels: p.config.width(), Filters: make([]backend.Filter, 0, p.countCandidates())}
	shapes, maps, templates := map[string]int{}, map[mapKey]int{}, make([][]backend.Filter, len(p.designs))
	for k, d := range p.designs {
		for i := range d.ownModels() {
			m := &d.candidates[i]
			shape := fmt.Sprint(m.shape)
			if _, ok := shapes[shape]; !ok {
				shapes[shape] = len(spec.Shapes)
				spec.Shapes = append(spec.Shapes, m.shape)
			}
			if _, ok := maps[m.mapKey()]; !ok {
				maps[m.mapKey()] = len(spec.Maps)
				spec.Maps = append(spec.Maps, features(m))
			}
			templates[k] = append(templates[k], backend.Filter{Shape: shapes[shape], Map: maps[m.mapKey()], Params: m.params()})
		}
	}
	for _, w := range p.wirings {
		_, inputs := (&Filter{Target: w.Target, Inputs: w.Inputs, Taps: w.Taps}).pattern()
		for _, f := range templates[w.Design] {
			f.Target, f.Inputs = spec.Channels-p.config.Channels+w.Target, inputs
			spec.Filters = append(spec.Filters, f)
		}
	}
	if slices.ContainsFunc(p.designs, func(d design) bool { return d.arbiter != arbiter.Pass && !d.shares }) {
		spec.Outputs = slices.DeleteFunc(p.outputs((*design).ownModels), func(o backend.Output) bool { return o.Count == 0 })
	}
	return spec
}

// outputs says which of a backend's filters belong to each of the bank's, given the candidates of a design.
func (p *plan) outputs(candidates func(*design) []candidate) []backend.Output {
	outputs, first := make([]backend.Output, len(p.wirings)), 0
	for i, w := range p.wirings {
		d := &p.designs[w.Design]
		outputs[i] = backend.Output{Kind: d.arbiter, First: first, Count: len(candidates(d))}
		first += outputs[i].Count
	}
	return outputs
}

func (p *plan) countCandidates() (count int) {
	for _, w := range p.wirings {
		count += len(p.designs[w.Design].ownModels())
	}
	return count
}
