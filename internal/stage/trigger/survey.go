package trigger

import "slices"

// Verdict is what a channel's first rows show it to be.
type Verdict int

// The verdicts.
const (
	Signal Verdict = iota
	// Silent is at rest throughout: a dead channel, or a trigger whose first event is yet to come.
	Silent
	// Codes is at rest in at least 3 rows of 4, with events between them.
	Codes
	// Counts goes up by 1 from row to row, and may wrap around.
	Counts
)

// leastRows is the fewest rows that show anything but a Signal.
const leastRows = 100

// Survey judges a column of the first rows, which are of some width. It returns a follower that has seen none of them.
func Survey(rows []float32, width, column int) Follower {
	var present []float32
	for at := column; at < len(rows); at += width {
		switch v := rows[at]; {
		case v-v != 0:
		case !isCode(v):
			return Follower{}
		default:
			present = append(present, v)
		}
	}
	if len(present) >= leastRows && acceptsAll(new(Counter).Accepts, present) {
		return Follower{Verdict: Counts}
	}
	count := len(rows) / width
	if count < leastRows || len(present) == 0 {
		return Follower{}
	}

	rest := slices.Sorted(slices.Values(present))[len(present)/2]
	events := listEvents(present, rest)
	atRest := len(present)
	for _, e := range events {
		atRest -= e.rows
	}
	switch line := (Line{rest: rest, last: rest}); {
	case 4*atRest < 3*count, !isIdleCode(rest) && !recur(events, rest), !acceptsAll(new(line).Accepts, present):
		return Follower{}
	case len(events) == 0:
		return Follower{Verdict: Silent, line: line}
	default:
		return Follower{Verdict: Codes, line: line}
	}
}

func acceptsAll(accepts func(float32) bool, samples []float32) bool {
	return !slices.ContainsFunc(samples, func(v float32) bool { return !accepts(v) })
}

// An event is a code that a line holds for some rows.
type event struct {
	code float32
	rows int
}

func listEvents(samples []float32, rest float32) (events []event) {
	last := rest
	for _, v := range samples {
		if v != rest && v != last {
			events = append(events, event{code: v})
		}
		if last = v; v != rest {
			events[len(events)-1].rows++
		}
	}
	return events
}

// isIdleCode reports whether the lines of each byte are all low or all high, as at a port that nothing drives.
func isIdleCode(code float32) bool {
	for bits := int(code); bits > 0; bits >>= 8 {
		if low := uint8(bits); low != 0 && low != 0xFF {
			return false
		}
	}
	return code >= 0
}

// recur tells a trigger that rests at any other code from a steady reading, which has flickers and lone spikes.
// Two of its events are held, or two of its codes come twice.
func recur(events []event, rest float32) bool {
	held, repeated, seen := 0, 0, map[float32]int{}
	for _, e := range events {
		if e.code == rest+1 || e.code == rest-1 {
			continue
		}
		if e.rows > 1 {
			held++
		}
		if seen[e.code]++; seen[e.code] == 2 {
			repeated++
		}
	}
	return max(held, repeated) >= 2
}
