package hindsight

import (
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Stage reviews the samples that have a score. It does nothing to a frame that has no Next.
type Stage struct {
	channels int
	// targets has each filter's channel, and thresholds each channel's least score of an impulse.
	targets    []int
	thresholds []float64
	verdicts   []verdict
}

// A verdict covers a run of samples that the filter replaced. A positive one counts those that are still to be
// replaced, the latest included.
type verdict int8

const (
	none      verdict = 0
	givenBack verdict = -1
)

// New returns a stage for rows of so many channels.
func New(channels int, targets []int, thresholds []float64) *Stage {
	return &Stage{channels: channels, targets: targets, thresholds: thresholds, verdicts: make([]verdict, len(targets))}
}

// Lookahead makes the stage a [stage.Waiter].
func (s *Stage) Lookahead() int { return Rows }

// Calibrate has nothing to learn.
func (s *Stage) Calibrate(*stage.Frame) error { return nil }

// Step puts back each input that was replaced without cause, and clears its score.
func (s *Stage) Step(f *stage.Frame) error {
	if f.AfterBreak || f.Next == nil {
		clear(s.verdicts)
	}
	if f.Next == nil {
		return nil
	}
	width := len(s.targets)
	for row := range f.Rows() {
		for i, score := range f.Scores[row*width:][:width] {
			if score != 0 || s.verdicts[i] != none {
				s.review(f, row, i)
			}
		}
	}
	return nil
}

func (s *Stage) review(f *stage.Frame, row, filter int) {
	at, target, v := row*len(s.targets)+filter, s.targets[filter], &s.verdicts[filter]
	switch {
	case row >= f.Length(target):
		return
	case f.Scores[at] == 0:
		*v = none
	case *v > 1:
		*v--
	case *v != givenBack:
		// Once one sample is given back, the filter has predicted the rest of its run from a false past.
		*v = s.judge(f, row, filter)
	}
	if *v == givenBack {
		f.Out[at], f.Scores[at] = f.In[row*s.channels+target], 0
	}
}

// judge gives the verdict on the run that starts at a row. Missing samples show nothing, and are passed over.
func (s *Stage) judge(f *stage.Frame, row, filter int) verdict {
	at, target := row*len(s.targets)+filter, s.targets[filter]
	offsets := make([]float64, 0, 1+Rows)
	for t := row; t <= row+Rows; t++ {
		rows, index := f.In, t
		if own := f.Length(target); t >= own {
			rows, index = f.Next, t-own
		}
		if index*s.channels >= len(rows) {
			break
		}
		if offset := float64(rows[index*s.channels+target]) - float64(f.Out[at]); offset-offset == 0 {
			offsets = append(offsets, offset)
		}
	}
	if n := impulseLength(offsets, float64(f.Scores[at]), s.thresholds[target]); n > 0 {
		return verdict(n)
	}
	return givenBack
}

// Save writes a record for each filter that is within a run.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Filters {
		if s.verdicts[i] != none {
			w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
			w.Int(int64(s.verdicts[i] - givenBack))
			w.End()
		}
	}
	return nil
}

// Load reads a filter's verdict.
func (s *Stage) Load(r *stage.Record) error {
	s.verdicts[r.Index] = verdict(r.Int(robust.LongestBurst-int64(givenBack))) + givenBack
	return nil
}

// Renew forgets a filter's verdict.
func (s *Stage) Renew(channel int, _ []float32) { s.verdicts[channel] = none }

// Close has nothing to free.
func (s *Stage) Close() error { return nil }
