package cpu

import (
	"slices"

	"github.com/rffbank/rffbank/internal/arbiter"
	"github.com/rffbank/rffbank/internal/backend"
)

// arbitersPerJob have their states in the first cache, and fill whole cache lines of a row.
const arbitersPerJob = 64

// arbiters is the stage that follows the filters of a spec with Outputs.
type arbiters struct {
	arbiter.Stage
	rows arbiter.Rows
	// own takes the filters' results, if there are more filters than outputs.
	own arbiter.Results
}

func newArbiters(spec *backend.Spec) *arbiters {
	a := &arbiters{Stage: spec.Arbiters(spec.Outputs, 0), own: arbiter.Results{Width: len(spec.Filters)}}
	a.States, a.rows.Channels = make([]arbiter.State, len(spec.Filters)), spec.Channels
	return a
}

// begin takes the caller's block, and points it at where the filters are to write.
func (a *arbiters) begin(b *backend.Block) {
	r := &a.rows
	r.Count, r.In, r.Learning, r.Ahead = b.Rows, b.In, b.Mode == backend.Learning, b.Mode == backend.Ahead
	r.To = arbiter.Results{Values: b.Out, Scores: b.Scores, Deviations: b.Deviations, Width: len(a.Seats)}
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

func (a *arbiters) jobs() int { return (len(a.Seats) + arbitersPerJob - 1) / arbitersPerJob }

// helpers is how many goroutines the block is worth waking.
func (a *arbiters) helpers() int {
	const worthWaking = 1 << 12
	return min(a.rows.Count*a.own.Width/worthWaking, a.jobs()-1)
}

func (a *arbiters) run(job int) {
	a.Run(job*arbitersPerJob, min((job+1)*arbitersPerJob, len(a.Seats)), &a.rows)
}

// end lets go of the caller's memory.
func (a *arbiters) end() { a.rows = arbiter.Rows{Channels: a.rows.Channels} }
