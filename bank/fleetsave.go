package bank

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/internal/stage"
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
	var designs []drawnDesign
	designOf, listed := map[*kind]int{}, make(map[string]bool, len(names))
	for i, name := range names {
		s, err := f.find(name)
		if err != nil {
			return err
		}
		if listed[name] {
			return fmt.Errorf("the series %q is listed twice", name)
		}
		k := s.page.kind
		h.Backend = cmp.Or(h.Backend, s.page.before)
		if _, known := designOf[k]; !known {
			designOf[k], designs = len(designs), append(designs, k.drawnDesign)
		}
		h.Filters, h.Samples = append(h.Filters, wiring{Target: i, Design: designOf[k]}), max(h.Samples, s.samples())
		listed[name], h.Origins = true, append(h.Origins, s.origin)
	}

	out, err := startCheckpoint(w, h, designs)
	if err != nil {
		return err
	}
	err = f.eachPage(names, func(p *page, slots, at []int) error {
		numbers := make([]int, len(p.wirings))
		for k, slot := range slots {
			numbers[slot] = at[k]
		}
		return p.saveStages(out, stage.Part{Channels: slots, Filters: slots}, func(slot int) int { return numbers[slot] })
	})
	if err != nil {
		return err
	}
	return endCheckpoint(out)
}

func (s *series) samples() int64 { return s.page.filters.Seen(s.slot) }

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
		f.before, f.expected = saved.before, len(f.series)+c.Channels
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
	designs, err := saved.readDesigns()
	if err != nil {
		return nil, err
	}
	kinds := make([]*kind, len(designs))
	for i, d := range designs {
		kinds[i] = f.kinds[d.Settings]
		if kinds[i] == nil {
			kinds[i] = &kind{drawnDesign: d}
		} else if !d.sameCandidates(kinds[i].drawnDesign) {
			return nil, fmt.Errorf("the checkpoint does not suit the fleet: %w", errOtherCandidates)
		}
	}
	kindOf := make([]*kind, len(saved.wirings))
	for _, w := range saved.wirings {
		kindOf[w.Target] = kinds[w.Design]
	}
	for c, name := range saved.config.Names {
		s, err := f.place(name, kindOf[c])
		if err != nil {
			return placed, err
		}
		s.origin, placed = saved.config.origin(c), append(placed, s)
	}
	return placed, nil
}

func (f *Fleet) readSeries(saved *savedBank, placed []*series) error {
	// A stage writes no record where it has nothing to keep, and the slot may have held another series.
	for _, s := range placed {
		s.page.renew(s.slot, nil)
	}
	for _, s := range placed {
		if err := f.usePage(s.page, func() error { return nil }); err != nil {
			return err
		}
	}
	err := saved.readStates(func(key stage.Key) (*Bank, int) {
		s := placed[0]
		switch key.Scope {
		case stage.OfChannel:
			s = placed[key.Index]
		case stage.OfFilter:
			s = placed[saved.wirings[key.Index].Target]
		case stage.OfBank:
			saved.in.Fail("ties series together")
		}
		return s.page.Bank, s.slot
	}, nil)
	for _, s := range placed {
		s.stepped = s.samples() > 0
	}
	return err
}
