package arbiter

import "math"

// contest is one row of the choice among an output's candidates. The slices have an element for each.
type contest struct {
	*Choice
	states      []State
	entrants    []Entrant
	predictions []float32
}

func (c *contest) step(kind int32, sample float64, r *Rows) float64 {
	if kind == Selecting || r.Ahead {
		return c.predict(sample, r.Learning)
	}
	return c.subtract(sample, r.Learning)
}

// mix returns the candidates' values, weighted by their shares, where doing nothing has the given one.
func (c *contest) mix(nothing float64) float64 {
	sum := nothing
	for k, y := range c.predictions {
		s := &c.states[k].Standing
		sum += float64(s.Share * (float64(y) - s.Offset - nothing))
	}
	return sum
}

// predict is Selecting. Its result does not depend on the sample.
func (c *contest) predict(sample float64, learning bool) float64 {
	mean := c.Nothing.Level
	if c.Age == 0 {
		mean = float64(c.predictions[0])
	}
	out := c.mix(mean)
	if !learning || !finite(sample) {
		return out
	}
	weight := c.lossWeight(sample - out)
	c.Nothing.lose(sample-mean, weight, 1)
	for k, y := range c.predictions {
		c.states[k].Standing.lose(sample-float64(y), weight, 1)
	}
	follow(&c.Nothing.Level, greater(1/(c.Age+1), MeanRate), sample-c.Nothing.Level)
	c.countError(sample - out)
	c.reshare()
	return out
}

// subtract is Subtracting. The candidates give what they explain, which is 0 on average.
func (c *contest) subtract(sample float64, learning bool) float64 {
	if !finite(sample) {
		return math.NaN()
	}
	if c.Age == 0 {
		c.Level, c.Nothing.Level = sample, sample
		for k := range c.states {
			c.states[k].Standing.Level = sample
		}
	}
	importance := c.take(sample)
	out := sample - c.Taken
	e, reach := out-c.Level, LevelDeviations*DeviationPerSize*c.Size
	if learning {
		weight := c.lossWeight(e)
		c.Nothing.leave(sample, reach, weight, importance)
		for k, y := range c.predictions {
			c.states[k].Standing.leave(sample-float64(y), reach, weight, importance)
		}
		c.align()
		c.reshare()
	}
	follow(&c.Level, LevelRate, clamp(e, -reach, reach))
	c.countError(e)
	return out
}

// take sets Taken, and returns how much the row counts in the choice.
//
// An estimate that jumps where the target does not is held back. So neither a corrupt sample in a reference nor
// a model that is out of its depth makes a spike.
func (c *contest) take(sample float64) (importance float64) {
	estimate := c.mix(0)
	moved, held := sample-estimate-c.Level, VetoRatio*(sample-c.Taken-c.Level)
	usual := VetoDeviations * DeviationPerSize * c.Size
	if bound := held*held + usual*usual; moved*moved > bound {
		follow(&c.Taken, bound/(moved*moved), estimate-c.Taken)
		return VetoedWeight
	}
	c.Taken = estimate
	return 1
}

// align keeps each idle candidate at the level of those in use, so that the output has no step when it joins them.
func (c *contest) align() {
	inUse := 0.0
	for k := range c.states {
		inUse += c.states[k].Standing.Share
	}
	for k, y := range c.predictions {
		if s := &c.states[k].Standing; s.Share == 0 && c.entrants[k].OffsetRate > 0 {
			follow(&s.Offset, inUse*float64(c.entrants[k].OffsetRate), float64(y)-s.Offset-c.Taken)
		}
	}
}

// lossWeight turns a squared error into a loss, given the output's error. A noisy stretch and an impulse then
// count for no more than any other rows.
func (c *contest) lossWeight(e float64) float64 {
	usual := DeviationPerSize * c.Size
	return 1 / (usual*usual + e*e/(GreatestLoss-1) + Negligible)
}

func (c *contest) countError(e float64) {
	size := math.Abs(e)
	if c.Size > 0 {
		size = lesser(size, SizeGrowth*c.Size)
	}
	follow(&c.Size, SizeRate, size-c.Size)
}

func (s *Standing) lose(e, weight, importance float64) {
	follow(&s.Regret, importance, lesser(e*e*weight, GreatestLoss)-RegretRate*s.Regret)
}

// leave judges what a candidate leaves of the target, less its level. So a drift in the wanted signal is no error.
func (s *Standing) leave(left, reach, weight, importance float64) {
	e := left - s.Level
	follow(&s.Level, LevelRate, clamp(e, -reach, reach))
	s.lose(e, weight, importance)
}

// reshare moves each share towards its due, which falls from the leader's to 0 at ShareReach behind it.
func (c *contest) reshare() {
	least, leader := c.Nothing.Regret, c.Nothing.Regret
	for k := range c.states {
		if s := &c.states[k].Standing; s.Barred == 0 {
			least, leader = lesser(least, s.Regret), lesser(leader, s.Regret+float64(c.entrants[k].Handicap))
		}
	}
	total := claim(c.Nothing.Regret - leader)
	for k := range c.states {
		if s := &c.states[k].Standing; s.Barred == 0 {
			total += claim(s.Regret + float64(c.entrants[k].Handicap) - leader)
		}
	}

	c.Age++
	// In the first rows there is no output yet that a quick change could spoil.
	young := 2 / (c.Age + 1)
	fade, perClaim := greater(young, FadeRate), 1/total
	c.Nothing.Regret = lesser(c.Nothing.Regret-least, GreatestRegret)
	for k := range c.states {
		s := &c.states[k].Standing
		due := (1 - s.Barred) * perClaim * claim(greater(s.Regret+float64(c.entrants[k].Handicap)-leader, 0))
		if math.Abs(due-s.Share) < FadeEnd {
			s.Share = due
		} else {
			follow(&s.Share, fade, due-s.Share)
		}
		follow(&s.Use, young, s.Share-s.Use)
		s.Regret = clamp(s.Regret-least, 0, GreatestRegret)
	}
}

func claim(behind float64) float64 {
	near := greater(ShareReach-behind, 0)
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
