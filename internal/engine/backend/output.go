package backend

import "github.com/rffbank/rffbank/internal/engine/arbiter"

// Output is one column of Block.Out, which an arbiter makes from the filters First … First+Count−1.
// They have one target and, in every block, one length. The scores and deviations are those of the first.
type Output struct {
	// Kind is one of the kinds in package arbiter. Unless it is Pass, the filters' Finish is Prediction, or
	// Explained under Subtracting.
	Kind         int
	First, Count int
}

// Width is the number of columns in Block.Out.
func (s *Spec) Width() int {
	if s.Outputs == nil {
		return len(s.Filters)
	}
	return len(s.Outputs)
}

// Arbiters returns new arbiters for some consecutive outputs. They count filters from the first of those, and
// input columns from the given one.
func (s *Spec) Arbiters(outputs []Output, firstColumn int) arbiter.Stage {
	var stage arbiter.Stage
	for _, o := range outputs {
		f := &s.Filters[o.First]
		stage.Plans = append(stage.Plans, arbiter.Plan{
			Kind: int32(o.Kind), First: int32(len(stage.Candidates)), Count: int32(o.Count),
			Target: int32(f.Target - firstColumn), Threshold: float32(f.Threshold),
		})
		for i := range o.Count {
			candidate := arbiter.Candidate{Handicap: float32(s.Filters[o.First+i].Handicap)}
			if shape := s.ShapeOf(o.First + i); shape.Cosines+shape.Centres > 0 {
				candidate.OffsetRate = arbiter.NonlinearOffsetRate
			}
			stage.Candidates = append(stage.Candidates, candidate)
		}
	}
	return stage
}
