package bank

import (
	"errors"
	"fmt"
	"io"
)

// Save writes a checkpoint of all the series. It is that of a bank with their names, which [Load] and the commands
// read too. As with [Bank.Save], other calls do not wait for w.
func (f *Fleet) Save(w io.Writer) error {
	return f.saveBehind(w, func(w io.Writer) error { return f.encode(w, f.names()) })
}

// SaveFile is Save to a file. Whatever happens, the file holds either its old content or the whole checkpoint.
func (f *Fleet) SaveFile(path string) error { return f.saveFile(path, f.Save) }

// SaveSeries is Save for only the named series, so that a fleet can be split over machines.
func (f *Fleet) SaveSeries(w io.Writer, names []string) error {
	return f.saveBehind(w, func(w io.Writer) error { return f.encode(w, names) })
}

func (f *Fleet) encode(w io.Writer, names []string) error {
	h := f.config.header()
	h.Channels, h.Names = len(names), names
	var recipes []drawnRecipe
	// firsts has the number in the checkpoint of each series' first model.
	recipeOf, firsts, models := map[*kind]int{}, make(map[string]int, len(names)), 0
	for i, name := range names {
		s, err := f.find(name)
		if err != nil {
			return err
		}
		if _, listed := firsts[name]; listed {
			return fmt.Errorf("the series %q is listed twice", name)
		}
		k := s.page.kind
		if _, known := recipeOf[k]; !known {
			recipeOf[k], recipes = len(recipes), append(recipes, k.drawnRecipe)
		}
		h.Filters, h.Samples = append(h.Filters, wire{Target: i, Recipe: recipeOf[k]}), max(h.Samples, s.samples())
		firsts[name] = models
		models += len(k.models)
	}

	out, err := startCheckpoint(w, h, recipes)
	if err != nil {
		return err
	}
	for _, name := range names {
		f.series[name].page.saveChannel(out, f.series[name].slot)
	}
	err = f.eachPage(names, func(p *page, slots, at []int) error {
		nameOf := make([]string, len(p.wires))
		for k, slot := range slots {
			nameOf[slot] = names[at[k]]
		}
		return p.saveFilters(out, slots, func(slot int) int { return firsts[nameOf[slot]] })
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (s *series) samples() int64 { return s.page.watch.Export(s.slot).Seen }

// Load adds the series of a checkpoint, each with the settings that it was saved with. Loading several merges them.
// The checkpoint may be a bank's, if its channels are named and each has one filter, on its own past.
//
// It adds all the series or none. None may be in the fleet already, and their Job, Horizon, Textbook and FixedScale
// must be the fleet's. Their bands take on the fleet's Coverage.
func (f *Fleet) Load(r io.Reader) error {
	saved, err := readHeader(r)
	if errors.Is(err, errEmptyFleet) {
		return nil
	}
	if err != nil {
		return err
	}
	c := saved.expand()
	c.Coverage = f.config.Coverage
	if err := f.config.checkAlike(&c); err != nil {
		return fmt.Errorf("the checkpoint does not suit the fleet: %w", err)
	}
	if c.Names == nil {
		return errors.New("the checkpoint's channels have no names, by which a fleet knows its series")
	}
	if !standAlone(c.Filters, c.Channels) {
		return fmt.Errorf("the checkpoint does not suit the fleet: %w", errNotAlone)
	}
	return f.use(func() error {
		placed, err := f.placeSaved(saved)
		if err == nil {
			err = f.readSeries(saved, placed)
		}
		if err == nil {
			return nil
		}
		for _, s := range placed {
			err = errors.Join(err, f.remove(s))
		}
		return err
	})
}

// placeSaved gives each saved channel a slot. With an error, it returns those that it had placed.
func (f *Fleet) placeSaved(saved *savedBank) (placed []*series, err error) {
	recipes, err := saved.readRecipes()
	if err != nil {
		return nil, err
	}
	kinds := make([]*kind, len(recipes))
	for i, r := range recipes {
		kinds[i] = f.kinds[r.Settings]
		if kinds[i] == nil {
			kinds[i] = &kind{drawnRecipe: r}
		} else if !r.sameModels(kinds[i].drawnRecipe) {
			return nil, fmt.Errorf("the checkpoint does not suit the fleet: %w", errOtherModels)
		}
	}
	kindOf := make([]*kind, len(saved.wires))
	for _, w := range saved.wires {
		kindOf[w.Target] = kinds[w.Recipe]
	}
	for c, name := range saved.config.Names {
		s, err := f.place(name, kindOf[c])
		if err != nil {
			return placed, err
		}
		placed = append(placed, s)
	}
	return placed, nil
}

func (f *Fleet) readSeries(saved *savedBank, placed []*series) error {
	channel := func(c int) (*Bank, int) { return placed[c].page.Bank, placed[c].slot }
	err := saved.readStates(channel, func(i int) (*Bank, int) { return channel(saved.wires[i].Target) })
	for _, s := range placed {
		s.stepped = s.samples() > 0
		if s.page.err != nil {
			f.err = s.page.err
		}
	}
	if err != nil {
		return err
	}
	return saved.finish()
}
