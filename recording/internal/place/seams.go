package place

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// seams finds where a second series begins in a wide table, among times that the first has had. The times alone
// look like rows that were sent again, but those would have the same samples.
type seams struct {
	channels []format.Channel
	// recent is a ring of the last rows that were on time, which rows counts.
	recent [clock.MostRepeats + 1]rowPrint
	rows   int
	// previous is the time of the row before.
	previous clock.Time
	// opening is the first row, and constant lists the columns that have not changed since.
	opening  []float32
	constant []int
	// doubt rises with each late row on end that is no copy of an earlier one.
	doubt int
}

// rowPrint is a row's time, with a hash of its first samples.
type rowPrint struct {
	time clock.Time
	hash uint64
}

func printOf(t clock.Time, samples []float32) rowPrint {
	const mostSamples, prime = 16, 1099511628211
	p := rowPrint{time: t}
	for _, v := range samples[:min(len(samples), mostSamples)] {
		p.hash = (p.hash ^ uint64(math.Float32bits(v))) * prime
	}
	return p
}

// see takes each row once the line has placed it.
func (s *seams) see(line *clock.Line, t clock.Time, samples []float32) error {
	// One row may be a correction, and a few may be delayed. Two corrections on end, or eight delays, are another series.
	const correction, delay, mostDoubt = 4, 1, 8
	// A column that has had one number for so many rows may be a key.
	const steadyRows = 32
	previous, row := s.previous, printOf(t, samples)
	s.previous = t
	if key := s.firstToChange(samples); key >= 0 && s.rows >= steadyRows && line.Even && line.NoLater(t, previous) {
		return message.Errorf("%w where %q first changes", clock.ErrRestart, s.channels[key].Name)
	}
	recent := s.recent[:min(s.rows, len(s.recent))]
	switch {
	case !line.Late:
		s.recent[s.rows%len(s.recent)], s.doubt = row, 0
		s.rows++
	case t == previous || slices.Contains(recent, row):
	case slices.ContainsFunc(recent, func(p rowPrint) bool { return p.time == t }):
		s.doubt += correction
	default:
		s.doubt += delay
	}
	if s.doubt >= mostDoubt {
		return message.Errorf("%w with other values", clock.ErrRestart)
	}
	return nil
}

// firstToChange returns a column that has had one number until this row, as a key would, or −1.
func (s *seams) firstToChange(samples []float32) (column int) {
	if s.opening == nil {
		s.opening, s.constant = slices.Clone(samples), pick.All(len(samples))
	}
	column = -1
	s.constant = slices.DeleteFunc(s.constant, func(c int) bool {
		if math.Abs(float64(samples[c]-s.opening[c])) > 0 && column < 0 {
			column = c
		}
		return samples[c] != s.opening[c]
	})
	return column
}
