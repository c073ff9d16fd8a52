//go:build cuda && cgo && linux && amd64

package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// A card, a driver or a compiler may be one that the kernels have never met. So the first use of each kernel on each
// card in a process checks a few steps against the CPU.
//
// The two round differently, and a filter magnifies that. So each trial starts both from the CPU's state.
const (
	warmRows  = 8
	trialRows = 3
	// Rounding may tip an arbiter's decision in one trial, and a fault shows in all.
	trials, mostMisses = 3, 1
	// tolerance is for a signal of about unit size.
	tolerance = 0.01
)

// firstUse is a kernel on a card, with the kind of arbiter that follows it.
type firstUse struct {
	card    int
	kernel  string
	arbiter int
}

// verdicts has each firstUse that has been checked, with nil or the mismatch.
var verdicts struct {
	sync.Mutex
	of map[firstUse]error
}

// checkOnce returns the verdict on some uses, which one call of check gives unless all have one.
func checkOnce(uses []firstUse, check func() error) error {
	verdicts.Lock()
	defer verdicts.Unlock()
	known := true
	for _, use := range uses {
		verdict, checked := verdicts.of[use]
		if verdict != nil {
			return verdict
		}
		known = known && checked
	}
	if known {
		return nil
	}
	err := check()
	if err != nil && !errors.Is(err, ErrMismatch) {
		// The card was busy or full, which says nothing of the kernels.
		return err
	}
	if verdicts.of == nil {
		verdicts.of = map[firstUse]error{}
	}
	for _, use := range uses {
		verdicts.of[use] = err
	}
	return err
}

// checkKernels checks one output of each kind that a spec has.
func checkKernels(c card, spec *backend.Spec) error {
	// Outputs that start with the same shape all but always have the same candidates.
	type kind struct{ arbiter, shape, count int }
	seen := map[kind]bool{}
	for i := range spec.Width() {
		o := backend.Output{First: i, Count: 1}
		if spec.Outputs != nil {
			o = spec.Outputs[i]
		}
		k := kind{o.Kind, spec.Filters[o.First].Shape, o.Count}
		if seen[k] {
			continue
		}
		seen[k] = true
		sample := sampleOf(spec, o)
		var uses []firstUse
		for _, shape := range sample.Shapes {
			variant, err := launch.Choose(shape)
			if err != nil {
				return err
			}
			uses = append(uses, firstUse{c.Index, variant.Name(), o.Kind})
		}
		if err := checkOnce(uses, func() error { return compareSteps(c, sample) }); err != nil {
			return err
		}
	}
	return nil
}

// sampleOf returns a spec of one output. Its settings are tame, so that only a fault can part two backends.
func sampleOf(spec *backend.Spec, o backend.Output) backend.Spec {
	var sample backend.Spec
	for k, f := range spec.Filters[o.First:][:o.Count] {
		shape := spec.Shapes[f.Shape]
		f.Shape, f.Map, f.Target, f.Inputs = k, k, 0, backend.Consecutive(1, shape.Sources())
		f.Forget, f.Rate = max(f.Forget, 0.99), min(f.Rate, 0.1)
		if shape.Rule != backend.Kalman {
			f.Ridge = max(f.Ridge, 0.01)
		}
		if f.Gamma > 0 {
			f.Gamma = 1
		}
		sample.Channels = max(sample.Channels, shape.Sources())
		sample.Shapes, sample.Filters = append(sample.Shapes, shape), append(sample.Filters, f)
		sample.Maps = append(sample.Maps, backend.NewFeatureMap(shape, 0, math.Sqrt(float64(len(shape.Taps)))))
	}
	if spec.Outputs != nil {
		sample.Outputs = []backend.Output{{Kind: o.Kind, Count: o.Count}}
	}
	return sample
}

