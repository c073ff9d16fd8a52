//go:build cuda && cgo && linux && amd64

package gpu

import (
	"slices"
	"time"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

const targetsKernel = "cancelTargets"

// targetShard is some consecutive targets on one device. Its methods that call the driver must run inside do.
type targetShard struct {
	card
	plan *leak.Plan
	// first is the number of its first target. pitch is their count, rounded up to whole blocks.
	first, count, pitch int
	inputs, outputs     []stretch

	kernel *driver.Kernel
	stream driver.Stream
	// began and ended time the kernel.
	began, ended                  driver.Event
	kernelTime                    time.Duration
	states, pupils, runs, in, out driver.Pointer
	// rows takes the input and then the output, or else states. runStaging takes the runs.
	rows, runStaging *driver.Staging
	staged           driver.Window
	copier           *copier
	arguments        launch.Cancellation
}

// stretch is some consecutive targets that lie in consecutive columns of a block.
type stretch struct{ target, column, count int }

func stretches(columns []int) (all []stretch) {
	for i, column := range columns {
		if i == 0 || column != columns[i-1]+1 {
			all = append(all, stretch{target: i, column: column})
		}
		all[len(all)-1].count++
	}
	return all
}

func newTargetShard(c card, spec leak.Spec, first, end int, copier *copier) *targetShard {
	return &targetShard{
		card: c, plan: spec.Plan, first: first, count: end - first, pitch: ceilDiv(end-first, launch.TargetThreads) * launch.TargetThreads,
		inputs: stretches(spec.Targets.In[first:end]), outputs: stretches(spec.Targets.Out[first:end]), copier: copier,
	}
}

// start puts new targets on the device, with room for a batch of so many runs.
func (s *targetShard) start(runs int) error {
	module, err := s.module()
	if err != nil {
		return err
	}
	if s.kernel, err = module.Kernel(targetsKernel); err != nil {
		return err
	}
	if s.stream, err = s.context.NewStream(); err != nil {
		return err
	}
	for _, e := range []*driver.Event{&s.began, &s.ended} {
		if *e, err = s.context.NewEvent(true); err != nil {
			return err
		}
	}
	pupils, slab := launch.Words(pupilsOf(s.plan)), runs*leak.RunRows*s.pitch
	for _, a := range []allocation{
		{&s.states, s.plan.TargetNumbers() * s.pitch}, {&s.pupils, len(pupils)}, {&s.runs, runs * s.plan.RunLength}, {&s.in, slab}, {&s.out, slab},
	} {
		if *a.at, err = s.context.Allocate(a.words); err != nil {
			return err
		}
	}
	s.rows, s.runStaging = s.context.NewStaging(), s.context.NewStaging()
	if err := s.upload(s.runStaging, pupils, s.pupils); err != nil {
		return err
	}
	// A new target is all zeros, but for the share of doing nothing.
	if err := s.stream.Fill(s.states, s.plan.TargetNumbers()*s.pitch, 0); err != nil {
		return err
	}
	if err := s.upload(s.rows, slices.Repeat([]float32{1}, s.count), s.states.At((leak.StandingsAt+leak.ShareAt)*s.pitch)); err != nil {
		return err
	}
	return s.stream.Synchronize()
}

func pupilsOf(p *leak.Plan) []launch.Pupil {
	pupils := make([]launch.Pupil, len(p.Spans))
	for k, span := range p.Spans {
		pupils[k] = launch.Pupil{
			Count: int32(span.Count), Feature: int32(span.Feature), Weight: int32(span.Weight), Lesson: int32(span.Lesson),
			Handicap: float32(p.Candidates[k].Handicap),
		}
		if p.Candidates[k].Steps {
			pupils[k].Steps = 1
		}
	}
	return pupils
}

func (s *targetShard) upload(through *driver.Staging, words []float32, to driver.Pointer) error {
	pinned, err := through.Take(len(words))
	if err != nil {
		return err
	}
	copy(pinned, words)
	return s.stream.Upload(driver.Whole(pinned, to))
}

// stage sets staged to pinned memory for some rows and columns of an array on the device.
func (s *targetShard) stage(array driver.Pointer, rows, columns int) error {
	pinned, err := s.rows.Take(rows * columns)
	s.staged = driver.Window{Host: pinned, Device: array, Rows: rows, Width: columns, HostPitch: columns, DevicePitch: s.pitch}
	return err
}

// pair returns a stretch as it is in the staged rows, and as it is in a block of the given width.
func (s *targetShard) pair(part stretch, block []float32, width int) (staged, own driver.Window) {
	own = driver.Window{Host: block[part.column:], Rows: s.staged.Rows, Width: part.count, HostPitch: width}
	return s.staged.Columns(part.target, part.target+part.count), own
}

// queue starts the work on a batch.
func (s *targetShard) queue(b *leak.Batch[float32]) error {
	if err := s.upload(s.runStaging, b.Runs[:b.Parts()*s.plan.RunLength], s.runs); err != nil {
		return err
	}
	if err := s.stage(s.in, b.Rows, s.count); err != nil {
		return err
	}
	for _, part := range s.inputs {
		s.copier.copyRows(s.pair(part, b.In, b.Channels))
	}
	if err := s.stream.Upload(s.staged); err != nil {
		return err
	}
	if err := s.launch(b); err != nil {
		return err
	}
	s.staged.Device = s.out
	return s.stream.Download(s.staged)
}

func (s *targetShard) launch(b *leak.Batch[float32]) error {
	p := s.plan
	s.arguments = launch.Cancellation{
		States: launch.Floats(s.states), Targets: launch.Int(s.count), Pitch: launch.Int(s.pitch),
		Pupils: launch.ConstPupils(s.pupils), Candidates: launch.Int(len(p.Candidates)),
		WeightsAt: launch.Int(p.WeightsAt()), MixAt: launch.Int(p.MixAt()), Features: launch.Int(p.Features),
		Runs: launch.ConstFloats(s.runs), In: launch.ConstFloats(s.in), Out: launch.Floats(s.out),
		RunLength: launch.Int(p.RunLength), First: launch.Int(b.First), Rows: launch.Int(b.Rows),
	}
	// Each thread keeps a run's samples and estimates, and a score for each standing.
	shared := (2*leak.RunRows + 1 + len(p.Candidates)) * launch.TargetThreads * driver.WordBytes
	grid := driver.Grid{Blocks: s.pitch / launch.TargetThreads, Threads: launch.TargetThreads, SharedBytes: shared}
	if err := s.stream.Record(s.began); err != nil {
		return err
	}
	if err := s.stream.Launch(s.kernel, grid, s.arguments.Arguments()...); err != nil {
		return err
	}
	return s.stream.Record(s.ended)
}

// collect waits for the batch that was queued, and writes its output.
func (s *targetShard) collect(b *leak.Batch[float32]) error {
	if err := s.stream.Synchronize(); err != nil {
		return err
	}
	for _, part := range s.outputs {
		staged, own := s.pair(part, b.Out, b.Width)
		s.copier.copyRows(own, staged)
	}
	took, err := s.ended.Since(s.began)
	s.kernelTime += took
	return err
}

// own takes the states of the targets from first on, and returns the shard's among them, with the column of the first.
func (s *targetShard) own(first int, states []leak.Target) (column int, own []leak.Target) {
	from, to := max(first, s.first), min(first+len(states), s.first+s.count)
	if from >= to {
		return 0, nil
	}
	return from - s.first, states[from-first : to-first]
}

func (s *targetShard) export(column int, states []leak.Target) error {
	if states == nil {
		return nil
	}
	if err := s.stage(s.states.At(column), s.plan.TargetNumbers(), len(states)); err != nil {
		return err
	}
	if err := s.stream.Download(s.staged); err != nil {
		return err
	}
	if err := s.stream.Synchronize(); err != nil {
		return err
	}
	for k := range states {
		for i, v := range states[k].Fields() {
			*v = float64(s.staged.Row(i)[k])
		}
	}
	return nil
}

func (s *targetShard) restore(column int, states []leak.Target) error {
	if states == nil {
		return nil
	}
	if err := s.stage(s.states.At(column), s.plan.TargetNumbers(), len(states)); err != nil {
		return err
	}
	for k := range states {
		for i, v := range states[k].Fields() {
			s.staged.Row(i)[k] = float32(*v)
		}
	}
	if err := s.stream.Upload(s.staged); err != nil {
		return err
	}
	return s.stream.Synchronize()
}
