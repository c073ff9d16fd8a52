package events

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// greatestValue is beyond any sum that float32 signals give, and keeps the product of two finite.
const greatestValue = 1e150

// Save writes a record for each filter. It holds its group's shared state too, so that it stands alone.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, filter := range part.Filters {
		at := s.places[filter]
		if at.group == nil {
			continue
		}
		g := at.group
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: filter})
		w.Int(g.gate.rows % idleSampling)
		w.Bool(g.gate.open)
		t := &g.targets[at.target]
		w.Int(int64(t.disagreement))
		w.Bool(t.chosen)
		w.Bool(g.guards[at.target].engaged)
		w.Scalars(g.fields(at.target)...)
		g.saveSensors(w, at.target)
		w.End()
	}
	return nil
}

// Load reads a filter's record.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfFilter || s.places[r.Index].group == nil {
		r.Fail("is not of a filter with references, as each record of events is")
		return nil
	}
	g, i := s.places[r.Index].group, s.places[r.Index].target
	g.gate = gate{rows: r.Int(idleSampling - 1), open: r.Bool()}
	t := &g.targets[i]
	t.disagreement, t.chosen, g.guards[i].engaged = disagreement(r.Int(int64(opposed))), r.Bool(), r.Bool()
	fields := g.fields(i)
	r.Scalars(fields...)
	fields = append(fields, g.loadSensors(r, i)...)
	tooLarge := func(field *float64) bool { return !(math.Abs(*field) <= greatestValue) }
	invalid := func(column int) bool { return !g.levels[column].Valid() }
	if slices.ContainsFunc(fields, tooLarge) || slices.ContainsFunc(g.columnsOf(i), invalid) || !g.tally.valid() || !g.guards[i].bound.IsSound() {
		g.lostSensor = false
		r.Fail("has sums of events that no run could give")
	}
	return nil
}

// saveSensors writes what ties a target to each sensor. An array's other channels are named, since they may be loaded
// in another order.
func (g *group) saveSensors(w *stage.Writer, target int) {
	w.Int(int64(g.sensors - g.references))
	for sensor := range g.sensors {
		if sensor >= g.references {
			w.Int(int64(g.columns[sensor]))
		}
		w.Scalars(g.sensorFields(target, sensor)...)
	}
}

// loadSensors reads that, and returns the fields that it has set.
func (g *group) loadSensors(r *stage.Record, target int) (loaded []*float64) {
	for saved := range g.references + int(r.Int(MaxArray)) {
		sensor := saved
		if saved >= g.references {
			sensor = slices.Index(g.columns[:g.sensors], r.Channels[r.Int(int64(len(r.Channels)-1))])
		}
		if sensor < 0 {
			g.lostSensor = true
			r.AppendFloats(nil)
			continue
		}
		fields := g.sensorFields(target, sensor)
		r.Scalars(fields...)
		loaded = append(loaded, fields...)
	}
	return loaded
}

// Settle lists the targets that the stage bounds. An array that was loaded without some of its channels finds its sources again.
func (s *Stage) Settle() error {
	for _, g := range s.groups {
		if g.lostSensor {
			g.lostSensor = false
			g.fit()
		}
		g.listEngaged()
	}
	return nil
}

// columnsOf lists the columns that a target's record holds: the references, and its own.
func (g *group) columnsOf(target int) []int {
	return append(backend.Consecutive(0, g.references), g.references+target)
}

// fields lists the numbers of a target's record.
func (g *group) fields(target int) []*float64 {
	c, guard := &g.targets[target].comparison, &g.guards[target]
	fields := slices.Concat(g.tally.fields(), guard.bound.Fields(), []*float64{
		&g.gate.held, &g.peak, &g.jump, &guard.takenLevel, &guard.agreement, &guard.estimated,
		&g.during.weight, &g.between.weight, &g.steps.weight,
		&c.allowance, &c.latest.filters, &c.latest.regression, &c.current.filters, &c.current.regression,
	})
	for reference := range g.references {
		fields = append(fields, &g.previous[reference])
	}
	for _, column := range g.columnsOf(target) {
		fields = append(fields, &g.earlier[column], &g.during.squares[column], &g.between.squares[column], &g.steps.squares[column])
		fields = append(fields, g.levels[column].Fields()...)
	}
	return fields
}

func (g *group) sensorFields(target, sensor int) []*float64 {
	t := &g.targets[target]
	fields := []*float64{&t.leak[sensor], &t.comparison.high[sensor], &t.comparison.faded[sensor]}
	for _, m := range []*moments{&g.during, &g.between, &g.steps} {
		for _, column := range g.columnsOf(target) {
			fields = append(fields, &m.products[sensor*len(g.columns)+column])
		}
	}
	return fields
}