// checkSignal returns some rows of tones, of about unit size, each channel of which says something of the others.
func checkSignal(from, rows, channels int) []float32 {
	in := make([]float32, rows*channels)
	for at := range in {
		t, c := float64(from+at/channels), float64(at%channels)
		in[at] = float32(math.Sin(0.7*t+c) + 0.3*math.Sin(1.9*t+2*c))
	}
	return in
}

func compareSteps(c card, sample backend.Spec) (err error) {
	small := defaultSizes
	small.slabWords, small.batchWords = trialRows*max(sample.Channels, len(sample.Filters)), 1
	device, err := newSplit(sample, []int{c.Index}, 1, small)
	if err != nil {
		return err
	}
	host := cpu.New(sample, 1, cpu.InstructionSets()[0])
	defer func() { err = cmp.Or(err, device.Close(), host.Close()) }()

	all := backend.Consecutive(0, len(sample.Filters))
	states := sample.NewStates(all, true)
	err = host.Step(backend.Block{Rows: warmRows, In: checkSignal(0, warmRows, sample.Channels), Out: make([]float32, warmRows)})
	misses := 0
	for trial := 0; trial < trials && err == nil; trial++ {
		in := checkSignal(warmRows+trial*trialRows, trialRows, sample.Channels)
		want, got := make([]float32, trialRows), make([]float32, trialRows)
		err = cmp.Or(host.Export(all, states), device.Import(all, states),
			host.Step(backend.Block{Rows: trialRows, In: in, Out: want}), device.Step(backend.Block{Rows: trialRows, In: in, Out: got}))
		wantStates, gotStates := sample.NewStates(all, false), sample.NewStates(all, false)
		err = cmp.Or(err, host.Export(all, wantStates), device.Export(all, gotStates))
		// An arbiter may give the output to none of its candidates, so their weights are compared too.
		if !areClose(want, got) || !slices.EqualFunc(wantStates, gotStates, func(a, b backend.State) bool { return areClose(a.W, b.W) }) {
			misses++
		}
	}
	if err == nil && misses > mostMisses {
		return mismatch(device)
	}
	return err
}

// compareTargets checks the kernel of cancel's targets. Those magnify no rounding, so one trial of a few runs will do.
func compareTargets(c card) (err error) {
	const rows, channels = 3 * leak.RunRows, 2
	candidate := leak.Candidate{Forget: 0.99, Ridge: 0.01, Handicap: 1}
	spec := leak.Spec{
		Plan:    leak.NewPlan(1, []leak.Basis{{Taps: backend.FromInputs(1, 2)}}, []leak.Candidate{candidate}),
		Columns: []int{1}, Targets: leak.Wiring{In: []int{0}, Out: []int{0}}, Threads: 1,
	}
	device, err := newTargets(spec, []int{c.Index}, defaultSizes)
	if err != nil {
		return err
	}
	var outputs [2][]float32
	var weights [2][]float64
	for k, canceller := range []leak.Canceller{cpu.NewCanceller(spec, cpu.InstructionSets()[0]), leak.New(spec, cpu.NewAlgebra, device)} {
		outputs[k] = make([]float32, rows)
		canceller.SetUnits(0, backend.Calibration{Scale: 1})
		err = cmp.Or(err,
			canceller.Step(leak.Block{Rows: rows, In: checkSignal(0, rows, channels), Out: outputs[k], Channels: channels, Width: 1}, true),
			canceller.EachTarget(false, func(_ int, t *leak.Target) { weights[k] = slices.Clone(t.Weights) }),
			canceller.Close())
	}
	if err == nil && (!areClose(outputs[0], outputs[1]) || !areClose(weights[0], weights[1])) {
		return mismatch(device)
	}
	return err
}

func mismatch(device Timed) error {
	return fmt.Errorf("%s: %w; please report this, with the output of gpubench verify", device.Describe(), ErrMismatch)
}

// areClose is false if either holds a NaN.
func areClose[T float32 | float64](want, got []T) bool {
	return slices.EqualFunc(want, got, func(w, g T) bool { return math.Abs(float64(w-g)) <= tolerance*max(math.Abs(float64(w)), 1) })
}
