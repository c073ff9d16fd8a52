package bank

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// The errors of a name that a fleet lacks, or has already. Other errors wrap them.
var (
	ErrNoSeries     = errors.New("there is no such series")
	ErrSeriesExists = errors.New("there is such a series already")
)

// Fleet is a set of named series that come and go, each with a filter on its own past. Each gets the bits that a
// [Bank] of its own would give, whatever happens to the others. Its methods may be called from any goroutine, and take turns.
//
// The series live in pages, which are banks of a fixed size. A fleet grows by a page at a time, and gives the place of
// a removed series to the next that is added. Only series with the same settings share a page.
type Fleet struct {
	// config has no channels or filters.
	config Config
	// before is the backend of the last checkpoint that was loaded, and expected the series that there were then to be.
	// They guide Auto for the first page of a kind.
	before   Backend
	expected int

	turns
	series map[string]*series
	// added counts the series that there have been.
	added int64
	// kinds are found by their design's settings, and asked by those that were given to Add.
	kinds, asked map[Settings]*kind
	// empty is nil, or the one page that is kept though it has no series.
	empty   *page
	staging staging
}

type series struct {
	name string
	// number gives the order in which the series were added.
	number int64
	page   *page
	slot   int
	origin Origin
	// stepped says that it has had a sample, and rows counts those in the step at hand.
	stepped bool
	rows    int
}

// NewFleet returns a fleet whose job is Predict or Clean. Close it when done.
//
// It starts with a series for each of c.Names, which may be none. Filters, if any, give their settings. Channels may be 0.
func NewFleet(c Config) (*Fleet, error) {
	one := c
	one.Channels, one.Names, one.Origins, one.Roles, one.Filters = 1, nil, nil, nil, nil
	if job := cmp.Or(c.Job, Predict); job != Predict && job != Clean || c.Array {
		return nil, fmt.Errorf("each series of a fleet stands alone, so its job is %s or %s, with no Array", Predict, Clean)
	}
	if c.Roles != nil || c.Origins != nil {
		return nil, errors.New("a fleet filters every series as it comes, and takes no Roles or Origins")
	}
	p, err := newPlan(one)
	if err != nil {
		return nil, err
	}
	f := &Fleet{config: p.config, turns: newTurns(), series: map[string]*series{}, kinds: map[Settings]*kind{}, asked: map[Settings]*kind{}}
	f.config.Settings, f.expected = c.Settings, len(c.Names)
	if err := f.addAll(c); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Fleet) addAll(c Config) error {
	if c.Channels != 0 && c.Channels != len(c.Names) {
		return fmt.Errorf("field Names has %d names for %d channels; a fleet knows its series by name", len(c.Names), c.Channels)
	}
	if c.Filters != nil && !standAlone(c.Filters, len(c.Names)) {
		return errNotAlone
	}
	settings := make([]Settings, len(c.Names))
	for _, filter := range c.Filters {
		settings[filter.Target] = filter.Settings
	}
	for i, name := range c.Names {
		if err := f.add(name, settings[i]); err != nil {
			return err
		}
	}
	return nil
}

var errNotAlone = errors.New("a fleet has one filter for each series, with no Inputs or Taps")

func standAlone(filters []Filter, channels int) bool {
	seen := make([]bool, channels)
	for _, f := range filters {
		if f.Target < 0 || f.Target >= channels || seen[f.Target] || len(f.Inputs)+len(f.Taps) > 0 {
			return false
		}
		seen[f.Target] = true
	}
	return len(filters) == channels
}

// Add starts a series. A setting that is zero takes the fleet's, and then the default.
func (f *Fleet) Add(name string, s Settings) error {
	return f.use(func() error { return f.add(name, s) })
}

func (f *Fleet) add(name string, settings Settings) error {
	k, err := f.kindFor(settings)
	if err != nil {
		return fmt.Errorf("series %q: %w", name, err)
	}
	s, err := f.place(name, k)
	if err != nil {
		return err
	}
	f.asked[settings] = k
	s.page.renew(s.slot, nil)
	return nil
}

// place gives a new series a slot, which holds any state.
func (f *Fleet) place(name string, k *kind) (*series, error) {
	switch {
	case f.series[name] != nil:
		return nil, fmt.Errorf("%q: %w", name, ErrSeriesExists)
	case !utf8.ValidString(name):
		return nil, fmt.Errorf("the name %q is not UTF-8, so a checkpoint could not hold it", name)
	}
	p, err := k.pageWithRoom(f)
	if err != nil {
		return nil, fmt.Errorf("series %q: %w", name, err)
	}
	if p == f.empty {
		f.empty = nil
	}
	s := &series{name: name, number: f.added, page: p, slot: p.take()}
	f.series[name], f.kinds[k.Settings] = s, k
	f.added++
	return s, nil
}

