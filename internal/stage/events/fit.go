package events

// refit makes room in the moments for the events since the last fit, and fits again.
func (g *group) refit() {
	kept := g.tally.forget()
	g.during.forget(kept)
	g.between.forget(kept)
	g.steps.forget(kept)
	for i := range g.targets {
		g.targets[i].comparison.latest.filters *= kept
		g.targets[i].comparison.latest.regression *= kept
	}
	g.fit()
}

// fit renews every target's weights from the moments.
func (g *group) fit() {
	g.tally.unfitted = 0
	var all []mixture
	if g.hasEvents() {
		all = g.mixtures()
	}
	for i := range g.targets {
		g.targets[i].fit(g, all, g.references+i)
	}
	if all != nil && !g.isArray() {
		g.compare(all)
	}
	g.choose()
}

// hasEvents reports whether the references have shown events that are more than the tails of their noise, and rows between them.
func (g *group) hasEvents() bool {
	return g.between.weight >= fewestSamples && g.tally.energy > leastEnergy*sampling*g.between.weight
}

// choose says which targets' output is replaced.
func (g *group) choose() {
	// One event may be a reference's own drift, so it is believed only for a while.
	believed := g.tally.quiet < patience || g.tally.recurring() > leastEnergy*sampling*g.between.weight
	for i := range g.targets {
		t := &g.targets[i]
		t.chosen = g.isArray() || believed && t.overhears(&g.tally)
		g.guards[i].engaged = g.guards[i].engaged || t.chosen
	}
	g.listEngaged()
}

func (g *group) listEngaged() {
	g.engaged = g.engaged[:0]
	for i := range g.targets {
		if g.guards[i].engaged {
			g.engaged = append(g.engaged, i)
		}
	}
}
