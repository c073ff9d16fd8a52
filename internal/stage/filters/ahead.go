package filters

import (
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// RunAhead has the listed filters go on from their last samples on their own output, and changes nothing.
// out gets a column for each.
func (s *Stage) RunAhead(out []float32, filters []int) error {
	rows, width := len(out)/len(filters), len(s.Filters)
	block := backend.Block{
		Rows: rows, Mode: backend.Ahead, Lengths: make([]int, len(s.Spec.Filters)),
		In: make([]float32, rows*s.Spec.Channels), Out: make([]float32, rows*width),
	}
	for _, i := range filters {
		for k := range s.Filters[i].Count {
			block.Lengths[s.Filters[i].First+k] = rows
		}
	}
	if err := s.backend.Step(block); err != nil {
		return err
	}
	stage.CopyColumns(out, block.Out, width, filters)
	return nil
}
