package lanes

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// worker is what one thread needs to step any group of a section.
//
// The kernels know nothing of lengths or changes. A worker cuts a block into runs of rows in which no lane ends
// or changes, and hands the kernel a copy of the group's past. An idle lane is shown a missing target, which
// leaves its model alone, and its past is not copied back.
type worker struct {
	*Section
	call layout.Call
	// lengths and changes have each lane's rows, and its changes that have yet to be made.
	lengths []int
	changes [][]backend.Change
	// past is room for making a change, and state for converting a centred model, once one has been.
	past  backend.Past
	state backend.State
}

// tileSlots has a column to spare, which a kernel points to but does not read.
func tileSlots(g *layout.Geometry) int { return (layout.Samples + g.Inputs + 2) * layout.TileStride }

func (s *Section) newWorker() *worker {
	lanes, g := s.lanes, &s.geometry
	down, up := g.ListBands()
	// The last vector of a large filter's taps is read past the history, and so past the end of the scratch.
	scratch := aligned(g.ScratchSlots*lanes + layout.Line)
	w := &worker{
		Section: s, lengths: make([]int, lanes), changes: make([][]backend.Change, lanes), past: s.shape.NewPast(),
		call: layout.Call{
			Geometry: *g, Scratch: scratch, Tile: aligned(tileSlots(g) * lanes),
			LinePlaces: padded(s.history.Lines[1:]), TapPlaces: padded(s.history.Taps), BandsDown: padded(down), BandsUp: padded(up),
		},
	}
	if g.HasMatrix == 1 {
		w.call.Prefetched = g.Matrix + min(layout.LookAhead/lanes, g.Triangle)
	}
	w.fill(layout.Limit, s.shape.Limit)
	w.fill(layout.MinusLimit, -s.shape.Limit)
	w.fill(layout.Widening, s.shape.Widening)
	w.fill(layout.LinearGain, 1/math.Sqrt(float64(g.Taps)))
	for i, v := range sine {
		w.fill(layout.Sine+i, v*math.Sqrt(2/float64(max(g.Cosines, 1))))
	}
	return w
}

// fill sets every lane of a slot of the scratch.
func (w *worker) fill(slot int, v float64) {
	for k := range w.lanes {
		w.call.Scratch[slot*w.lanes+k] = float32(v)
	}
}

func (w *worker) stepGroup(g *group, b *backend.Block) {
	lengths, changing := w.lengths[:len(g.filters)], b.ChangesAny(g.outputs.first, g.outputs.at(len(g.filters)-1))
	end := 0
	for k := range lengths {
		lengths[k] = b.Length(g.outputs.at(k))
		end = max(end, lengths[k])
	}
	// Most groups of a sparse block have nothing to do.
	if end > 0 || changing {
		w.stepRuns(g, b, end, changing)
	}
	for k, length := range lengths {
		if length < b.Rows {
			b.MarkIdle(g.outputs.at(k), len(w.spec.Filters))
		}
	}
}

// stepRuns steps the rows up to end, and makes any changes between them.
func (w *worker) stepRuns(g *group, b *backend.Block, end int, changing bool) {
	clear(w.changes)
	if changing {
		for k, filter := range g.filters {
			w.changes[k] = b.ChangesOf(filter)
		}
	}
	w.call.Cold = 1
	for row := 0; ; {
		next := w.makeChanges(g, row, end)
		if row == end {
			break
		}
		if !b.MovesPast() {
			// No past is copied back, so a lane that ends need not end the run.
			next = end
		}
		w.run(g, b, row, next)
		row = next
	}
}

// makeChanges makes those that come before a row. It returns the next row, up to end, at which a lane ends or changes.
func (w *worker) makeChanges(g *group, row, end int) (next int) {
	next = end
	for k := range g.filters {
		changes := w.changes[k]
		if len(changes) > 0 && changes[0].Row == row {
			changes = w.change(g, k, changes)
			w.changes[k] = changes
		}
		if len(changes) > 0 {
			next = min(next, changes[0].Row)
		}
		if w.lengths[k] > row {
			next = min(next, w.lengths[k])
		}
	}
	return next
}

