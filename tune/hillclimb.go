package tune

import (
	"slices"
	"sync"
)

// hillClimb holds the best candidate so far, and proposes its neighbours.
type hillClimb struct {
	*target
	// best has no errors until the first round.
	best  entry
	tried map[point]bool
	// awake marks the knobs that are worth moving in the next round.
	awake [knobs]bool
	// blend makes at once every single move that gained in the last round.
	blend point

	mu sync.Mutex
	// points and leads are the round's candidates and how they did. winner indexes them, or is −1.
	points       []point
	leads        []float64
	winner       int
	winnerErrors []float32
}

func newHillClimb(t *target, start point) *hillClimb {
	c := &hillClimb{target: t, best: entry{point: start}, blend: start, tried: map[point]bool{}}
	c.wake()
	return c
}

func (c *hillClimb) wake() {
	for k := range c.awake {
		c.awake[k] = true
	}
}

// neighbours returns the candidates near the best, the most promising first.
func (c *hillClimb) neighbours() []point {
	points := []point{c.blend}
	for _, rungs := range []int{1, -1, 2, -2} {
		for _, k := range []knob{width, gamma, threshold, ridge, forget, rate, lags} {
			if c.awake[k] {
				points = append(points, c.move(c.best.point, k, rungs))
			}
		}
	}
	return points
}

// resized returns the best at another size. More features can fill a narrower kernel.
func (c *hillClimb) resized(rungs int) []point {
	p := c.move(c.best.point, size, rungs)
	if p == c.best.point {
		return nil
	}
	narrower := c.move(p, width, -rungs)
	points := []point{narrower, p, c.move(narrower, ridge, -rungs), c.move(p, ridge, -rungs), c.move(narrower, forget, rungs)}
	// They can also use more lags, which may pay only some rungs on.
	return append(points, c.move(p, lags, rungs), c.move(p, lags, 2*rungs))
}

// fresh returns the points that are allowed and untried, each once.
func (c *hillClimb) fresh(points []point) []point {
	var kept []point
	for _, p := range points {
		if c.allows(p) && !c.tried[p] && !slices.Contains(kept, p) {
			kept = append(kept, p)
		}
	}
	return kept
}

// begin starts a round.
func (c *hillClimb) begin(points []point) {
	c.points, c.leads, c.winner = points, make([]float64, len(points)), -1
	for _, p := range points {
		c.tried[p] = true
	}
}

// record takes the errors of the round's candidate i. The order of calls makes no difference.
func (c *hillClimb) record(i int, errors []float32) {
	lead := 1.0
	if c.best.errors != nil {
		lead = c.lead(c.best, c.points[i], errors)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leads[i] = lead
	if lead > 0 && (c.winner < 0 || lead > c.leads[c.winner] || lead == c.leads[c.winner] && i < c.winner) {
		c.winner, c.winnerErrors = i, append(c.winnerErrors[:0], errors...)
	}
}

// end moves to the round's winner, if there is one.
func (c *hillClimb) end() {
	from := c.best.point
	c.awake = [knobs]bool{}
	if c.winner < 0 {
		return
	}
	c.best, c.winnerErrors = newEntry(c.points[c.winner], c.winnerErrors), nil
	c.blend = c.best.point
	var leads [knobs]float64
	for i, p := range c.points {
		for k := range knobs {
			if from.with(k, p[k]) == p && c.leads[i] > leads[k] {
				leads[k], c.blend[k], c.awake[k] = c.leads[i], p[k], true
			}
		}
	}
	// After a large step, a knob that did not matter may have begun to.
	const large = 0.2
	if c.leads[c.winner] > large {
		c.wake()
	}
}
