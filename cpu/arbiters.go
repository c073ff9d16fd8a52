package cpu

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// batchOutputs fill a cache line of each row.
const batchOutputs = 16

// arbiters is the stage that follows the filters of a spec with Outputs. It runs in batches of outputs, each as
// soon as its filters are done, while their rows are still in cache.
type arbiters struct {
	arbiter.Stage
	rows    arbiter.Rows
	lengths []int
	// allRepair says that every arbiter is Repairing.
	allRepair bool
	// own takes the filters' results, if there are more filters than outputs.
	own     arbiter.Results
	batches []batch
	// batchOf gives each filter's batch.
	batchOf []int32
}

// batch counts its filters, and those that have been stepped through the block in hand.
type batch struct {
	filters int32
	done    atomic.Int32
}

func newArbiters(spec *backend.Spec) *arbiters {
	a := &arbiters{Stage: spec.Arbiters(spec.Outputs, 0), own: arbiter.Results{Width: len(spec.Filters)}}
	a.States, a.rows.Channels = make([]arbiter.State, len(spec.Filters)), spec.Channels
	a.batches = make([]batch, (len(a.Plans)+batchOutputs-1)/batchOutputs)
	a.allRepair = !slices.ContainsFunc(a.Plans, func(plan arbiter.Plan) bool { return plan.Kind != arbiter.Repairing })
	for i, plan := range a.Plans {
		a.batches[i/batchOutputs].filters += plan.Count
		for range plan.Count {
			a.batchOf = append(a.batchOf, int32(i/batchOutputs))
		}
	}
	return a
}

// begin takes the caller's block, and points it at where the filters are to write.
func (a *arbiters) begin(b *backend.Block) {
	a.lengths = b.Lengths
	r := &a.rows
	r.Count, r.In, r.Learning, r.Ahead = b.Rows, b.In, b.Mode == backend.Learning, b.Mode == backend.Ahead
	r.To = arbiter.Results{Values: b.Out, Scores: b.Scores, Deviations: b.Deviations, Width: len(a.Plans)}
	if r.ScoresAreClear = a.allRepair && !r.Ahead; r.ScoresAreClear {
		// The arbiters' scores would replace the filters', and few are not 0.
		clear(b.Scores)
		b.Scores = nil
	}
	r.From = r.To
	if a.own.Width == r.To.Width {
		return
	}
	room := func(own *[]float32, wanted []float32) []float32 {
		if wanted == nil {
			return nil
		}
		*own = slices.Grow((*own)[:0], b.Rows*a.own.Width)
		return (*own)[:b.Rows*a.own.Width]
	}
	b.Out, b.Scores, b.Deviations = room(&a.own.Values, b.Out), room(&a.own.Scores, b.Scores), room(&a.own.Deviations, b.Deviations)
	r.From = arbiter.Results{Values: b.Out, Scores: b.Scores, Deviations: b.Deviations, Width: a.own.Width}
}

// stepped notes that some filters, in rising order, are done. It runs each batch that was waiting only for them.
func (a *arbiters) stepped(filters []int) {
	for len(filters) > 0 {
		index, n := a.batchOf[filters[0]], 1
		for n < len(filters) && a.batchOf[filters[n]] == index {
			n++
		}
		if b := &a.batches[index]; int32(n) == b.filters || b.done.Add(int32(n)) == b.filters {
			b.done.Store(0)
			a.run(int(index))
		}
		filters = filters[n:]
	}
}

func (a *arbiters) run(batch int) {
	from, to := batch*batchOutputs, min((batch+1)*batchOutputs, len(a.Plans))
	inPlace := a.own.Width == len(a.Plans)
	if inPlace && a.lengths != nil && slices.Max(a.lengths[from:to]) == 0 {
		// The filters have marked these outputs as idle.
		return
	}
	a.fetch(from, to)
	a.Run(from, to, &a.rows)
}

// fetch reads the start of some outputs' states. In this tight loop their cache misses overlap, where each
// arbiter would wait for its own. That is a twentieth of a block of one row.
func (a *arbiters) fetch(from, to int) {
	sum := 0.0
	for _, plan := range a.Plans[from:to] {
		state := &a.States[plan.First].Fallback
		sum += state.Last + state.Apart
	}
	runtime.KeepAlive(sum)
}

// end lets go of the caller's memory.
func (a *arbiters) end() { a.rows, a.lengths = arbiter.Rows{Channels: a.rows.Channels}, nil }
