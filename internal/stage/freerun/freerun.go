// Package freerun is the stage that runs a system with feedback on its own output.
//
// Candidates earn their shares by predicting one row. The best at that may be unstable once it reads its own output,
// or may fit only the last rows. So a free run has a model of its own: the one that simulates the recording best.
// The candidates are those of the filter that have long memories, and one on the target's differences, which suits a
// system with an integrator. Each is a formula whose output is bounded by the range that the target has had.
//
// An offline run chooses at its end, by the whole recording. After live rows, the first free run chooses by the last of them.
package freerun

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
	"github.com/rffbank/rffbank/internal/stage/history"
)

// HistoryRows are kept to choose by.
const HistoryRows = 16384

// Stage is a stage.Stage, Offliner and Settler. It follows a stage of filters.
type Stage struct {
	filters *filters.Stage
	systems []*system
	// rows is kept only so that a step need not allocate it.
	rows []float32
}

// system is a filter with feedback. Its sources are its target, and then each input.
type system struct {
	filter int
	// columns has the place of each source in the rows that the filters read.
	columns []int
	// chooses is false for a plain filter, which is only bounded.
	chooses bool
	// targets are those that it has learned from.
	targets span
	// history has the rows that it has learned from. After a checkpoint that had none, it is lacking so many to choose by.
	history *history.History
	lacking int
	// loaded says that Settle has nothing to do.
	loaded bool
	// lines have the latest rows, with the output in place of each missing target.
	lines lines
	// model is nil unless one has been chosen since the last row was learned from.
	model *model
}

// New has a system for each of the filters that has feedback.
func New(own *filters.Stage) *Stage {
	s := &Stage{filters: own}
	for i, f := range own.Filters {
		if !f.Feedback {
			continue
		}
		first := f.First
		columns := append([]int{own.Spec.Filters[first].Target}, own.Spec.Filters[first].Inputs...)
		depth := 0
		for k := range f.Count {
			depth = max(depth, slices.Max(own.Spec.ShapeOf(first+k).Depths()))
		}
		s.systems = append(s.systems, &system{
			filter: i, columns: columns, chooses: !f.Plain, targets: noSpan,
			// A candidate on differences reads one row further back.
			history: history.New(len(columns), HistoryRows), lines: newLines(len(columns), depth+1),
		})
	}
	return s
}

// Calibrate implements stage.Stage.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Close implements stage.Stage.
func (*Stage) Close() error { return nil }

// Step keeps the rows that the filters learn from. In any others, it gives the output of the chosen models.
func (s *Stage) Step(f *stage.Frame) error {
	if f.FreeRun && slices.ContainsFunc(s.systems, (*system).isUndecided) {
		undecided := s.listed((*system).isUndecided)
		if err := s.choose(context.Background(), undecided, remembered(undecided), true); err != nil {
			return err
		}
	}
	for _, sys := range s.systems {
		s.rows = s.sources(s.rows, f, sys)
		if f.AfterBreak && len(s.rows) > 0 {
			sys.rejoin(f, s.rows[:len(sys.columns)])
		}
		at := sys.filter
		for rows := s.rows; len(rows) > 0; rows = rows[len(sys.columns):] {
			f.Out[at] = sys.step(f, rows[:len(sys.columns)], f.Out[at])
			at += len(s.filters.Filters)
		}
	}
	return nil
}

func (sys *system) isUndecided() bool { return sys.model == nil && sys.canChoose() && sys.lacking == 0 }

func (sys *system) canChoose() bool { return sys.chooses && sys.targets.low < sys.targets.high }

func (s *Stage) listed(wanted func(*system) bool) []*system {
	return slices.DeleteFunc(slices.Clone(s.systems), func(sys *system) bool { return !wanted(sys) })
}

// sources returns a system's rows of a frame, with a sample of each source, in the memory of spare.
func (s *Stage) sources(spare []float32, f *stage.Frame, sys *system) []float32 {
	rows, width := f.Length(s.filters.Filters[sys.filter].Target), s.filters.Spec.Channels
	spare = room.Resized(spare, rows*len(sys.columns))
	stage.CopyColumns(spare, f.Input()[:rows*width], width, sys.columns)
	return spare
}

// rejoin is for the first row after a break. That row stands in for those before it, as it does in the filters.
func (sys *system) rejoin(f *stage.Frame, first []float32) {
	if !f.Frozen && !f.FreeRun {
		sys.history.Push(sys.pause())
	}
	for source, sample := range first {
		for range sys.lines[source] {
			if source != backend.Target || !f.FreeRun {
				sys.lines.add(source, float64(sample))
			}
		}
	}
}

// pause returns the rows that stand for a break in a recording: enough of them to fill the lines, with nothing known.
func (sys *system) pause() []float32 {
	return slices.Repeat([]float32{float32(math.NaN())}, len(sys.columns)*len(sys.lines[backend.Target]))
}

// step takes a row and the filter's own prediction of it, and returns the output.
func (sys *system) step(f *stage.Frame, row []float32, prediction float32) float32 {
	out, target := float64(prediction), float64(row[backend.Target])
	sys.lines.addInputs(row)
	switch {
	case !f.Frozen && !f.FreeRun:
		sys.learn(row)
	case sys.model != nil:
		out = sys.model.predict(sys.lines)
	case f.FreeRun && sys.targets != noSpan:
		out = sys.targets.widened().hold(out)
	}
	if f.FreeRun || !isFinite(target) {
		target = out
	}
	sys.lines.add(backend.Target, target)
	return float32(out)
}

func (sys *system) learn(row []float32) {
	sys.history.Push(row)
	sys.model, sys.lacking = nil, max(sys.lacking-1, 0)
	sys.targets = sys.targets.with(float64(row[backend.Target]))
}

// Offline chooses each model once the filters have learned from the whole recording.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		if err := earlier.Then(s.Step)(ctx, rows, visit); err != nil {
			return err
		}
		choosing := s.listed((*system).canChoose)
		return s.choose(ctx, choosing, s.reread(choosing), false)
	}
}

// Formula takes that of a filter, and returns that of its chosen model if it has one.
func (s *Stage) Formula(filter int, trained formula.Filter) formula.Filter {
	sys := s.system(filter)
	if sys == nil || sys.model == nil {
		return trained
	}
	return formula.Filter{Target: trained.Target, Parts: []formula.Part{s.filters.Place(filter, sys.model.Part)}}
}

// system returns nil if the filter has no feedback.
func (s *Stage) system(filter int) *system {
	if at, found := slices.BinarySearchFunc(s.systems, filter, func(sys *system, filter int) int { return sys.filter - filter }); found {
		return s.systems[at]
	}
	return nil
}
