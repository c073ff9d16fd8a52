package leak

import (
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/pool"
)

// Spec describes some targets that read the same references.
type Spec struct {
	*Plan
	// Columns are the references' in Block.In.
	Columns []int
	Targets Wiring
	// Threads is the most goroutines that are kept busy.
	Threads int
}

// Bytes is about the memory that a float32 canceller takes.
func (s Spec) Bytes() float64 {
	// A group of lanes may be all but empty, and a batch may have a few runs.
	const spareTargets, runs = 16, 2
	numbers := float64(len(s.Targets.In)+spareTargets)*float64(s.TargetNumbers()) + runs*float64(s.RunLength)
	for _, span := range s.Spans {
		numbers += 2 * float64(span.Count+RunRows) * float64(span.Count+RunRows)
	}
	return 4 * numbers
}

// Factory makes a canceller on one backend.
type Factory func(Spec) (Canceller, error)

// Canceller steps the targets of a Spec, whatever the precision of its backend. Calls come one at a time.
type Canceller interface {
	// Step writes each target less its estimate. Unless learning is set, no model moves.
	Step(b Block, learning bool) error
	// SetUnits gives a reference new units, from the start of the next run, unless it does better without.
	SetUnits(reference int, units backend.Calibration)
	// Shared returns a copy of the state that the targets have in common, and SetShared replaces it.
	Shared() Shared
	SetShared(Shared)
	// ForgetRows and MoveCentre are those of Shared.
	ForgetRows()
	MoveCentre(reference int, by float64)
	// EachTarget gives visit the state of each target in turn. If keep is set, the target takes what visit leaves.
	EachTarget(keep bool, visit func(target int, state *Target)) error
	Close() error
}

type canceller[F Float] struct {
	*references[F]
	targets Targets[F]
	// inputs are the targets' columns in Block.In.
	inputs []int

	batch Batch[F]
	// mostRuns bounds a batch. ages has Shared.Age at the end of each of its runs that has ended.
	mostRuns int
	ages     []int64
	// pool has a job for each candidate: its lessons for the batch.
	pool *pool.Pool
}

// New returns a canceller that has seen nothing, and takes over the targets.
func New[F Float](spec Spec, newAlgebra func() Algebra[F], targets Targets[F]) Canceller {
	c := &canceller[F]{references: newReferences(spec.Plan, spec.Columns, newAlgebra), targets: targets, inputs: spec.Targets.In}
	c.mostRuns = max(targets.BatchBytes()/(spec.RunLength*int(unsafe.Sizeof(F(0)))), 1)
	c.pool = pool.New(min(spec.Threads, len(spec.Candidates)), func(_, candidate int) {
		for k, age := range c.ages {
			c.teach(candidate, c.batch.Part(k, c.plan).Run, age)
		}
	})
	return c
}

func (c *canceller[F]) Step(b Block, learning bool) error {
	for b.Rows > 0 {
		if c.Row == 0 && c.unitsAreDue() {
			if err := c.changeUnits(); err != nil {
				return err
			}
		}
		runs := c.mostRuns
		if c.unitsAreDue() {
			runs = 1
		}
		rows := min(b.Rows, runs*RunRows-c.Row)
		if err := c.stepBatch(b.Cut(0, rows), learning); err != nil {
			return err
		}
		b = b.Cut(rows, b.Rows)
	}
	return nil
}

func (c *canceller[F]) stepBatch(b Block, learning bool) error {
	batch := &c.batch
	batch.Block, batch.First = b, c.Row
	defer func() { batch.Block = Block{} }()
	if need := batch.Parts() * c.plan.RunLength; len(batch.Runs) < need {
		batch.Runs = newMatrix[F](need/RunRows, RunRows).Data
	}
	c.ages = c.ages[:0]
	followsBreak := c.Age > 0 && !c.References[0].Started
	for k := range batch.Parts() {
		part := batch.Part(k, c.plan)
		c.add(part.Run, b.Cut(part.Row, part.Row+part.To-part.From), learning)
		if part.To == RunRows {
			c.ages = append(c.ages, c.Age)
		}
	}
	if len(c.ages) > 0 {
		c.pool.Run(len(c.teachers))
	}
	if followsBreak {
		if err := c.rejoin(batch); err != nil {
			return err
		}
	}
	return c.targets.Step(batch)
}

func (c *canceller[F]) changeUnits() error {
	shared := c.export()
	conversion := shared.convert(c.plan)
	c.restore(shared)
	return c.EachTarget(true, func(_ int, t *Target) { conversion.convertTarget(t) })
}

func (c *canceller[F]) SetUnits(reference int, units backend.Calibration) {
	if r := &c.References[reference]; r.needs(units) {
		r.Due = units
	}
}

func (c *canceller[F]) Shared() Shared { return c.export() }

func (c *canceller[F]) SetShared(s Shared) { c.restore(s) }

func (c *canceller[F]) EachTarget(keep bool, visit func(int, *Target)) error {
	// This many at a time keep both the memory and the number of a device's transfers small.
	const together = 256
	states := make([]Target, min(together, len(c.inputs)))
	for k := range states {
		states[k] = c.plan.NewTarget()
	}
	for first := 0; first < len(c.inputs); first += together {
		states = states[:min(together, len(c.inputs)-first)]
		if err := c.targets.Export(first, states); err != nil {
			return err
		}
		for k := range states {
			visit(first+k, &states[k])
		}
		if !keep {
			continue
		}
		if err := c.targets.Import(first, states); err != nil {
			return err
		}
	}
	return nil
}

func (c *canceller[F]) Close() error {
	c.pool.Close()
	return c.targets.Close()
}
