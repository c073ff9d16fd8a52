package summary

import (
	"math"

	"github.com/rffbank/rffbank/bank"
)

// Curve is a channel's score along the run, one value for every Width rows.
type Curve struct {
	Width int
	// Before and After are the baseline's and the job's RMS errors, with impulses set aside,
	// and NaN where nothing was scored. Clean has neither.
	Before, After []float64
	// ReplacedPercent is only for Clean.
	ReplacedPercent []float64
}

// Curve returns the learning curve of channel c.
func (s *Scorer) Curve(c int) Curve {
	t, place := s.locate(c)
	spans, width := t.spans(place, nil)
	curve := Curve{Width: width}
	for i, sp := range spans {
		if s.config.Job == bank.Clean {
			rows := min(curve.Width, s.config.RowsOf(c, t.rows)-i*curve.Width)
			curve.ReplacedPercent = append(curve.ReplacedPercent, Counts{Samples: rows, Replaced: sp.replaced}.ReplacedPercent())
			continue
		}
		before, after := sp.trimmed().powers(s.config.Job)
		curve.Before = append(curve.Before, math.Sqrt(before))
		curve.After = append(curve.After, math.Sqrt(after))
	}
	return curve
}
