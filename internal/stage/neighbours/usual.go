package neighbours

import "github.com/rffbank/rffbank/internal/stage/robust"

// A channel is seen in two ways. Slow damage stands out in its swings, and fast damage in their changes from row to row.
const (
	slow = iota
	fast
	aspects
)

// scales are the running scales of a channel's good samples.
type scales struct {
	// own and missed are of the mean squares of the swing and of the residual, in each aspect.
	own, missed [aspects]robust.Scale
	// steps and jumps are of the greatest squared change of the swing, and of the residual.
	steps, jumps robust.Scale
}

// usual is what the scales come to. It is all 0 until they have seen a block.
type usual struct {
	// These are the sizes that recur, so a heartbeat or a train of spikes is usual.
	own, missed [aspects]float64
	step, jump  float64
	// stillness is the square of the distance within which samples count as equal.
	stillness float64
}

// measure adds the rows that have been read to the channel's scales and to the model's forecast.
func (ch *channel) measure(m *model, rows int, w *scratch) {
	unit := w.units[0] * w.units[0]
	blocks := (rows + blockRows - 1) / blockRows
	for k := range blocks {
		from, to := k*rows/blocks, (k+1)*rows/blocks
		ch.scales.add(w.columns[0][from:to], w.residuals[from:to], unit)
	}
	ch.usual = ch.scales.usual()
	m.learnForecast(rows, w)
}

// add measures a block, unless most of it is damaged. unit is that of the squares.
func (s *scales) add(swings, residuals []float32, unit float64) {
	var own, missed [aspects]float32
	var step, jump float32
	good := 0
	for i := 1; i < len(swings); i++ {
		change, residualChange := swings[i]-swings[i-1], residuals[i]-residuals[i-1]
		if missing(residualChange) {
			continue
		}
		good++
		own[slow] += swings[i] * swings[i]
		own[fast] += change * change
		missed[slow] += residuals[i] * residuals[i]
		missed[fast] += residualChange * residualChange
		step, jump = max(step, change*change), max(jump, residualChange*residualChange)
	}
	if isFailure(good, len(swings)) {
		return
	}
	for a := range aspects {
		s.own[a].Add(float64(own[a]) * unit / float64(good))
		s.missed[a].Add(float64(missed[a]) * unit / float64(good))
	}
	s.steps.Add(float64(step) * unit)
	s.jumps.Add(float64(jump) * unit)
}

func (s *scales) usual() (u usual) {
	for a := range aspects {
		u.own[a] = s.own[a].Recurring()
		u.missed[a] = max(s.missed[a].Recurring(), leastRidge*u.own[a])
	}
	u.step, u.jump = s.steps.Recurring(), s.jumps.Recurring()
	u.stillness = stillShare * stillShare * s.own[fast].Usual()
	return u
}
