package trigger

import "slices"

// Verdict is what a channel's first rows show it to be.
type Verdict int

// The verdicts.
const (
	Signal Verdict = iota
	// Silent is zero throughout: a dead channel, or a trigger whose first event is yet to come.
	Silent
	// Codes is at rest in at least 3 rows of 4, with events between them.
	Codes
	// Counts goes up by 1 from row to row, and may wrap around.
	Counts
)

// leastRows is the fewest rows that show anything but a Signal.
const leastRows = 100

// Survey judges channels by their first rows.
type Survey struct {
	rows       int
	candidates []candidate
}

type candidate struct {
	line    Line
	counter Counter
	// These are set once the channel has shown that it is not one.
	noLine, noCounter               bool
	column, rowsAtRest, rowsPresent int
}

// NewSurvey returns a survey of some columns.
func NewSurvey(columns []int) *Survey {
	s := &Survey{candidates: make([]candidate, len(columns))}
	for i, column := range columns {
		s.candidates[i].column = column
	}
	return s
}

// Add takes the next rows, of a width.
func (s *Survey) Add(block []float32, width int) {
	for row := range slices.Chunk(block, width) {
		remaining := s.candidates[:0]
		for _, c := range s.candidates {
			if row[c.column] == 0 {
				c.rowsAtRest++
			}
			if v := row[c.column]; v-v == 0 {
				c.rowsPresent++
			}
			c.noLine = c.noLine || !c.line.Accepts(row[c.column])
			c.noCounter = c.noCounter || !c.counter.Accepts(row[c.column])
			if !c.noLine || !c.noCounter {
				remaining = append(remaining, c)
			}
		}
		s.candidates = remaining
		s.rows++
	}
}

// Verdicts returns the verdict on each column that is not a Signal.
func (s *Survey) Verdicts() map[int]Verdict {
	verdicts := map[int]Verdict{}
	for _, c := range s.candidates {
		switch {
		case !c.noCounter && c.rowsPresent >= leastRows:
			verdicts[c.column] = Counts
		case c.noLine, s.rows < leastRows, 4*c.rowsAtRest < 3*s.rows:
		case c.line.Fired():
			verdicts[c.column] = Codes
		default:
			verdicts[c.column] = Silent
		}
	}
	return verdicts
}
