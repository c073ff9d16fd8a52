package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// sightRows is how many of the following rows a verdict may look at.
const sightRows = 8

// Lookahead returns the number of rows that the stage would see beyond a frame.
func (s *Stage) Lookahead() int { return sightRows }

// inSight returns how many of the following rows can be looked at.
func (s *Stage) inSight() int {
	if s.next == nil {
		return 0
	}
	return min((len(s.in)+len(s.next))/s.width-1, sightRows)
}

// ahead returns a channel's swing so many rows on, about its present level. The row must be in sight.
func (s *Stage) ahead(c, rows int) float64 {
	samples, at := s.in, rows*s.width+c
	if at >= len(samples) {
		samples, at = s.next, at-len(samples)
	}
	return float64(samples[at]) - s.channels[c].level
}

// reading is a channel's swing in a row, and what the neighbours leave of it.
type reading struct{ swing, residual float64 }

// since returns the change from an earlier reading.
func (r reading) since(earlier reading) reading {
	return reading{r.swing - earlier.swing, r.residual - earlier.residual}
}

// added is the power that the residual adds to the swing. Damage adds power to its own channel. A neighbour's damage
// adds it to the estimate, and so counts in the channel's favour.
func (r reading) added() float64 {
	estimate := r.swing - r.residual
	return scalar.Lesser(r.residual*r.residual, r.swing*r.swing-estimate*estimate)
}

// readBack returns a channel's reading so many rows ago. The swing is NaN if it was damaged, and the residual also if a tap was.
func (s *Stage) readBack(c int, f *fit, rows int) reading {
	estimate, lost := s.history.weigh(&s.channels[c].model, f, s.row-int64(rows))
	if lost&^f.lost != 0 {
		estimate = math.NaN()
	}
	swing := float64(*s.history.at(c, s.row-int64(rows)))
	return reading{swing, swing - estimate}
}

// recall fills a list with a channel's residuals until so many rows ago, oldest first. One that is unknown repeats the one before.
func (s *Stage) recall(list []float64, c int, f *fit, until int) {
	last := 0.0
	for k := range list {
		if residual := s.readBack(c, f, until+len(list)-1-k).residual; !missing(residual) {
			last = residual
		}
		list[k] = last
	}
}

// readAhead appends a channel's readings in the rows in sight, as far as its first gap.
func (s *Stage) readAhead(readings []reading, c int, f *fit) []reading {
	for rows := 1; rows <= s.inSight() && !missing(s.ahead(c, rows)); rows++ {
		r := reading{s.ahead(c, rows), s.ahead(c, rows)}
		for k, t := range s.channels[c].model.taps() {
			swing := math.NaN()
			switch on := rows - int(t.lag); {
			case f.lost.has(k):
			case on > 0:
				swing = s.ahead(int(t.channel), on)
			default:
				swing = float64(*s.history.at(int(t.channel), s.row+int64(on)))
			}
			if !missing(swing) {
				r.residual -= f.weights[k] * swing
			}
		}
		readings = append(readings, r)
	}
	return readings
}
