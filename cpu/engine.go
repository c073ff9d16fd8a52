package cpu

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/pool"
)

// section is the filters of one shape, in groups that different threads may step at once.
type section interface {
	Groups() int
	// Work is about the time that a group takes for a row, in the units of Shape.Work.
	Work() int
	// Filters lists those of a group, in rising order.
	Filters(group int) []int
	Step(thread, group int, b *backend.Block)
	Export(index int, st *backend.State)
	Import(index int, st *backend.State)
}

// job is some consecutive groups of a section.
type job struct {
	section
	from, to int
	// work is in the units of Shape.Work.
	work float64
}

// engine is the backend. All its sections share one queue of jobs, and so run at the same time.
type engine struct {
	sections []section
	places   []backend.Place
	// jobs are in falling order of work, so that the threads end together.
	jobs  []job
	pool  *pool.Pool
	block backend.Block
	// arbiters is nil if the spec has no Outputs.
	arbiters *arbiters
}

func (e *engine) start(threads int) {
	// Neighbouring groups share cache lines of the block, so they go to one thread when there are enough.
	const jobsPerThread = 16
	mostGroups := 8.0
	batchOf := func(job) int32 { return 0 }
	if a := e.arbiters; a != nil && a.own.Width > len(a.Plans) && len(a.batches) >= jobsPerThread*threads/4 {
		// An output's candidates share cache lines too, so they are stepped at about the same time.
		mostGroups = 1
		batchOf = func(j job) int32 { return a.batchOf[j.Filters(j.from)[0]] }
	}
	total := 0.0
	for _, s := range e.sections {
		total += float64(s.Groups()) * float64(s.Work())
	}
	for _, s := range e.sections {
		each := float64(s.Work())
		groups := int(min(max(total/float64(jobsPerThread*threads)/each, 1), mostGroups))
		for from := 0; from < s.Groups(); from += groups {
			to := min(from+groups, s.Groups())
			e.jobs = append(e.jobs, job{s, from, to, each * float64(to-from)})
		}
	}
	slices.SortStableFunc(e.jobs, func(a, b job) int { return cmp.Or(cmp.Compare(batchOf(a), batchOf(b)), cmp.Compare(b.work, a.work)) })
	e.pool = pool.New(min(threads, len(e.jobs)), e.run)
}

// Step implements backend.Backend.
func (e *engine) Step(block backend.Block) error {
	e.block = block
	if e.arbiters != nil {
		e.arbiters.begin(&e.block)
		defer e.arbiters.end()
	}
	e.pool.Run(len(e.jobs))
	e.turnAround()
	e.block = backend.Block{}
	return nil
}

// turnAround reverses each run of jobs that are alike, so that the next block starts with the filters that are
// still in cache. Always in one order, a bank a little larger than the cache would find none there.
func (e *engine) turnAround() {
	for rest := e.jobs; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].work == rest[0].work {
			n++
		}
		slices.Reverse(rest[:n])
		rest = rest[n:]
	}
}

func (e *engine) run(thread, index int) {
	j := &e.jobs[index]
	// The arbiters follow while the rows are in cache. With few rows they wait for more groups, so that their
	// states come from memory in one stream.
	const cachedRows = 64
	together := max(cachedRows/max(e.block.Rows, 1), 1)
	for from := j.from; from < j.to; from += together {
		to := min(from+together, j.to)
		for group := from; group < to; group++ {
			j.Step(thread, group, &e.block)
		}
		for group := from; group < to && e.arbiters != nil; group++ {
			e.arbiters.stepped(j.Filters(group))
		}
	}
}

// Export implements backend.Backend.
func (e *engine) Export(filters []int, states []backend.State) error {
	for k, i := range filters {
		e.sections[e.places[i].Section].Export(e.places[i].Index, &states[k])
		if e.arbiters != nil {
			states[k].Arbiter = e.arbiters.States[i]
		}
	}
	return nil
}

// Import implements backend.Backend.
func (e *engine) Import(filters []int, states []backend.State) error {
	for k, i := range filters {
		e.sections[e.places[i].Section].Import(e.places[i].Index, &states[k])
		if e.arbiters != nil {
			e.arbiters.States[i] = states[k].Arbiter
		}
	}
	return nil
}

// Close implements backend.Backend.
func (e *engine) Close() error {
	e.pool.Close()
	e.sections, e.jobs = nil, nil
	return nil
}
