package bank

import (
	"math"

	"github.com/rffbank/rffbank/internal/backend"
)

// finish turns the backends' predictions into the job's output.
func (b *Bank) finish(block backend.Block) {
	for i, squared := range block.Scores {
		if squared != 0 {
			block.Scores[i] = float32(math.Sqrt(min(float64(squared), math.MaxFloat32)))
		}
	}
	for t := range block.Rows {
		row := cut(block, t, t+1)
		b.forecasts.exchange(row.Out, func(i int) bool { return b.ended(t, i) })
		switch b.config.Job {
		case Clean:
			b.keepGoodSamples(row)
		case Cancel:
			b.subtractPredictions(row)
		}
		if len(b.lengths) > 0 {
			b.blankEnded(t, row)
		}
	}
}

func (b *Bank) keepGoodSamples(row backend.Block) {
	for i := range row.Out {
		if v := row.In[b.wires[i].Target]; v-v == 0 && row.Scores[i] == 0 {
			row.Out[i] = v
		}
	}
}

func (b *Bank) subtractPredictions(row backend.Block) {
	targets := row.In[len(row.In)-b.config.Channels:]
	for i, y := range row.Out {
		v := targets[b.wires[i].Target]
		// v−v is NaN for a missing sample, and otherwise 0.
		row.Out[i] = min(max(v-y, -math.MaxFloat32), math.MaxFloat32) + (v - v)
	}
}

func (b *Bank) blankEnded(t int, row backend.Block) {
	for i := range row.Out {
		if b.ended(t, i) {
			row.Out[i] = float32(math.NaN())
			if row.Scores != nil {
				row.Scores[i] = 0
			}
		}
	}
}
