package events

import (
	"math"
	"slices"
)

const (
	// A larger row teaches no more than one of this size.
	greatestSize = 16.0
	// A first event counts for at most firstCredit, the energy of a short, tall blink.
	firstCredit = 4096
	// Once the events have had the established energy, one teaches only until it has outgrown all before it by so many times.
	// So a pop cannot outweigh the blinks, but a new kind of event is soon believed.
	established, mostGrowth = 512, 2
)

// An extent is an event's energy, which is the sum of its rows' weighted squared sizes, and its greatest size.
type extent struct{ energy, size float64 }

// A tally measures how much the events have taught.
type tally struct {
	energy, squares float64 // Σ e and Σ e² over the events
	unfitted        float64 // energy since the last fit
	// rehearsed is the energy of the calibration rows, which come again. quiet counts the samples since the largest event.
	rehearsed, quiet float64
	// current is the event in hand, and largest has the most of any before it.
	current, largest extent
}

// credit returns the weight of a row of an event, and counts it.
func (t *tally) credit(size float64) float64 {
	t.current.size = max(t.current.size, size)
	newness := 1 - (t.energy-t.current.energy)/established
	if t.current.energy > max(newness*firstCredit, mostGrowth*t.largest.energy) || newness < 0 && t.current.size > mostGrowth*t.largest.size {
		return 0
	}
	// The tails of the reference's own signal make many small events, which must not outweigh a few real ones.
	energy := greatestSize * greatestSize * math.Pow(min(size/greatestSize, 1), 6)
	t.squares += energy * (2*t.current.energy + energy)
	t.energy += energy
	t.unfitted += energy
	if t.current.energy += energy; t.current.energy > t.largest.energy {
		t.quiet = 0
	}
	return energy / (size * size)
}

func (t *tally) endEvent() {
	believed := min(t.current.size, mostGrowth*max(t.largest.size, greatestSize))
	t.largest = extent{max(t.largest.energy, t.current.energy), max(t.largest.size, believed)}
	t.current = extent{}
}

// forget makes room for the events since the last fit, and returns the share of the earlier ones that is kept.
func (t *tally) forget() (kept float64) {
	// eventMemory is how many typical events are remembered.
	const eventMemory = 64
	typical := t.squares / t.energy
	kept = math.Exp(-t.unfitted / (eventMemory * typical))
	t.energy *= kept
	t.squares *= kept * kept
	t.rehearsed *= kept
	t.largest.energy *= kept
	t.largest.size *= kept
	return kept
}

// recurring returns the energy of all events but the largest.
func (t *tally) recurring() float64 {
	return t.energy - t.rehearsed - max(t.largest.energy, t.current.energy)
}

// events returns how many events of equal energy would teach as much.
func (t *tally) events() float64 { return t.energy * t.energy / t.squares }

// fields lists the sums, none of which is negative.
func (t *tally) fields() []*float64 {
	return []*float64{
		&t.energy, &t.squares, &t.unfitted, &t.rehearsed, &t.quiet,
		&t.current.energy, &t.current.size, &t.largest.energy, &t.largest.size,
	}
}

// valid reports whether a run could have given the sums.
func (t *tally) valid() bool {
	negative := func(field *float64) bool { return *field < 0 }
	return !slices.ContainsFunc(t.fields(), negative) && (t.energy > 0) == (t.squares > 0)
}
