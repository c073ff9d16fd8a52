// Package robust holds the statistics that the cleaning stages share: a median, a running scale, what it is for a
// wave to recur, and a small solver.
package robust

import "slices"

// Median sorts some values, and returns the middle one, or the upper of two. It is 0 if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// ScaleBlocks is the number of blocks that a Scale remembers.
const ScaleBlocks = 16

// Scale is a running scale. It is given a size for each block of rows, such as a power or a peak, and no one block
// can move it far. The zero value has seen nothing, and its sizes are 0.
type Scale struct {
	// sizes has the newest first.
	sizes [ScaleBlocks]float64
	count int
}

// ScaleOf returns the scale that has some [Scale.Sizes].
func ScaleOf(sizes []float64) (s Scale) {
	s.count = copy(s.sizes[:], sizes)
	return s
}

// Add takes the size of the next block.
func (s *Scale) Add(size float64) {
	copy(s.sizes[1:], s.sizes[:])
	s.sizes[0], s.count = size, min(s.count+1, ScaleBlocks)
}

// Sizes returns those of the blocks that are remembered, newest first.
func (s *Scale) Sizes() []float64 { return s.sizes[:s.count] }

// Usual is the median size.
func (s *Scale) Usual() float64 {
	sizes := s.sizes
	return Median(sizes[:s.count])
}

// Recurring is the size that Recurrences blocks reach.
func (s *Scale) Recurring() float64 {
	// The greatest so far, in falling order. Sizes are never negative.
	var greatest [Recurrences]float64
	for _, size := range s.sizes[:s.count] {
		for k := range greatest {
			if size > greatest[k] {
				greatest[k], size = size, greatest[k]
			}
		}
	}
	return greatest[RecurringRank(s.count)]
}
