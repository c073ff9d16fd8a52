//go:build !purego

package arbiter

import (
	"math"

	"golang.org/x/sys/cpu"
)

// One output at a time, FallingBack takes a twentieth of the default step. So its usual case has a twin in AVX2,
// with the same bits.

// quad is a value for each of four outputs.
type quad [4]float64

// fallbacks are four Fallback states that are all Known.
type fallbacks struct{ last, size, close, apart quad }

// quadConstants have each constant in every lane.
type quadConstants struct {
	allButSign, one, tie, negligible, negligibleSquare    quad
	apartSizes, leastLead, closeRate, apartRate, sizeRate quad
}

func everyLane(v float64) quad { return quad{v, v, v, v} }

var constants = quadConstants{
	allButSign: everyLane(math.Float64frombits(math.MaxInt64)), one: everyLane(1), tie: everyLane(tie),
	negligible: everyLane(Negligible), negligibleSquare: everyLane(Negligible * Negligible),
	apartSizes: everyLane(ApartSizes), leastLead: everyLane(LeastLead),
	closeRate: everyLane(CloseRate), apartRate: everyLane(ApartRate), sizeRate: everyLane(SizeRate),
}

// fallBackAVX2 is Fallback.run while learning, for four outputs whose first sample in a tile is given. It stops at
// a row with a gap or an idle filter, and returns the number of rows that it has done.
//
//go:noescape
func fallBackAVX2(f *fallbacks, c *quadConstants, first *float32, rows int) (done int)

// fallBackInQuads does what it can of a tile, four outputs at a time.
func (s *Stage) fallBackInQuads(plans []Plan, t *tile, r *Rows) {
	// Fewer rows do not pay for gathering the states.
	const leastRows = 4
	if !cpu.X86.HasAVX2 || !r.Learning || r.Ahead || t.rows < leastRows {
		return
	}
	for k := 0; k+len(quad{}) <= len(plans); k += len(quad{}) {
		four := plans[k:][:len(quad{})]
		f, ok := s.gatherFallbacks(four)
		if !ok {
			continue
		}
		done := fallBackAVX2(&f, &constants, &t.data[0].samples[k], t.rows)
		for i, plan := range four {
			s.States[plan.First].Fallback = Fallback{Last: f.last[i], Known: 1, Size: f.size[i], Close: f.close[i], Apart: f.apart[i]}
			t.done[k+i] = done
		}
	}
}

func (s *Stage) gatherFallbacks(four []Plan) (f fallbacks, ok bool) {
	for i, plan := range four {
		if plan.Kind != FallingBack {
			return f, false
		}
		state := &s.States[plan.First].Fallback
		if state.Known <= 0 {
			return f, false
		}
		f.last[i], f.size[i], f.close[i], f.apart[i] = state.Last, state.Size, state.Close, state.Apart
	}
	return f, true
}
