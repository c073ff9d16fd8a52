package job

import (
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

// presentRows is a frame of Clean without the steps that its table has no row for. Those are never written, so they are no repairs.
type presentRows struct {
	stage.Frame
	// steps has the block's row for each of the frame's.
	steps []int
}

// lacksRows reports whether a frame has a step with no row.
func lacksRows(f *stage.Frame, from *recording.Block) bool {
	for i, v := range f.In {
		if !summary.Finite(v) && from.IsAbsent(i/from.Channels, i%from.Channels) {
			return true
		}
	}
	return false
}

// take copies a frame. The other series of a long table may have the step, which then stays, as a sample left alone.
func (p *presentRows) take(f *stage.Frame, from *recording.Block, long bool) {
	p.In, p.Out, p.Damage, p.steps = p.In[:0], p.Out[:0], p.Damage[:0], p.steps[:0]
	n := from.Channels
	for row := range from.Rows {
		if !long && from.IsAbsent(row, 0) {
			continue
		}
		p.In, p.Out, p.steps = append(p.In, f.In[row*n:][:n]...), append(p.Out, f.Out[row*n:][:n]...), append(p.steps, row)
		if f.Damage != nil {
			p.Damage = append(p.Damage, f.Damage[row*n:][:n]...)
		}
		for i := row * n; long && i < (row+1)*n; i++ {
			if summary.Finite(p.In[i]) || !from.IsAbsent(row, i%n) {
				continue
			}
			if p.In[i] = p.Out[i]; f.Damage != nil && p.Damage[i] != stage.Passed {
				p.Damage[i] = stage.Good
			}
		}
	}
}
