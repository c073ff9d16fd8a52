package events

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// MaxArray is the most channels in an array, whose sources take a time of the cube of that to find.
const MaxArray = 512

// A group has at least fewestTargets, over which its work on the references is spread, and at most mostTargets, whose state stays in cache.
const fewestTargets, mostTargets = 128, 2048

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
	pool   *pool.Pool
	// The pool takes each group through this frame, in this mode.
	frame *stage.Frame
	mode  mode
	// unfiltered is the offline pass that ends before the filters, if the stage has been shown it.
	unfiltered stage.Pass
}

// A place is a filter's group, if it has one, and its number among that group's targets.
type place struct {
	group  *group
	target int
}

// New returns a stage that has seen no event. In an array, the targets with the same references see their events together.
func New(filters []Filter, array bool, threads int) (*Stage, error) {
	s, known := &Stage{places: make([]place, len(filters))}, map[string]*group{}
	groupTargets := min(max((len(filters)+threads-1)/threads, fewestTargets), mostTargets)
	for i, f := range filters {
		if len(f.References) == 0 {
			continue
		}
		key := fmt.Sprint(f.References)
		if known[key] == nil || !array && len(known[key].targets) == groupTargets {
			known[key] = &group{columns: slices.Clone(f.References), references: len(f.References)}
			s.groups = append(s.groups, known[key])
		}
		g := known[key]
		s.places[i] = place{g, len(g.targets)}
		g.columns, g.filters = append(g.columns, f.Target), append(g.filters, i)
		g.targets = append(g.targets, target{unsound: f.Unsound})
	}
	for _, g := range s.groups {
		if err := g.allocate(array); err != nil {
			return nil, err
		}
	}
	s.pool = pool.New(min(threads, len(s.groups)), func(_, job int) { s.run(s.groups[job], s.frame, s.mode) })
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
	g.guards, g.engaged = make([]guard, len(g.targets)), make([]int, 0, len(g.targets))
	g.choose()
	return nil
}

// Calibrate takes the levels from the first rows, and learns from any events in them.
func (s *Stage) Calibrate(first *stage.Frame) error {
	in := first.Input()
	for _, g := range s.groups {
		for i, c := range g.columns {
			// A reference's spread decides what is an event, and so is worth more samples.
			samples := levelMemory / 2
			if i < g.references {
				samples = first.Rows()
			}
			g.levels[i] = robust.NewLevel(in[c:], len(in)/first.Rows(), samples)
		}
		start := slices.Clone(g.levels)
		s.run(g, first, mode{learns: true})
		g.tally.rehearsed, g.tally.quiet = g.tally.energy, 0
		g.fit()
		g.rewind(start)
	}
	return nil
}

// Step takes a frame that the filters have written.
func (s *Stage) Step(f *stage.Frame) error {
	s.runAll(f, mode{learns: !f.Frozen, adapts: !f.Frozen, judges: !f.Frozen, writes: true})
	return nil
}

// runAll steps every group through a frame, on the stage's threads.
func (s *Stage) runAll(f *stage.Frame, m mode) {
	s.frame, s.mode = f, m
	s.pool.Run(len(s.groups))
	s.frame = nil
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
}

// EachChosen gives visit each filter whose output the stage replaces at present.
func (s *Stage) EachChosen(visit func(filter int)) {
	for _, g := range s.groups {
		for i := range g.targets {
			if t := &g.targets[i]; t.chosen && g.hasEvents() {
				visit(g.filters[i])
			}
		}
	}
}

// Close frees the threads.
func (s *Stage) Close() error {
	s.pool.Close()
	return nil
}

// rewind goes back to the first row, and the levels that it had. What was learned stays.
func (g *group) rewind(levels []robust.Level) {
	copy(g.levels, levels)
	clear(g.guards)
	g.gate = gate{}
	clear(g.earlier)
	g.endEvent()
}
