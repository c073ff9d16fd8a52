package bank

import (
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
)

// The slots of a page. A new one doubles its kind's room, within these. A step costs a little for each idle slot of
// a page that it touches, while a GPU needs many filters to be busy.
const (
	leastSlots     = 16
	mostSlotsOnCPU = 1 << 10
	mostSlotsOnGPU = 1 << 14
)

// kind is the series of a fleet that have one design.
type kind struct {
	drawnDesign
	pages []*page
}

// kindFor returns the kind of a series that is added with some settings. A new one has no page, and is not yet listed.
func (f *Fleet) kindFor(given Settings) (*kind, error) {
	if k := f.asked[given]; k != nil {
		return k, nil
	}
	d, err := f.config.newDesign(given, pattern{})
	if err != nil {
		return nil, err
	}
	if k := f.kinds[d.Settings]; k != nil {
		return k, nil
	}
	k := &kind{drawnDesign: drawnDesign{design: d}}
	for i := range d.candidates {
		k.maps = append(k.maps, d.candidates[i].drawMap())
	}
	return k, nil
}

// pageWithRoom fills the oldest pages first, so that the newest may empty.
func (k *kind) pageWithRoom(f *Fleet) (*page, error) {
	c := f.config
	slots, most := 0, mostSlotsOnCPU
	for _, p := range k.pages {
		if len(p.free) > 0 {
			return p, nil
		}
		// A series' bits must not depend on its page, so all have the backend of the first.
		slots, c.Backend = slots+len(p.wirings), p.info.Backend
	}
	if c.Backend == GPU {
		most = mostSlotsOnGPU
	}
	c.Channels, c.Settings = min(max(slots, leastSlots), most), Settings{}

	wirings := make([]wiring, c.Channels)
	for i := range wirings {
		wirings[i].Target = i
	}
	b, err := build(&plan{config: c, designs: []design{k.design}, wirings: wirings, before: f.before, growth: float64(f.expected) / float64(c.Channels)}, featuresOf(k.drawnDesign))
	if err != nil {
		return nil, err
	}
	p := &page{Bank: b, kind: k, free: b.filters.All()}
	slices.Reverse(p.free)
	k.pages = append(k.pages, p)
	return p, nil
}

// page is a bank whose channels are slots for series. The fleet's turns guard it.
type page struct {
	*Bank
	kind *kind
	// free lists the slots that have no series, the next to be taken last.
	free []int
	// renewed says that a slot has been renewed since the stages settled.
	renewed bool
	// due is the page's part of the step at hand.
	due []entry
}

func (p *page) isEmpty() bool { return len(p.free) == len(p.wirings) }

func (p *page) take() int {
	slot := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return slot
}

func (p *page) give(slot int) { p.free = append(p.free, slot) }

// renew makes a slot as in a new bank, which is calibrated on the window unless that is empty.
func (p *page) renew(slot int, window []float32) {
	for _, s := range p.stages {
		s.Stage.(stage.Renewer).Renew(slot, window)
	}
	p.renewed = true
}

// settle makes the renewals take effect.
func (p *page) settle() error {
	if !p.renewed {
		return nil
	}
	p.renewed = false
	return p.fail(p.stages.settle())
}
