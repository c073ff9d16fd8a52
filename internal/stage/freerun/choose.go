package freerun

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// differencesLead is the most of the others' error that a candidate on differences may have, if it is to be chosen.
// That is 3 dB less. It adds up every error for good, and so may drift on other inputs.
const differencesLead = 0.7

// recording goes over the rows of some systems from the first, any number of times. Each visit has the next rows of
// every system, with a sample of each source.
type recording func(ctx context.Context, visit func(rows [][]float32) error) error

// remembered is a recording of the systems' histories.
func remembered(systems []*system) recording {
	rows := make([][]float32, len(systems))
	for k, sys := range systems {
		width := len(sys.columns)
		rows[k] = make([]float32, width*sys.history.Held(backend.Target))
		for source := range width {
			for t, v := range sys.history.Last(source, sys.history.Held(backend.Target)) {
				rows[k][t*width+source] = float32(v)
			}
		}
	}
	return func(_ context.Context, visit func([][]float32) error) error { return visit(rows) }
}

// reread is the recording that the filters have run offline on.
func (s *Stage) reread(systems []*system) recording {
	rows := make([][]float32, len(systems))
	return func(ctx context.Context, visit func([][]float32) error) error {
		return s.filters.Reread(ctx, func(f *stage.Frame) error {
			for k, sys := range systems {
				rows[k] = s.sources(rows[k], f, sys)
				if f.AfterBreak {
					rows[k] = slices.Insert(rows[k], 0, sys.pause()...)
				}
			}
			return visit(rows)
		})
	}
}

// trial is one candidate's free run over the recording.
type trial struct {
	*model
	// system indexes the recording's.
	system        int
	onDifferences bool
	lines         lines
	// filled counts the measured targets in its lines. miss is the sum of its absolute errors in the scored rows after those.
	filled, scored int
	miss           float64
	// unrefined is the miss of the candidate that it was refined from.
	unrefined float64
	// unknown counts the latest rows in which every source was missing.
	unknown int
	// observe is nil, or hears of each output and its error, which is NaN at a gap.
	observe func(out, e float64)
}

// again returns a trial of another model of the same system, which has yet to run.
func (t *trial) again(p formula.Part) *trial {
	return &trial{
		model: newModel(p), system: t.system, onDifferences: t.onDifferences, unrefined: t.unrefined,
		lines: newLines(len(t.lines), len(t.lines[0])),
	}
}

func byMiss(a, b *trial) int  { return cmp.Compare(a.miss, b.miss) }
func byScore(a, b *trial) int { return cmp.Compare(a.score(), b.score()) }

// score is the error to expect of a refined trial on other inputs. Refining can fit any model to one recording, so the
// error that the candidate had before counts too.
func (t *trial) score() float64 {
	const unrefinedWeight = 1.0 / 3
	score := math.Pow(t.miss, 1-unrefinedWeight) * math.Pow(t.unrefined, unrefinedWeight)
	if t.onDifferences {
		return score / differencesLead
	}
	return score
}

// choose gives each system the candidate that simulates the recording best, once each has been refined.
func (s *Stage) choose(ctx context.Context, systems []*system, rec recording) error {
	if len(systems) == 0 {
		return nil
	}
	trials, err := s.candidates(ctx, systems, rec)
	if err != nil {
		return err
	}
	if err := runAll(ctx, rec, slices.Concat(trials...)); err != nil {
		return err
	}
	for k := range trials {
		trials[k] = shortlist(trials[k])
	}
	if err := refine(ctx, rec, slices.Concat(trials...)); err != nil {
		return err
	}
	for k, sys := range systems {
		sys.model = slices.MinFunc(trials[k], byScore).model
	}
	return nil
}

// shortlist returns those of a system's trials that are to be refined. Cosines take most of the time, so it leaves out
// a trial with them that another such has clearly beaten.
func shortlist(trials []*trial) (kept []*trial) {
	const clearly = 0.8
	for _, t := range trials {
		beats := func(other *trial) bool { return other.hasCosines() && other.miss < clearly*t.miss }
		if !t.hasCosines() || !slices.ContainsFunc(trials, beats) {
			t.unrefined, kept = t.miss, append(kept, t)
		}
	}
	return kept
}

// candidates returns the trials of each system, which have yet to run.
func (s *Stage) candidates(ctx context.Context, systems []*system, rec recording) ([][]*trial, error) {
	trials, units := make([][]*trial, len(systems)), make([][]backend.Calibration, len(systems))
	enter := func(k int, p formula.Part, onDifferences bool) {
		limits := systems[k].targets.widened()
		if onDifferences {
			p = integrated(p, limits.units())
		}
		like := trial{system: k, onDifferences: onDifferences, lines: systems[k].lines}
		trials[k] = append(trials[k], like.again(bounded(p, limits)))
	}
	for k, sys := range systems {
		err := s.filters.Each([]int{sys.filter}, func(i int, states []backend.State) {
			for _, c := range s.lasting(i) {
				enter(k, filters.Part(&s.filters.Spec, c, &states[c-s.filters.Filters[i].First]), false)
			}
			for _, source := range states[0].Sources {
				units[k] = append(units[k], source.Calibration)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	err := s.trainOnDifferences(ctx, systems, units, rec, func(k int, p formula.Part) { enter(k, p, true) })
	return trials, err
}

// lasting lists those of a filter's candidates that remember nearly as long as any. The others know only the last rows.
func (s *Stage) lasting(filter int) []int {
	const leastShare = 0.05
	o := s.filters.Filters[filter]
	all := backend.Consecutive(o.First, o.First+o.Count)
	rate := func(c int) float64 { return 1 - s.filters.Spec.Filters[c].Forget }
	slowest := rate(slices.MinFunc(all, func(a, b int) int { return cmp.Compare(rate(a), rate(b)) }))
	return slices.DeleteFunc(all, func(c int) bool { return leastShare*rate(c) > slowest })
}

func runAll(ctx context.Context, rec recording, trials []*trial) error {
	return rec(ctx, func(rows [][]float32) error {
		for _, t := range trials {
			t.run(rows[t.system])
		}
		return nil
	})
}

// run reads measured targets until its lines are full, and its own output from then on. It starts so again after a pause.
func (t *trial) run(rows []float32) {
	for row := range slices.Chunk(rows, len(t.lines)) {
		if t.unknown++; slices.ContainsFunc(row, func(v float32) bool { return isFinite(float64(v)) }) {
			t.unknown = 0
		} else if t.unknown >= len(t.lines[backend.Target]) {
			t.filled = 0
		}
		t.lines.addInputs(row)
		target := float64(row[backend.Target])
		if t.filled < len(t.lines[backend.Target]) {
			t.lines.add(backend.Target, target)
			if isFinite(target) {
				t.filled++
			}
			continue
		}
		out := t.predict(t.lines)
		t.lines.add(backend.Target, out)
		if isFinite(target) {
			t.miss, t.scored = t.miss+math.Abs(target-out), t.scored+1
		}
		if t.observe != nil {
			t.observe(out, target-out)
		}
	}
}
