package hindsight

import (
	"slices"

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
	// Each filter has a block in progress, and the spans of those before.
	blocks []block
	spans  []robust.Scale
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
	return &Stage{
		channels: channels, targets: targets, thresholds: thresholds,
		verdicts: make([]verdict, len(targets)), blocks: slices.Repeat([]block{emptyBlock}, len(targets)), spans: make([]robust.Scale, len(targets)),
	}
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
	verdicts, blocks := s.verdicts[:width], s.blocks[:width]
	for row := range f.Rows() {
		scores, out := f.Scores[row*width:][:width], f.Out[row*width:][:width]
		for i := range width {
			if f.Lengths != nil && row >= f.Lengths[s.targets[i]] {
				continue
			}
			if scores[i] != 0 || verdicts[i] != none {
				s.review(f, row, i)
			}
			if blocks[i].add(out[i]) {
				blocks[i].end(&s.spans[i])
			}
		}
	}
	return nil
}

func (s *Stage) review(f *stage.Frame, row, filter int) {
	at, target, v := row*len(s.targets)+filter, s.targets[filter], &s.verdicts[filter]
	switch {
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

// judge gives the verdict on the run that starts at a row.
func (s *Stage) judge(f *stage.Frame, row, filter int) verdict {
	at, target := row*len(s.targets)+filter, s.targets[filter]
	var room [1 + Rows]float64
	sample := suspect{
		offsets: s.appendOffsets(room[:0], f, row, target, f.Out[at]),
		score:   float64(f.Scores[at]), threshold: s.thresholds[target], usualSpan: usualSpan(&s.spans[filter]),
	}
	if n := sample.impulses(); n > 0 {
		return verdict(n)
	}
	return givenBack
}

// appendOffsets appends how far a channel is from a level, in a row and those that follow. It passes over gaps.
func (s *Stage) appendOffsets(offsets []float64, f *stage.Frame, row, channel int, level float32) []float64 {
	for t := row; t <= row+Rows; t++ {
		rows, index := f.In, t
		if own := f.Length(channel); t >= own {
			rows, index = f.Next, t-own
		}
		if index*s.channels >= len(rows) {
			break
		}
		if offset := float64(rows[index*s.channels+channel]) - float64(level); offset-offset == 0 {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

// Save writes a record for each filter that has been reviewed.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Filters {
		if s.blocks[i].rows > 0 || len(s.spans[i].Sizes()) > 0 {
			w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
			w.Int(int64(s.verdicts[i] - givenBack))
			writeSpans(w.Writer, s.blocks[i], &s.spans[i])
			w.End()
		}
	}
	return nil
}

// Load reads a filter's verdict and spans.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfFilter {
		r.Fail("is not a filter's")
		return nil
	}
	s.verdicts[r.Index] = verdict(r.Int(robust.LongestBurst-int64(givenBack))) + givenBack
	s.blocks[r.Index], s.spans[r.Index] = readSpans(r.Reader)
	return nil
}

// Renew starts a filter afresh.
func (s *Stage) Renew(channel int, _ []float32) {
	s.verdicts[channel], s.blocks[channel], s.spans[channel] = none, emptyBlock, robust.Scale{}
}

// Close has nothing to free.
func (s *Stage) Close() error { return nil }
