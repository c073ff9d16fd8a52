package events

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// MaxArray is the most channels in an array, whose sources take a time of the cube of that to find.
const MaxArray = 512

// Filter says which channels one column of the output is made from. With no References, the stage leaves it alone.
type Filter struct {
	Target     int
	References []int
	// Unsound keeps the target out of an array's sensors.
	Unsound bool
}

// Stage replaces the output of each filter whose references overhear its target.
type Stage struct {
	groups []*group
	places []place // by filter
	// unfiltered is the offline pass that ends before the filters, if the stage has been shown it.
	unfiltered stage.Pass
}

// A place is a filter's group, if it has one, and its number among that group's targets.
type place struct {
	group  *group
	target int
}

// New returns a stage that has seen no event. In an array, the targets with the same references see their events together.
func New(filters []Filter, array bool) (*Stage, error) {
	s, known := &Stage{places: make([]place, len(filters))}, map[string]*group{}
	for i, f := range filters {
		if len(f.References) == 0 {
			continue
		}
		key := fmt.Sprint(f.References)
		if known[key] == nil {
			known[key] = &group{columns: slices.Clone(f.References), references: len(f.References)}
			s.groups = append(s.groups, known[key])
		}
		g := known[key]
		s.places[i] = place{g, len(g.targets)}
		g.columns, g.targets = append(g.columns, f.Target), append(g.targets, target{filter: i, unsound: f.Unsound})
	}
	for _, g := range s.groups {
		if err := g.allocate(array); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (g *group) allocate(array bool) error {
	columns := len(g.columns)
	g.ordinary = ordinarySize(g.references)
	if g.sensors = g.references; array {
		g.sensors = columns
	}
	const matrices, bytesPerValue = 6, 8
	if err := room.CheckFilters(matrices*bytesPerValue*float64(g.sensors)*float64(columns), len(g.targets)); err != nil {
		return err
	}
	g.levels, g.deviations = make([]robust.Level, columns), make([]float64, columns)
	g.during, g.between = newMoments(g.sensors, columns), newMoments(g.sensors, columns)
	g.previous = make([]float64, g.references)
	g.steps, g.earlier = newMoments(g.sensors, columns), make([]float64, columns)
	for i := range g.targets {
		t := &g.targets[i]
		t.leak, t.comparison.high, t.comparison.faded = make([]float64, g.sensors), make([]float64, g.sensors), make([]float64, g.sensors)
	}
	g.engaged = make([]int, 0, len(g.targets))
	g.choose()
	return nil
}

// Calibrate takes the levels from the first rows, and learns from any events in them.
func (s *Stage) Calibrate(first *stage.Frame) error {
	in := first.Input()
	for _, g := range s.groups {
		for i, c := range g.columns {
			// A reference's spread decides what is an event, and so is worth more samples.
			samples := levelMemory
			if i < g.references {
				samples = first.Rows()
			}
			g.levels[i] = robust.NewLevel(in[c:], len(in)/first.Rows(), samples)
		}
		for i := range g.targets {
			g.targets[i].comparison.level = g.levels[g.references+i]
		}
		start := g.mark()
		s.run(g, first, mode{learns: true})
		g.tally.rehearsed, g.tally.quiet = g.tally.energy, 0
		g.fit()
		g.rewind(start)
	}
	return nil
}

// Step takes a frame that the filters have written.
func (s *Stage) Step(f *stage.Frame) error {
	for _, g := range s.groups {
		s.run(g, f, mode{learns: !f.Frozen, adapts: !f.Frozen, judges: !f.Frozen && !g.isArray(), writes: true})
	}
	return nil
}

// run steps a group through its rows of a frame.
func (s *Stage) run(g *group, f *stage.Frame, m mode) {
	if f.AfterBreak {
		g.forgetLevels()
	}
	in, out, width := f.Input(), []float32(nil), len(f.Input())/max(f.Rows(), 1)
	for row := range f.Length(g.columns[0]) {
		if m.writes || m.judges {
			out = f.Out[row*len(s.places):]
		}
		g.step(in[row*width:], out, m)
	}
}

// forgetLevels is for a break in the recording.
func (g *group) forgetLevels() {
	g.gate.shut()
	g.endEvent()
	for i := range g.levels {
		g.levels[i].ForgetCentre()
	}
	for i := range g.targets {
		g.targets[i].comparison.level.ForgetCentre()
	}
}

// EachChosen gives visit each filter whose output the stage replaces at present.
func (s *Stage) EachChosen(visit func(filter int)) {
	for _, g := range s.groups {
		for i := range g.targets {
			if t := &g.targets[i]; t.chosen && g.hasEvents() {
				visit(t.filter)
			}
		}
	}
}

// Close has nothing to free.
func (*Stage) Close() error { return nil }

// mark returns the levels as they are: those of the columns, and then those of the filters' output.
func (g *group) mark() []robust.Level {
	levels := slices.Clone(g.levels)
	for i := range g.targets {
		levels = append(levels, g.targets[i].comparison.level)
	}
	return levels
}

// rewind goes back to the first row, at which the levels were marked. What was learned stays.
func (g *group) rewind(levels []robust.Level) {
	levels = levels[copy(g.levels, levels):]
	for i := range g.targets {
		t := &g.targets[i]
		t.comparison.level, t.guard = levels[i], guard{}
	}
	g.gate = gate{}
	clear(g.earlier)
	g.endEvent()
}
