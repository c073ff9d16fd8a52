package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/engine/pool"
)

// leakRoutines are the kernels of cancel: four for leak.Algebra, one for a run's outputs, and three that end a run.
type leakRoutines struct{ multiplyOne, multiplyFour, dots, cosines, subtract, beginLesson, learn, choose func(*layout.Call) }

// Targets is the float32 twin of reference.Targets. It steps a group of targets at once, one in each lane.
type Targets struct {
	leakRoutines
	plan   *leak.Plan
	lanes  int
	groups []targetGroup
	pupils []layout.Pupil
	// calls has one for each thread, with its scratch.
	calls []layout.Call
	pool  *pool.Pool
	batch *leak.Batch[float32]
}

type targetGroup struct {
	slots   []float32
	in, out columns
}

// NewTargets returns targets that have seen nothing.
func (s InstructionSet) NewTargets(spec leak.Spec) *Targets {
	count := len(spec.Targets.In)
	if s.narrower != nil && count <= s.narrower.Lanes {
		s = *s.narrower
	}
	t := &Targets{leakRoutines: s.leaks, plan: spec.Plan, lanes: s.Lanes}
	size := spec.TargetNumbers() * s.Lanes
	slots := aligned((count + s.Lanes - 1) / s.Lanes * size)
	for first := 0; first < count; first += s.Lanes {
		end := min(first+s.Lanes, count)
		g := targetGroup{slots[len(t.groups)*size:][:size], newColumns(spec.Targets.In[first:end]), newColumns(spec.Targets.Out[first:end])}
		fillSlot(g.slots, leak.StandingsAt+leak.ShareAt, s.Lanes, 1)
		t.groups = append(t.groups, g)
	}
	for c, span := range spec.Spans {
		t.pupils = append(t.pupils, layout.Pupil{
			StandingAt: (1 + c) * leak.StandingNumbers, WeightsAt: spec.WeightsAt() + span.Weight, WeightCount: span.Count,
			FeaturesAt: leak.FeaturesAt + span.Feature*leak.RunRows, LessonAt: span.Lesson, Steps: layout.Flag(spec.Candidates[c].Steps),
		})
	}
	for range min(spec.Threads, len(t.groups)) {
		t.calls = append(t.calls, t.newCall())
	}
	t.pool = pool.New(len(t.calls), t.stepGroup)
	return t
}

func (t *Targets) newCall() (c layout.Call) {
	p := t.plan
	c.Chunks, c.MixAt, c.MixCount, c.MovesAt = leak.RunRows/layout.Chunk, p.MixAt(), p.Features, p.MovesAt
	c.Standings = (1 + len(p.Candidates)) * leak.StandingNumbers
	c.Scratch, c.Changes = aligned((layout.Scoring+c.Standings)*t.lanes), aligned(p.Features*t.lanes)
	c.Fades = aligned(leak.RunRows)
	for row := range c.Fades {
		c.Fades[row] = float32(leak.RunRows-1-row) / leak.RunRows
	}
	// Doing nothing has no weights.
	c.MixPlaces = []int{0, 0, 0}
	for k, pupil := range t.pupils {
		fillSlot(c.Scratch, layout.Scoring+pupil.StandingAt+layout.Handicap, t.lanes, p.Candidates[k].Handicap)
		c.MixPlaces = append(c.MixPlaces, pupil.WeightsAt, p.MixAt()+p.Spans[k].Feature, pupil.WeightCount)
	}
	c.MixPlaces = padded(c.MixPlaces)
	return c
}

// Step is that of leak.Targets.
func (t *Targets) Step(b *leak.Batch[float32]) error {
	t.batch = b
	t.pool.Run(len(t.groups))
	return nil
}

func (t *Targets) stepGroup(thread, index int) {
	b, g, c := t.batch, &t.groups[index], &t.calls[thread]
	c.Group = g.slots
	for k := range b.Parts() {
		part := b.Part(k, t.plan)
		rows := part.To - part.From
		c.Run, c.FirstRow, c.EndRow = part.Run, part.From, part.To
		g.in.gather(g.slots[(leak.SamplesAt+part.From)*t.lanes:], t.lanes, b.In[part.Row*b.Channels:], b.Channels, rows)
		t.subtract(c)
		g.out.scatter(b.Out[part.Row*b.Width:], b.Width, c.Scratch[(layout.Results+part.From)*t.lanes:], t.lanes, rows)
		if part.To < leak.RunRows {
			return
		}
		t.beginLesson(c)
		for _, c.Pupil = range t.pupils {
			t.learn(c)
		}
		t.choose(c)
	}
}

func (t *Targets) laneOf(target int) lane {
	return lane{t.groups[target/t.lanes].slots[target%t.lanes:], t.lanes}
}

// Export is that of leak.Targets.
func (t *Targets) Export(first int, states []leak.Target) error {
	var fields []*float64
	for k := range states {
		l := t.laneOf(first + k)
		fields = states[k].AppendFields(fields[:0])
		for slot, v := range fields {
			*v = l.get(slot)
		}
	}
	return nil
}

// Import is that of leak.Targets.
func (t *Targets) Import(first int, states []leak.Target) error {
	var fields []*float64
	for k := range states {
		l := t.laneOf(first + k)
		fields = states[k].AppendFields(fields[:0])
		for slot, v := range fields {
			l.set(slot, *v)
		}
	}
	return nil
}

// BatchBytes keeps a batch's runs in the second cache while each group reads them.
func (*Targets) BatchBytes() int { return 400 << 10 }

// Close ends the threads.
func (t *Targets) Close() error {
	t.pool.Close()
	return nil
}
