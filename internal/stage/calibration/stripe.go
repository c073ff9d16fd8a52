package calibration

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// stripeWidth is enough columns for a row of them to be copied at full speed.
const stripeWidth = 2048

// stripe is some neighbouring channels, which one thread watches. It numbers them from 0.
type stripe struct {
	first               int
	fixed               bool
	roles               []Role
	mayPause, mayWander []bool
	channels            []Channel
	// probes is Probes × channels.
	probes []float32
	// Channel c has seen clock − behind[c] samples.
	clock  int64
	behind []int64

	// These two are worked out again when stale. unsettled lists the unseen and rough channels in order, and
	// inStep says that all channels have seen as many samples.
	unsettled []int
	inStep    bool
	stale     bool

	// rest is the part of the block that begin leaves to end.
	rest    span
	changes []Change
	estimator
	screen
}

func newStripe(first int, roles []Role, fixed bool) *stripe {
	s := &stripe{
		first: first, fixed: fixed, roles: roles, mayPause: make([]bool, len(roles)), mayWander: make([]bool, len(roles)),
		channels: make([]Channel, len(roles)), behind: make([]int64, len(roles)),
		probes: slices.Repeat([]float32{float32(math.NaN())}, Probes*len(roles)), stale: true,
	}
	for c, role := range roles {
		if role == Ignored {
			s.channels[c].Scale = 1
		} else {
			s.channels[c].Stage = Unseen
		}
	}
	return s
}

func (s *stripe) probeRow(i int) []float32 { return s.probes[i*len(s.channels):][:len(s.channels)] }

// view is a stripe's columns of a block.
type view struct {
	samples     []float32
	width, rows int
}

func (v view) row(t int64) []float32 { return v.samples[int(t)*v.width:] }

// span is the samples with counts from … to−1 of the channels low … high−1. Row 0 of the block has count origin.
type span struct {
	low, high        int
	origin, from, to int64
}

func (s *stripe) refresh() {
	s.unsettled = s.unsettled[:0]
	for c := range s.channels {
		if stage := s.channels[c].Stage; stage == Unseen || stage == Rough {
			s.unsettled = append(s.unsettled, c)
		}
	}
	s.inStep, s.stale = slices.Min(s.behind) == slices.Max(s.behind), false
}

// begin finds every change before the block's last row.
func (s *stripe) begin(v view, lengths []int) {
	if s.stale {
		s.refresh()
	}
	rows, clock := int64(v.rows), s.clock
	s.clock += rows
	if s.inStep && (lengths == nil || slices.Min(lengths) == v.rows) {
		seen := clock - s.behind[0]
		s.rest = s.upToLastWindow(v, span{0, len(s.channels), seen, seen, seen + rows})
		return
	}

	s.rest = span{}
	for c := range s.channels {
		length, seen := rows, clock-s.behind[c]
		if lengths != nil {
			length = int64(lengths[c])
		}
		s.behind[c] += rows - length
		if length > 0 {
			s.probeAndReview(v, s.upToLastWindow(v, span{c, c + 1, seen, seen, seen + length}))
		}
	}
	s.inStep = slices.Min(s.behind) == slices.Max(s.behind)
}

// end finds the changes after the block's last row.
func (s *stripe) end(v view) { s.probeAndReview(v, s.rest) }

// upToLastWindow does all the work on a span but probeAndReview of its last window, which it returns.
func (s *stripe) upToLastWindow(v view, all span) span {
	for part := all; ; part.from = part.to {
		part.to = min((part.from/window+1)*window, all.to)
		s.followUnsettled(v, part)
		if part.to == all.to {
			return part
		}
		s.probeAndReview(v, part)
	}
}

// probeAndReview keeps the probes of a span within one window, and reviews them if it ends that window.
func (s *stripe) probeAndReview(v view, p span) {
	for n := p.from / stride; n*stride < p.to; n++ {
		if at := probeAt(n); p.from <= at && at < p.to {
			copy(s.probeRow(int(n % Probes))[p.low:], v.row(at - p.origin)[p.low:p.high])
		}
	}
	if p.to > p.from && p.to%window == 0 {
		s.reviewAll(p)
	}
}

// followUnsettled tracks the channels that have not settled, and gives them rough units at each glance.
func (s *stripe) followUnsettled(v view, p span) {
	low, _ := slices.BinarySearch(s.unsettled, p.low)
	high, _ := slices.BinarySearch(s.unsettled, p.high)
	for from := p.from; from < p.to && low < high; {
		end := (from/glance + 1) * glance
		to := min(end, p.to)
		probes := s.lastProbes(v, p.origin, to, end)
		for _, c := range s.unsettled[low:high] {
			ch := &s.channels[c]
			flat := s.stillFlat(c, probes)
			if flat && ch.Centre == ch.First {
				// It has the units of a flat channel already.
				ch.Peak = 0
				continue
			}
			if !flat {
				for t := from; t < to; t++ {
					ch.track(v.row(t - p.origin)[c])
				}
			}
			// Tracking may have given the channel its first value.
			if s.stillFlat(c, probes) {
				ch.Peak = 0
			}
			if to == end {
				s.note(int(end-p.origin), c, ch.roughUnits())
			}
		}
		from = to
	}
}

// lastProbes returns the row of the last probes before the glance at count end, or nil if that is still to
// come at count now.
func (s *stripe) lastProbes(v view, origin, now, end int64) []float32 {
	n := end/stride - 1
	switch at := probeAt(n); {
	case at >= now:
		return nil
	case at >= origin:
		return v.row(at - origin)
	}
	return s.probeRow(int(n % Probes))
}

// stillFlat takes a flat channel whose probe has not moved for flat since the last glance. Reading all its
// samples would cost as much as copying the block. An input is read in full, since one pulse there matters.
func (s *stripe) stillFlat(c int, probes []float32) bool {
	ch := &s.channels[c]
	return probes != nil && ch.Stage == Rough && ch.Scale == 0 && s.roles[c] != Input && float64(probes[c]) == ch.First
}

// note gives channel c the units that it should have from a row on.
func (s *stripe) note(row, c int, to backend.Calibration) {
	ch := &s.channels[c]
	if to == ch.Calibration {
		return
	}
	// Finding a channel's first value is not yet a calibration.
	if to.Scale > 0 {
		ch.Changes++
	}
	s.changes = append(s.changes, Change{row, s.first + c, to, ch.Scale})
	ch.Calibration = to
}
