package twosided

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	longestModelledGap = 256  // a longer gap is bridged by a straight line
	anchorSamples      = 5    // each end of that line is checked against this many samples
	anchorDoubt        = 6    // and is in doubt at this many times their spread
	flickerShare       = 0.01 // a smallest jump that this share of the samples make is a quantum
)

// A survey is what the first pass learns of a channel.
type survey struct {
	length  int64    // rows
	present int64    // rows that have a sample
	bridges []bridge // in order

	// A part is the rows between two breaks. partEnds lists where each ends, and the latest starts at partStart,
	// after so many samples.
	partEnds                 []int64
	partStart, presentBefore int64

	recent [anchorSamples]point // the latest samples, as a ring
	last   point

	smallestJump  float64 // between consecutive samples that differ; 0 before the first
	smallestJumps int64   // how often it was made
	repeats       int     // how many samples in a row have equalled the one before
	levels        int     // how many different values were held for longer than an impulse lasts, up to 2
	level         float32 // the first of them
}

// A point is a sample and its row.
type point struct {
	row   int64
	value float32
}

// A bridge is the straight line that fills the rows from … to−1.
type bridge struct {
	from, to    int64
	left, right anchor
	before      int64 // samples before the gap
}

// An anchor is a point on a bridge's line. One that rests on no samples is past an end of its part.
type anchor struct {
	row, value float64
	samples    int
}

func isMissing(v float32) bool { return v-v != 0 }

// isEmpty tells whether the latest part has had no sample.
func (s *survey) isEmpty() bool { return s.present == s.presentBefore }

func (s *survey) add(v float32) {
	row := s.length
	s.length++
	if isMissing(v) {
		return
	}
	if row-s.last.row >= longestModelledGap {
		s.endGap(row)
	}
	if !s.isEmpty() {
		s.addJump(v)
	}
	s.last = point{row, v}
	s.recent[s.present%anchorSamples] = s.last
	s.present++
	if n := len(s.bridges); n > 0 && s.bridges[n-1].from >= s.partStart && s.bridges[n-1].right.samples < anchorSamples {
		open := &s.bridges[n-1]
		open.right = s.anchor(s.present-open.before, 0)
	}
}

// endPart is for a break, and for the end of the first pass.
func (s *survey) endPart() {
	if s.length == s.partStart {
		return
	}
	if !s.isEmpty() {
		s.endGap(s.length)
	}
	s.partEnds = append(s.partEnds, s.length)
	s.partStart, s.presentBefore = s.length, s.present
}

// endGap records a bridge if the rows before this one were a long gap.
func (s *survey) endGap(row int64) {
	from := s.last.row + 1
	if s.isEmpty() {
		from = s.partStart
	}
	if row-from <= longestModelledGap {
		return
	}
	stretch := s.present - s.presentBefore // samples since the last bridge or break
	if n := len(s.bridges); n > 0 {
		stretch = min(stretch, s.present-s.bridges[n-1].before)
	}
	n := min(stretch, anchorSamples)
	s.bridges = append(s.bridges, bridge{from: from, to: row, left: s.anchor(n, n-1), before: s.present})
}

// anchor returns the sample beside a gap, which is number edge among the latest n. If that may be an impulse,
// it returns their median row and median value.
func (s *survey) anchor(n, edge int64) anchor {
	if n == 0 {
		return anchor{}
	}
	var rows, values [anchorSamples]float64
	for i := range n {
		p := s.recent[(s.present-n+i)%anchorSamples]
		rows[i] = float64(p.row)
		values[i] = float64(p.value)
	}
	beside := anchor{row: rows[edge], value: values[edge], samples: int(n)}
	middle := anchor{row: robust.Median(rows[:n]), value: robust.Median(values[:n]), samples: int(n)}
	for i := range n {
		values[i] = math.Abs(values[i] - middle.value)
	}
	if math.Abs(beside.value-middle.value) > anchorDoubt*robust.Median(values[:n]) {
		return middle
	}
	return beside
}

func (b *bridge) at(row int64) float64 {
	switch {
	case b.left.samples == 0:
		return b.right.value
	case b.right.samples == 0:
		return b.left.value
	}
	along := (float64(row) - b.left.row) / (b.right.row - b.left.row)
	return b.left.value + along*(b.right.value-b.left.value)
}

func (s *survey) addJump(v float32) {
	jump := math.Abs(float64(v) - float64(s.last.value))
	if jump == 0 {
		s.repeats++
		if s.repeats == robust.LongestRun {
			s.addLevel(v)
		}
		return
	}
	s.repeats = 0
	// Rounding makes the jumps of one quantum differ a little.
	const slack = 1.25
	switch {
	case s.smallestJump == 0 || jump*slack < s.smallestJump:
		s.smallestJump = jump
		s.smallestJumps = 1
	case jump < s.smallestJump*slack:
		s.smallestJumps++
	}
}

func (s *survey) addLevel(v float32) {
	switch {
	case s.levels == 0:
		s.level = v
		s.levels = 1
	case v != s.level:
		s.levels = 2
	}
}

// quantum returns the step of a quantised reading, or 0. The smallest jump is that step if the reading has
// rested on two levels or makes the jump often. Otherwise it may be a spike in a constant reading.
func (s *survey) quantum() float64 {
	if s.levels == 2 || float64(s.smallestJumps) > max(flickerShare*float64(s.present), 2*robust.LongestRun) {
		return s.smallestJump
	}
	return 0
}
