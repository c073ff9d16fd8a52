package events

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// A target is a channel from which the leak may be removed.
type target struct {
	unsound bool
	// leak has weights on the sensors, which give the leak from the sources alone.
	leak         []float64
	disagreement disagreement
	comparison   comparison
	// chosen says that the stage's output takes the place of the filters'.
	chosen bool
}

// A comparison weighs what the filters leave of a target's events against what plain regression does.
type comparison struct {
	// These are the regression's weights on the sensors, at the height of an event and where it has faded.
	high, faded []float64
	// allowance is the share of the events that the filters can explain by overhearing alone.
	allowance float64
	// Their shares of what was left of the latest events, and the energies that they have left of the one in hand.
	latest, current leavings
}

type leavings struct{ filters, regression float64 }

// fit sets the weights from a group's moments, in which the target is the given column.
func (t *target) fit(g *group, all []mixture, column int) {
	c := &t.comparison
	clear(t.leak)
	clear(c.high)
	for _, x := range all {
		e, b := x.product(&g.during, column), x.product(&g.between, column)
		if x.ratio > ridge {
			floats.AddScaled(c.high, e/x.ratio, x.weights)
		}
		if x.ratio > leastRatio {
			floats.AddScaled(t.leak, (e-b)/x.ratio, x.weights)
		}
	}
	copy(c.faded, c.high)
	t.disagreement, c.allowance = none, 0
}

// allowForOverhearing is for slopes that no path through which a leak grows could give. Filters can learn both even so,
// and must then do better than both. With their lags they overhear at an event's height too, about half as well.
func (c *comparison) allowForOverhearing(g *group, all []mixture, column int) {
	clear(c.faded)
	// At an event's height regression leaves the target's own power, and what is overheard at the wrong slope.
	own, overheard := g.between.square(column), 0.0
	for _, x := range all {
		b := x.product(&g.between, column)
		floats.AddScaled(c.faded, b, x.weights)
		miss := b - x.product(&g.during, column)/max(x.ratio, ridge)
		own, overheard = own-b*b, overheard+miss*miss
	}
	c.allowance = overheard / (max(own, 0) + overheard) / 2
}

// judge adds a row of an event, of the given size, from which neither has learned. The deviations are the channel's before
// and after the filters.
func (c *comparison) judge(deviation, filtered, spread float64, sensors []float64, size, weight float64) {
	if filtered-filtered != 0 {
		return
	}
	// Neither is let make a channel much worse, and so neither loses by more than that.
	const ordinarySpreads = 3
	left := func(residual float64) float64 {
		residual = robust.Clip(residual, math.Abs(deviation)+ordinarySpreads*spread)
		return weight * residual * residual
	}
	weights := c.high
	if size < hinting {
		weights = c.faded
	}
	c.current.filters += left(filtered)
	c.current.regression += left(deviation - robust.Dot(weights, sensors))
}

// shares returns the two's shares of the latest events and of the one in hand, which has the given energy. Only shares
// count, so that one event on which the filters stumble cannot outweigh the rest.
func (c *comparison) shares(energy float64) leavings {
	total := c.current.filters + c.current.regression
	if total == 0 {
		return c.latest
	}
	return leavings{c.latest.filters + energy*c.current.filters/total, c.latest.regression + energy*c.current.regression/total}
}

// Filters fit a few events by chance. So after n of them they must lead by the share leastEvents/n, or by clearLead.
const leastEvents, clearLead = 2.5, 0.4

// overhears reports whether the references hear this target's wanted signal, so that only the events' leak is to go.
// A disagreement decides that, unless the filters win the comparison.
func (t *target) overhears(seen *tally) bool {
	if t.disagreement == none {
		return false
	}
	left, lead := t.comparison.shares(seen.current.energy), min(leastEvents/seen.events(), clearLead)
	return left.filters >= (1-lead)*(1-t.comparison.allowance)*left.regression
}
