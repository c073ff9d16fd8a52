package freerun

import (
	"cmp"
	"context"
	"math"
	"slices"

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
//
// A young filter is biased by its first rows, in which its lags were empty. So where the recording is a history that
// has lost no rows, retrain has copies of the candidates learn it anew.
func (s *Stage) choose(ctx context.Context, systems []*system, rec recording, retrain bool) error {
	if len(systems) == 0 {
		return nil
	}
	trials, err := s.candidates(ctx, systems, rec, retrain)
	if err != nil {
		return err
	}
	if err := runAll(ctx, rec, slices.Concat(trials...)); err != nil {
		return err
	}
	for k := range trials {
		trials[k] = systems[k].shortlist(trials[k])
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
// a trial with them that another such has clearly beaten. Where the system has an integrator it leaves out all, since
// they would only learn by heart which level went with which input.
func (sys *system) shortlist(trials []*trial) (kept []*trial) {
	const clearly = 0.8
	integrates := sys.integrates(trials)
	for _, t := range trials {
		beats := func(other *trial) bool { return other.hasCosines() && other.miss < clearly*t.miss }
		if !t.hasCosines() || !integrates && !slices.ContainsFunc(trials, beats) {
			t.unrefined, kept = t.miss, append(kept, t)
		}
	}
	return kept
}

// integrates reports whether a trial on differences beats the other linear ones, and a constant too.
func (sys *system) integrates(trials []*trial) bool {
	// A constant misses by up to about this share of the targets' range.
	const constantMiss = 1.0 / 3
	linear := slices.DeleteFunc(slices.Clone(trials), (*trial).hasCosines)
	if len(linear) == 0 {
		return false
	}
	best := slices.MinFunc(linear, byMiss)
	return best.onDifferences && best.miss < constantMiss*(sys.targets.high-sys.targets.low)*float64(best.scored)
}

// candidates returns the trials of each system, which have yet to run.
func (s *Stage) candidates(ctx context.Context, systems []*system, rec recording, retrain bool) (trials [][]*trial, err error) {
	lasting := make([][]*copied, len(systems))
	for k, sys := range systems {
		if lasting[k], err = s.lastingCopies(k, sys); err != nil {
			return nil, err
		}
	}
	onDifferences, err := s.trainOnDifferences(ctx, systems, lasting, rec)
	onLevels := slices.Concat(lasting...)
	if retrain && err == nil {
		hasLostRows := func(c *copied) bool { return systems[c.system].history.Held(backend.Target) == HistoryRows }
		err = s.train(ctx, slices.DeleteFunc(slices.Clone(onLevels), hasLostRows), systems, rec)
	}
	if err != nil {
		return nil, err
	}
	trials = make([][]*trial, len(systems))
	for i, c := range slices.Concat(onLevels, onDifferences) {
		like := trial{system: c.system, onDifferences: i >= len(onLevels), lines: systems[c.system].lines}
		p, limits := filters.Part(&s.filters.Spec, c.candidate, c.state), systems[c.system].targets.widened()
		if like.onDifferences {
			p = integrated(p, limits.units())
		}
		trials[c.system] = append(trials[c.system], like.again(bounded(p, limits)))
	}
	return trials, nil
}
