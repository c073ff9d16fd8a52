package events

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// A disagreement says how far a target's relation to the references in the events differs from that between them.
type disagreement int

const (
	none disagreement = iota
	evident
	// opposed is evident, with a slope between the events that is absent or reversed in them.
	opposed
)

const (
	// correlatedSamples between the events are taken to be worth one that is independent. So is a whole event.
	correlatedSamples = 4
	// leastSurprise is the squared difference of two slopes, in units of its variance by chance, that counts.
	leastSurprise = 4
	// Under leastShare of the other, a slope does the opposite of good where the other applies: it makes the channel louder.
	leastShare = 0.5
	// What is under this share of its counterpart is absent.
	absent = 0.05
	// A target that lacks the events, and has under this share of its own between them, is taken to have a true leak.
	// The events are then the references' own disturbance.
	leastOwn = 0.5
	// leastExcess is the share of a target's steps, explained beyond what its slopes account for, that counts.
	leastExcess = 0.025
	// chanceDeviations is under 1, since a whole event says more than the one sample that it is counted as.
	chanceDeviations = 0.5
)

// compare sets each target's disagreement.
func (g *group) compare(all []mixture) {
	var steps robust.Cholesky
	steps.Factorise(g.sensors, g.sensors, func(i, j int) float64 {
		if i == j {
			return (1+ridge)*g.steps.product(i, i) + math.SmallestNonzeroFloat64
		}
		return g.steps.product(i, j)
	})
	for i := range g.targets {
		t, column := &g.targets[i], g.references+i
		s := g.slopes(all, column)
		if s.during < absent*s.between && s.unexplained < leastOwn*g.between.square(column) {
			continue
		}
		t.disagreement = max(s.disagreement(), g.compareSteps(all, &steps, column, s.unexplained))
		if t.disagreement == opposed {
			t.comparison.allowForOverhearing(g, all, column)
		}
	}
}

// slopes sums up a column's slopes on the sources, e in the events and b between them.
type slopes struct {
	// Σ λe², Σ λb² and Σ λeb. So each source counts by its energy in the events.
	during, between, both float64
	// surprise is the greatest (e − b)², over its variance by chance for a column whose unexplained power is 1.
	surprise    float64
	unexplained float64 // between the events
}

func (g *group) slopes(all []mixture, column int) slopes {
	s := slopes{unexplained: g.between.square(column)}
	for _, x := range all {
		e, b := x.product(&g.during, column)/x.ratio, x.product(&g.between, column)
		if s.unexplained -= b * b; x.ratio > leastRatio {
			s.during += x.ratio * e * e
			s.between += x.ratio * b * b
			s.both += x.ratio * e * b
			chance := 1/(x.ratio*g.tally.events()) + correlatedSamples/g.between.weight
			s.surprise = max(s.surprise, (e-b)*(e-b)/chance)
		}
	}
	return s
}

func (s slopes) disagreement() disagreement {
	switch {
	case s.surprise <= leastSurprise*s.unexplained:
		return none
	case s.both < absent*s.between && s.between > absent*s.during:
		return opposed
	case s.both < leastShare*max(s.during, s.between):
		return evident
	}
	return none
}

// compareSteps asks whether the references explain more of a column's steps between the events than its slopes account for.
// No linear leak does that, since a reference's own noise only lowers what it explains. It shows overhearing where the slopes agree by luck.
// The factor is that of the sensors' steps, and unexplained is the column's own power.
func (g *group) compareSteps(all []mixture, factor *robust.Cholesky, column int, unexplained float64) disagreement {
	var byEvents, byBetween, variance float64
	for _, x := range all {
		steps, ratio := x.product(&g.steps, column), max(x.ratio, ridge)
		byEvents += steps * x.product(&g.during, column) / ratio
		byBetween += steps * x.product(&g.between, column)
		variance += steps * steps * max(unexplained, 0) / (ratio * g.tally.events())
	}
	// A few events give their slopes roughly. So the slopes between them count too, as far as chance could have parted the two.
	accounted := min(max(byEvents, byBetween), byEvents+chanceDeviations*math.Sqrt(variance))
	products := make([]float64, g.sensors)
	for sensor := range products {
		products[sensor] = g.steps.product(sensor, column)
	}
	total, samples := g.steps.square(column), g.steps.weight
	explained := factor.Forward(products) / total
	// Chance lets each sensor explain a little, and moves what a true leak explains.
	chance := 2*float64(g.sensors)/samples + math.Sqrt(leastSurprise*explained*(1-explained)/samples)
	if explained-accounted/total > leastExcess+chance {
		return evident
	}
	return none
}
