package arbiter

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// selection is the choice among an output's candidates. The slices have an element for each.
type selection struct {
	*Choice
	states     []State
	candidates []Candidate
	// predictions are those of the row in hand.
	predictions []float32
}

func (c *selection) run(plan *Plan, t *tile, k int, r *Rows) {
	for i := range t.rows {
		row := &t.data[i]
		if first := row.values[k]; first != first {
			continue
		}
		c.predictions = r.From.Values[(t.firstRow+i)*r.From.Width+int(plan.First):][:plan.Count]
		sample := float64(row.samples[k])
		if plan.Kind == Selecting || r.Ahead {
			row.values[k] = scalar.Narrow(c.predict(sample, r.Learning))
		} else {
			row.values[k] = scalar.Narrow(c.subtract(sample, r.Learning))
		}
	}
}

// mix returns the sum of the candidates' values, weighted by their shares, and the sum of those.
func (c *selection) mix() (sum, inUse float64) {
	states := c.states[:len(c.predictions)]
	for k, y := range c.predictions {
		if s := &states[k].Standing; s.Share != 0 {
			sum += float64(s.Share * (float64(y) - s.Offset))
			inUse += s.Share
		}
	}
	return sum, inUse
}

// Mean is that of the target, under Selecting.
func (c *Choice) Mean() float64 { return c.Nothing.Level + c.Nothing.Offset }

// predict is Selecting. Its result does not depend on the sample.
func (c *selection) predict(sample float64, learning bool) float64 {
	mean := c.Mean()
	if c.Age == 0 {
		mean = float64(c.predictions[0])
	}
	out, inUse := c.mix()
	left, counted := 1-inUse, mean
	if left <= LeastLeft {
		counted = clamp(mean, out-MeanReach*c.Size, out+MeanReach*c.Size)
	}
	out += float64(left * counted)
	if !learning || !finite(sample) {
		return out
	}
	weight := lossWeight(c.lastingVariance(sample-out), sample-out)
	c.Nothing.lose(sample-mean, weight)
	for k, y := range c.predictions {
		c.states[k].Standing.lose(sample-float64(y), weight)
	}
	offset := c.Nothing.Level - sample + c.Nothing.Offset
	c.Nothing.Level, c.Nothing.Offset = sample, followed(offset, scalar.Greater(1/(c.Age+1), MeanRate), -offset)
	c.countError(sample - out)
	c.reshare()
	return out
}

// subtract is Subtracting. The candidates give what they explain, which is 0 on average. Package bound then makes it safe.
func (c *selection) subtract(sample float64, learning bool) float64 {
	if !finite(sample) {
		return math.NaN()
	}
	if c.Age == 0 {
		c.Level, c.Nothing.Level = sample, sample
		for k := range c.states {
			c.states[k].Standing.Level = sample
		}
	}
	estimate, inUse := c.mix()
	out := sample - estimate
	e, reach := out-c.Level, LevelDeviations*DeviationPerSize*c.Size
	if learning {
		weight := lossWeight(c.usualVariance(), e)
		c.Nothing.lose(c.Nothing.leave(sample, reach), weight)
		states := c.states[:len(c.predictions)]
		for k, y := range c.predictions {
			s := &states[k].Standing
			s.lose(s.leave(sample-float64(y), reach), weight)
		}
		if inUse > 0 {
			c.align(estimate, inUse)
		}
		c.reshare()
	}
	follow(&c.Level, LevelRate, clamp(e, -reach, reach))
	c.countError(e)
	return out
}

// align keeps each idle candidate at the level of those in use, so that the output has no step when it joins them.
func (c *selection) align(estimate, inUse float64) {
	for k, y := range c.predictions {
		if s := &c.states[k].Standing; s.Share == 0 && c.candidates[k].OffsetRate > 0 {
			follow(&s.Offset, inUse*float64(c.candidates[k].OffsetRate), float64(y)-s.Offset-estimate)
		}
	}
}

