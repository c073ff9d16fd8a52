//go:build cuda && cgo && linux && amd64

package gpu

import (
	"sort"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// arbiters is the stage that makes a shard's outputs from what its filters write. Only the outputs leave the device.
type arbiters struct {
	arbiter.Stage
	// kernels has one for each kind of arbiter among the plans, and nil for the others.
	kernels                   [len(launch.ArbiterKernels)]*driver.Kernel
	plans, candidates, states driver.Pointer
	// own takes the filters' values, scores and deviations, if there are more filters than outputs.
	own [3]driver.Pointer
}

// outputsBefore counts the outputs whose filters all come before the given one.
func outputsBefore(spec *backend.Spec, filter int) int {
	if spec.Outputs == nil {
		return filter
	}
	return sort.Search(len(spec.Outputs), func(i int) bool { return spec.Outputs[i].First+spec.Outputs[i].Count > filter })
}

// wholeOutputs rounds a number of filters up, so that it does not part those of one output.
func wholeOutputs(spec *backend.Spec, filters int) int {
	if i := outputsBefore(spec, filters); i < len(spec.Outputs) && spec.Outputs[i].First < filters {
		return spec.Outputs[i].First + spec.Outputs[i].Count
	}
	return filters
}

// outputsOf returns the columns of the shard's results that are complete once a tile has been stepped.
func (s *shard) outputsOf(t *tile) (from, to int) {
	return outputsBefore(s.spec, s.first+t.from) - s.firstOutput, outputsBefore(s.spec, s.first+t.to) - s.firstOutput
}

func (s *shard) arbiterAllocations() []allocation {
	a, filters := s.arbiters, len(s.places)
	all := []allocation{{&a.plans, len(launch.Words(a.Plans))}, {&a.candidates, len(launch.Words(a.Candidates))}, {&a.states, filters * arbiter.Numbers}}
	for i := range a.own {
		if filters > s.outputs {
			all = append(all, allocation{&a.own[i], s.passRows * filters})
		}
	}
	return all
}

func (s *shard) startArbiters(module driver.Module) (err error) {
	a := s.arbiters
	for _, plan := range a.Plans {
		if a.kernels[plan.Kind] != nil {
			continue
		}
		if a.kernels[plan.Kind], err = module.Kernel(launch.ArbiterKernels[plan.Kind]); err != nil {
			return err
		}
	}
	if err := s.stepping.Fill(a.states, len(s.places)*arbiter.Numbers, 0); err != nil {
		return err
	}
	if err := s.writeAll(a.plans, launch.Words(a.Plans), len(a.Plans)); err != nil {
		return err
	}
	return s.writeAll(a.candidates, launch.Words(a.Candidates), len(a.Candidates))
}

// writeAll fills an array with n items, which lie end to end in all.
func (s *shard) writeAll(array driver.Pointer, all []float32, n int) error {
	return s.write(firstItems(array, len(all)/n, n), func(words []float32, i int) { copy(words, all[i*len(words):]) })
}

// filterResults returns where the filters write their values, scores and deviations, or null if not at all.
func (s *shard) filterResults() (at [3]driver.Pointer) {
	for i, result := range s.results() {
		at[i] = result.wanted()
		if at[i] != 0 && len(s.places) > s.outputs {
			at[i] = s.arbiters.own[i]
		}
	}
	return at
}

// arbitrate queues the arbiters of a tile.
func (s *shard) arbitrate(stream driver.Stream, t *tile, p *pass) error {
	from, to := s.outputsOf(t)
	if s.arbiters == nil || !t.final || from == to {
		return nil
	}
	a, of := s.arbiters, s.filterResults()
	l := launch.Arbitration{
		Plans: launch.ConstPlans(a.plans), Candidates: launch.ConstCandidates(a.candidates), States: launch.States(a.states),
		In: launch.ConstFloats(s.in.device), Columns: launch.Int(s.columns),
		Values: launch.ConstFloats(of[0]), FilterScores: launch.ConstFloats(of[1]), FilterDeviations: launch.ConstFloats(of[2]),
		Out: launch.Floats(s.out.device), Scores: launch.Floats(s.scores.wanted()), Deviations: launch.Floats(s.deviations.wanted()),
		Filters: launch.Int(len(s.places)), Outputs: launch.Int(s.outputs),
		First: launch.Int(from), End: launch.Int(to), Rows: launch.Int(p.rows()), Mode: launch.Int(p.Mode),
	}
	grid := driver.Grid{Blocks: scalar.CeilDiv(to-from, launch.Warp), Threads: launch.Warp}
	for _, kernel := range a.kernels {
		if kernel == nil {
			continue
		}
		if err := stream.Launch(kernel, grid, l.Arguments()...); err != nil {
			return err
		}
	}
	return nil
}

// arbiterItems returns the arbiters' states of a parcel's filters. They have no words if the shard has no arbiters.
func (s *shard) arbiterItems(p parcel) items {
	if s.arbiters == nil {
		return items{}
	}
	list := make([]int32, len(p.list))
	for k, index := range p.list {
		list[k] = int32(p.filters[index] - s.first)
	}
	return items{s.arbiters.states, arbiter.Numbers, list}
}