// Remove ends a series, and forgets it.
func (f *Fleet) Remove(name string) error { return f.useSeries(name, f.remove) }

func (f *Fleet) remove(s *series) error {
	delete(f.series, s.name)
	s.page.give(s.slot)
	if !s.page.isEmpty() {
		return nil
	}
	// One empty page is kept, or a series that came and went at a page's edge would build one each time.
	old := f.empty
	f.empty = s.page
	if old == nil {
		return nil
	}
	k := old.kind
	k.pages = slices.DeleteFunc(k.pages, func(p *page) bool { return p == old })
	if len(k.pages) == 0 {
		delete(f.kinds, k.Settings)
		maps.DeleteFunc(f.asked, func(_ Settings, other *kind) bool { return other == k })
	}
	return old.Close()
}

// Reset makes a series as it was when it was added.
func (f *Fleet) Reset(name string) error {
	return f.useSeries(name, func(s *series) error {
		s.stepped, s.origin = false, Origin{}
		s.page.renew(s.slot, nil)
		return nil
	})
}

// Calibrate is [Bank.Calibrate] for one series, and must come before its first step. Without it, a series takes
// its units from its first samples.
func (f *Fleet) Calibrate(name string, window []float32) error {
	return f.useSeries(name, func(s *series) error {
		switch {
		case len(window) == 0:
			return fmt.Errorf("the calibration window of %q is empty", name)
		case s.stepped:
			return fmt.Errorf("%q has already stepped, and its model depends on its calibration; reset it first", name)
		}
		s.page.renew(s.slot, window)
		return nil
	})
}

func (f *Fleet) useSeries(name string, call func(*series) error) error {
	return f.use(func() error {
		s, err := f.find(name)
		if err != nil {
			return err
		}
		return call(s)
	})
}

func (f *Fleet) find(name string) (*series, error) {
	if s := f.series[name]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("%q: %w", name, ErrNoSeries)
}

// Has reports whether the fleet has a series.
func (f *Fleet) Has(name string) bool {
	f.lock()
	defer f.unlock()
	return f.series[name] != nil
}

// Names lists the series in the order in which they were added.
func (f *Fleet) Names() []string {
	f.lock()
	defer f.unlock()
	return f.names()
}

func (f *Fleet) names() []string {
	all := slices.SortedFunc(maps.Values(f.series), func(a, b *series) int { return cmp.Compare(a.number, b.number) })
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.name
	}
	return names
}

// Status describes one series of a fleet.
type Status struct {
	// Samples counts those that it has learned from, missing ones included.
	Samples int64
	// Info says what it runs on.
	Info Info
	Health
}

// Status describes each of the named series.
func (f *Fleet) Status(names ...string) ([]Status, error) {
	all := make([]Status, len(names))
	err := f.use(func() error {
		return f.eachPage(names, func(p *page, slots, at []int) error {
			health, err := p.health(slots)
			for k := range health {
				all[at[k]] = Status{p.filters.Seen(slots[k]), p.info, health[k]}
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// eachPage visits the pages of the named series, each with their slots and their places in the list.
func (f *Fleet) eachPage(names []string, visit func(p *page, slots, at []int) error) error {
	var pages []*page
	slots, places := map[*page][]int{}, map[*page][]int{}
	for at, name := range names {
		s, err := f.find(name)
		if err != nil {
			return err
		}
		if slots[s.page] == nil {
			pages = append(pages, s.page)
		}
		slots[s.page], places[s.page] = append(slots[s.page], s.slot), append(places[s.page], at)
	}
	for _, p := range pages {
		if err := f.usePage(p, func() error { return visit(p, slots[p], places[p]) }); err != nil {
			return err
		}
	}
	return nil
}

// usePage brings a page up to date for a call. If that stops the page, it stops the fleet.
func (f *Fleet) usePage(p *page, call func() error) error {
	err := p.settle()
	if err == nil {
		err = call()
	}
	f.err = cmp.Or(f.err, p.err)
	return err
}

// Close frees the fleet's threads and device memory. Closing again does nothing.
func (f *Fleet) Close() (err error) {
	f.lock()
	defer f.unlock()
	for _, k := range f.kinds {
		for _, p := range k.pages {
			err = errors.Join(err, p.Close())
		}
	}
	f.err, f.series, f.kinds, f.asked, f.empty = ErrClosed, nil, nil, nil, nil
	return err
}
