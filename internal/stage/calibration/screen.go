package calibration

// screened is how many probes of the latest window a screen reads, in pairs.
const screened = 24

// screen proves of nearly all settled channels that a review would change nothing. It reads their probes a row
// at a time, where a review strides down a column.
//
// With u = (probe − centre)/scale:
//
//	Σ u² < 3 far²          at most 2 of the 24 are far, and so at most 10 of the window's 32: it has not strayed
//	9 pairs are a move     9 probes lie outside any quiet range, where the percentiles leave room for 8
type screen struct{ tallies []tally }

type tally struct {
	centre, gain, squares float32
	moves                 int32
}

// run screens channels whose first probes start a block of the given width.
func (s *screen) run(channels []Channel, probes []float32, width int) {
	s.tallies = s.tallies[:0]
	for c := range channels {
		s.tallies = append(s.tallies, tally{centre: float32(channels[c].Centre), gain: 1 / float32(channels[c].Scale)})
	}
	tallies := s.tallies
	row := func(k int) []float32 { return probes[k*width:][:len(tallies)] }
	// The probes of a pair are far apart, so that those of a slow signal differ too.
	for k := 0; k < screened/2; k += 2 {
		early, late, nextEarly, nextLate := row(k), row(k+Probes/4), row(k+1), row(k+1+Probes/4)
		for c := range tallies {
			t := &tallies[c]
			u, v := (early[c]-t.centre)*t.gain, (late[c]-t.centre)*t.gain
			w, x := (nextEarly[c]-t.centre)*t.gain, (nextLate[c]-t.centre)*t.gain
			t.squares += (u*u + v*v) + (w*w + x*x)
			t.moves += isMove(u-v) + isMove(w-x)
		}
	}
}

func isMove(difference float32) int32 {
	if difference*difference > moveSize*moveSize {
		return 1
	}
	return 0
}

// centred proves that a channel has not strayed. It is false if a probe is missing.
func (s *screen) centred(c int) bool {
	// The bound leaves room for rounding.
	return s.tallies[c].squares < 2.9*far*far
}

// passes proves that a channel has neither strayed nor gone quiet.
func (s *screen) passes(c int) bool { return s.centred(c) && s.tallies[c].moves >= 9 }