// lossWeight turns a squared error into a loss, given the output's variance and its error in this row. A noisy stretch
// and an impulse then count for no more than any other rows.
func lossWeight(variance, e float64) float64 {
	return 1 / (variance + e*e/(GreatestLoss-1) + Negligible)
}

func (c *selection) usualVariance() float64 {
	usual := DeviationPerSize * c.Size
	return usual * usual
}

// lastingVariance remembers large errors, and then counts this one. So where they recur, as at each heartbeat, the
// quiet rows between them cannot outvote them.
func (c *selection) lastingVariance(e float64) float64 {
	usual := c.usualVariance()
	variance := clamp(c.Power, usual, LastingDeviations*LastingDeviations*usual)
	follow(&c.Power, MeanRate, scalar.Lesser(e*e, PowerGrowth*PowerGrowth*usual)-c.Power)
	return variance
}

func (c *selection) countError(e float64) {
	size := math.Abs(e)
	if c.Size > 0 {
		size = scalar.Lesser(size, SizeGrowth*c.Size)
	}
	follow(&c.Size, SizeRate, size-c.Size)
}

func (s *Standing) lose(e, weight float64) {
	follow(&s.Regret, 1, scalar.Lesser(e*e*weight, GreatestLoss)-RegretRate*s.Regret)
}

// leave returns the error in what a candidate leaves of the target: that less its level. So a drift in the wanted
// signal is no error.
func (s *Standing) leave(left, reach float64) float64 {
	e := left - s.Level
	follow(&s.Level, LevelRate, clamp(e, -reach, reach))
	return e
}

// reshare ends a row, and moves each share towards its due.
func (c *selection) reshare() {
	if c.Age++; c.Age > LastAge {
		c.Age = LastAge + 1 - ReviewRows
	}
	// In the first rows there is no output yet that a quick change could spoil.
	fade := FadeRate
	switch {
	case c.Age <= YoungRows:
		fade = scalar.Greater(2/(c.Age+1), FadeRate)
		c.review(1)
	case int64(c.Age)%ReviewRows == 0:
		c.review(ReviewRows)
	}
	for k := range c.states {
		s := &c.states[k].Standing
		if rest := s.Due - s.Share; rest*rest < FadeEnd*FadeEnd {
			s.Share = s.Due
		} else {
			follow(&s.Share, fade, rest)
		}
	}
}

// review sets each due, which falls from the leader's to 0 at ShareReach behind it. It stands for the given rows.
func (c *selection) review(rows float64) {
	least, leader := c.Nothing.Regret, c.Nothing.Regret
	for k := range c.states {
		if s := &c.states[k].Standing; s.Barred == 0 {
			least, leader = scalar.Lesser(least, s.Regret), scalar.Lesser(leader, s.Regret+float64(c.candidates[k].Handicap))
		}
	}
	total := claim(c.Nothing.Regret - leader)
	for k := range c.states {
		s := &c.states[k].Standing
		s.Due = (1 - s.Barred) * claim(s.Regret+float64(c.candidates[k].Handicap)-leader)
		total += s.Due
	}

	perClaim, useRate := 1/total, 2*rows/(c.Age+1)
	c.Nothing.Regret = scalar.Lesser(c.Nothing.Regret-least, GreatestRegret)
	for k := range c.states {
		s := &c.states[k].Standing
		s.Due *= perClaim
		follow(&s.Use, useRate, s.Share-s.Use)
		s.Regret = clamp(s.Regret-least, 0, GreatestRegret)
	}
}

func claim(behind float64) float64 {
	near := scalar.Greater(ShareReach-behind, 0)
	return float64(near * near)
}

// Leader returns which of an output's filters has the largest share, or −1 if doing nothing has.
func Leader(states []State) int {
	leader, most := -1, 1.0
	for k := range states {
		most -= states[k].Standing.Share
	}
	for k := range states {
		if share := states[k].Standing.Share; share > most {
			leader, most = k, share
		}
	}
	return leader
}