// change makes the first of a lane's changes and any others at its row, and returns the rest.
func (w *worker) change(g *group, k int, changes []backend.Change) []backend.Change {
	l, forget := w.lane(g, k), false
	w.readPast(l, &w.past)
	for row := changes[0].Row; len(changes) > 0 && changes[0].Row == row; changes = changes[1:] {
		if w.shape.Centred && changes[0].Kind == backend.Rescale {
			w.convert(g, k, changes[0])
		}
		w.past.Apply(changes[0], w.shape.Limit)
		forget = forget || changes[0].Kind != backend.Rescale
		if changes[0].Kind == backend.Restart {
			g.resets[k] = 0
		}
	}
	w.writePast(l, &w.past)
	if forget {
		w.clearModel(g, k)
	}
	return changes
}

// convert expresses a lane's centred model in the units of a change.
func (w *worker) convert(g *group, k int, c backend.Change) {
	if w.state.W == nil {
		w.state = w.shape.NewState(true)
	}
	w.settleGroup(g)
	l := w.lane(g, k)
	w.readModel(l, &w.state.Model)
	w.state.Past.CopyFrom(&w.past)
	w.state.Convert(c, &w.shape, &w.spec.Filters[g.filters[k]].Params)
	w.writeModel(l, &w.state.Model)
	g.learned = true
}

// run steps the rows from … to−1, which each lane has either all or none of.
func (w *worker) run(g *group, b *backend.Block, from, to int) {
	c := &w.call
	w.prepare(g, b)
	w.loadPast(g)
	for row := from; row < to; row += w.tileRows {
		rows := min(w.tileRows, to-row)
		w.gather(g, b, row, rows)
		w.makeRoom(rows)
		for c.Row, c.Left = 0, rows; c.Left > 0; {
			w.step(c)
			if b.Mode != backend.Ahead {
				w.resetSick(g, from)
			}
		}
		w.scatter(g, b, row, rows)
	}
	g.turn = c.Turn
	if b.MovesPast() {
		w.storePast(g, from)
	}
}

// prepare tells the kernel of the group, and of what the block asks for.
func (w *worker) prepare(g *group, b *backend.Block) {
	c := &w.call
	c.Group, c.Table, c.SharedTable = g.slots, g.table, layout.Flag(g.sharedTable)
	c.Turn = g.turn
	c.Learning = layout.Flag(b.Mode == backend.Learning)
	// The scores of a filter that does not read its own past stay 0.
	c.WantsScores = layout.Flag(b.Scores != nil && len(w.past.Sources[backend.Target].Line) > 0)
	c.WantsDeviations = layout.Flag(b.Deviations != nil)
	finish, reach := w.shape.Finish, backend.GapReach
	if b.Mode == backend.Ahead {
		finish, reach = backend.Prediction, math.Inf(1)
	}
	c.Finish, c.Anchor = int(finish), c.Mean
	if finish == backend.Explained {
		c.Anchor = c.Rest
	}
	w.fill(layout.Reach, reach)
	g.owes = g.owes || b.Mode == backend.Learning && c.HasMatrix == 1
	g.learned = g.learned || b.Mode == backend.Learning
}

// settleGroup stores the update that a group owes, so that its matrices can be read.
func (w *worker) settleGroup(g *group) {
	if !g.owes {
		return
	}
	c := &w.call
	// The features are those of some other group, and zero times one that is not finite would not be zero.
	clear(c.Scratch[layout.Z*w.lanes:][:c.Padded*w.lanes])
	c.Group, c.Turn = g.slots, g.turn
	w.settle(c)
	g.turn, g.owes = c.Turn, false
}

// resetSick clears the model in each lane that has the given row, if it has turned non-finite.
func (w *worker) resetSick(g *group, row int) {
	for k, health := range w.call.Scratch[layout.Health*w.lanes:][:len(g.filters)] {
		if math.IsNaN(float64(health)) && w.lengths[k] > row {
			w.clearModel(g, k)
			g.resets[k]++
		}
	}
}

// padded returns a list of places with one more. A kernel leaves a pointer just past the list, which must still be in its allocation.
func padded(places []int) []int { return append(places[:len(places):len(places)], 0) }
