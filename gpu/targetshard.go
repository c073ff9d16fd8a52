//go:build cuda && cgo && linux && amd64

package gpu

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// targetShard is some consecutive targets on one device. Its methods that call the driver must run inside do.
//
// It cuts a batch into tiles of whole runs, since a target's state is in device memory between runs anyway.
// One tile's upload, another's kernel and a third's download overlap.
type targetShard struct {
	card
	plan *leak.Plan
	// first is the number of its first target. pitch is their count, rounded up to whole blocks.
	first, count, pitch int
	tileRuns            int

	kernel                         *driver.Kernel
	uploading, stream, downloading driver.Stream
	// began and ended time the kernels, and handed passes a tile from one stream to the next.
	began, ended, handed driver.Event
	states, pupils, runs driver.Pointer
	in, out              targetSlab
	// rows takes the input, or else states. runStaging takes the runs.
	rows, runStaging *driver.Staging
	staged           driver.Window
	arguments        launch.Cancellation
}

func newTargetShard(c card, spec leak.Spec, first, end int, copier *copier, tileSteps int) *targetShard {
	s := &targetShard{card: c, plan: spec.Plan, first: first, count: end - first}
	s.pitch, s.tileRuns = wholeBlocks(s.count), scalar.CeilDiv(tileSteps, s.count*leak.RunRows)
	slabOf := func(columns []int) targetSlab {
		return targetSlab{count: s.count, pitch: s.pitch, stretches: stretches(columns[first:end]), copier: copier}
	}
	s.in, s.out = slabOf(spec.Targets.In), slabOf(spec.Targets.Out)
	return s
}

// start puts new targets on the device, with room for a batch of so many runs.
func (s *targetShard) start(runs int) error {
	module, err := s.module()
	if err != nil {
		return err
	}
	if s.kernel, err = module.Kernel(launch.TargetsKernel); err != nil {
		return err
	}
	for _, stream := range []*driver.Stream{&s.uploading, &s.stream, &s.downloading} {
		if *stream, err = s.context.NewStream(); err != nil {
			return err
		}
	}
	for _, e := range []*driver.Event{&s.began, &s.ended, &s.handed} {
		if *e, err = s.context.NewEvent(e != &s.handed); err != nil {
			return err
		}
	}
	pupils, slab := launch.Words(pupilsOf(s.plan)), runs*leak.RunRows*s.pitch
	all := []allocation{
		{&s.states, s.plan.TargetNumbers() * s.pitch}, {&s.pupils, len(pupils)}, {&s.runs, runs * s.plan.RunLength},
		{&s.in.device, slab}, {&s.out.device, slab},
	}
	if err := s.checkRoom(s.count, all); err != nil {
		return err
	}
	for _, a := range all {
		if *a.at, err = s.context.Allocate(a.words); err != nil {
			return err
		}
	}
	s.rows, s.runStaging = s.context.NewStaging(), s.context.NewStaging()
	s.in.staging, s.out.staging = s.rows, s.context.NewStaging()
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

// queue starts the work on a batch, whose input and output are given again as arrays.
func (s *targetShard) queue(b *leak.Batch[float32], in, out array) error {
	if err := s.upload(s.runStaging, b.Runs[:b.Parts()*s.plan.RunLength], s.runs); err != nil {
		return err
	}
	if err := cmp.Or(s.in.aim(in, b.Rows), s.out.aim(out, b.Rows)); err != nil {
		return err
	}
	// A lone tile has nothing to overlap with, and finishes sooner if it never changes streams.
	uploading, downloading := s.uploading, s.downloading
	if b.Parts() <= s.tileRuns {
		uploading, downloading = s.stream, s.stream
	}
	for run := 0; run < b.Parts(); run += s.tileRuns {
		if err := s.queueTile(b, run, uploading, downloading); err != nil {
			return err
		}
	}
	if err := s.stream.Record(s.ended); err != nil {
		return err
	}
	return order(downloading, s.handed, s.stream)
}

// queueTile takes the tile that starts with a run of the batch.
func (s *targetShard) queueTile(b *leak.Batch[float32], run int, uploading, downloading driver.Stream) error {
	part := b.Part(run, s.plan)
	from, to := part.Row, min((run+s.tileRuns)*leak.RunRows-b.First, b.Rows)
	if err := s.in.send(uploading, from, to); err != nil {
		return err
	}
	if err := order(uploading, s.handed, s.stream); err != nil {
		return err
	}
	if run == 0 {
		if err := s.stream.Record(s.began); err != nil {
			return err
		}
	}
	if err := s.launch(run, part, to-from); err != nil {
		return err
	}
	if err := order(s.stream, s.handed, downloading); err != nil {
		return err
	}
	return s.out.move(downloading, driver.Stream.Download, from, to)
}

// launch steps so many rows, from the start of a run's part.
func (s *targetShard) launch(run int, part leak.Part[float32], rows int) error {
	p := s.plan
	s.arguments = launch.Cancellation{
		States: launch.Floats(s.states), Targets: launch.Int(s.count), Pitch: launch.Int(s.pitch),
		Pupils: launch.ConstPupils(s.pupils), Candidates: launch.Int(len(p.Candidates)),
		WeightsAt: launch.Int(p.WeightsAt()), MixAt: launch.Int(p.MixAt()), Features: launch.Int(p.Features),
		Runs: launch.ConstFloats(s.runs.At(run * p.RunLength)), RunLength: launch.Int(p.RunLength),
		In: launch.ConstFloats(s.in.device.At(part.Row * s.pitch)), Out: launch.Floats(s.out.device.At(part.Row * s.pitch)),
		First: launch.Int(part.From), Rows: launch.Int(rows),
	}
	grid := driver.Grid{Blocks: s.pitch / launch.TargetThreads, Threads: launch.TargetThreads, SharedBytes: launch.TargetsSharedBytes(len(p.Candidates))}
	return s.stream.Launch(s.kernel, grid, s.arguments.Arguments()...)
}

// collect waits for the batch that was queued, and writes its output.
func (s *targetShard) collect(b *leak.Batch[float32]) error {
	if err := s.stream.Synchronize(); err != nil {
		return err
	}
	s.out.deliver(b.Rows)
	s.in.caller, s.out.caller = array{}, array{}
	took, err := s.ended.Since(s.began)
	s.kernelTime += took
	return err
}

func (s *targetShard) export(column int, states []leak.Target) error {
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
