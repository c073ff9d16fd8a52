package neighbours

import "math"

// hindsightRows is how many of the following rows a verdict may look at.
const hindsightRows = 8

// Lookahead returns the number of rows that the stage would see beyond a frame.
func (s *Stage) Lookahead() int { return hindsightRows }

// ahead returns a channel's sample so many rows on, or NaN if that is not in sight.
func (s *Stage) ahead(c, rows int) float64 {
	at := rows*s.width + c
	switch {
	case rows > 0 && !s.waits || at >= len(s.in)+len(s.next):
		return math.NaN()
	case at < len(s.in):
		return float64(s.in[at])
	}
	return float64(s.next[at-len(s.in)])
}

// powerAhead is the mean square of a channel's swings in the rows in sight, or NaN.
func (s *Stage) powerAhead(c int) (power float64) {
	for rows := 1; rows <= hindsightRows; rows++ {
		swing := s.ahead(c, rows) - s.channels[c].level
		power += swing * swing / hindsightRows
	}
	return power
}

// outlook has a channel's swings and residuals in the row in hand, and then in those in sight. The others are NaN.
type outlook struct{ swings, residuals [1 + hindsightRows]float64 }

// lookAhead takes the levels to stay as they are, and a neighbour's missing sample to be at its level.
func (s *Stage) lookAhead(c int, f *fit) (o outlook) {
	ch := &s.channels[c]
	for rows := range o.swings {
		o.swings[rows] = s.ahead(c, rows) - ch.level
		o.residuals[rows] = o.swings[rows]
		for k, t := range ch.model.taps() {
			if f.lost.has(k) {
				continue
			}
			swing := float64(*s.history.at(int(t.channel), s.row+int64(min(rows-int(t.lag), 0))))
			if rows > int(t.lag) {
				swing = s.ahead(int(t.channel), rows-int(t.lag)) - s.channels[t.channel].level
			}
			if !missing(swing) {
				o.residuals[rows] -= f.weights[k] * swing
			}
		}
	}
	return o
}
