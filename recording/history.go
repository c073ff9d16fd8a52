package recording

import (
	"slices"

	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/digits"
)

// History has what earlier inputs were each too short to show by themselves.
type History struct {
	// times are the last of those that did not show their step, and so left no mark.
	times []clock.Time
	// watches are those of [Reader.GuardDigits].
	watches []digits.Watch
}

// recall returns a placing that goes on from the history, which then takes the next input's times too.
func (r *Reader) recall(p Placing, next []clock.Time, names []string) Placing {
	h := p.History
	if h == nil {
		return p
	}
	if p.mark(names...) != "" {
		h.times = nil
		return p
	}
	line := clock.NewLine(h.times, r.source.Zone, nil, r.rules(p))
	for _, t := range h.times {
		_, _ = line.Place(t) // Times that go back leave no mark.
	}
	p.Earlier = func(string) string { return line.Mark() }
	if !p.Ahead {
		h.times = slices.Concat(h.times, next)
		h.times = h.times[max(len(h.times)-clock.Recent, 0):]
	}
	return p
}
