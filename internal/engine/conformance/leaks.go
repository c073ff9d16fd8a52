package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/synth"
)

// LeakCase is one check of a backend's canceller. Run returns the first mismatch.
type LeakCase struct {
	Name string
	Run  func(leak.Factory) error
}

// LeakCases returns the suite for cancellers. Their learning is not chaotic, so they are held to the reference value by value.
func LeakCases(size Size) []LeakCase {
	// 37 targets fill no whole number of any backend's groups.
	few, many := leakSpec(2, 8, size.pick(3, 37)), leakSpec(3, size.pick(12, 24), size.pick(2, 17))
	return []LeakCase{
		{"leaks/values", func(f leak.Factory) error { return checkLeakValues(f, few, size.pick(400, 3000)) }},
		{"leaks/values,many taps", func(f leak.Factory) error { return checkLeakValues(f, many, size.pick(200, 1000)) }},
		{"leaks/feeding", func(f leak.Factory) error {
			return checkLeakFeeding(f, leakSpec(2, 8, size.pick(5, 37)), size.pick(200, 1200))
		}},
		{"leaks/bound", func(f leak.Factory) error { return checkLeakBound(f, size.pick(2, 40), size.pick(500, 4000)) }},
	}
}

// leakSpec has the references first, and then the targets. Its ridge keeps float32's rounding in the gains small.
func leakSpec(references, lags, targets int) leak.Spec {
	basis := func(lags, cosines int) leak.Basis {
		taps := backend.FromInputs(references, lags)
		return leak.Basis{Taps: taps, Map: backend.NewFeatureMap(backend.Shape{Taps: taps, Cosines: cosines}, 1, math.Sqrt(float64(len(taps))))}
	}
	plan := leak.NewPlan(references, []leak.Basis{basis(lags, 0), basis(1, 11), basis(1, 0)}, []leak.Candidate{
		{Basis: 0, Forget: 0.9999, Ridge: 1e-3, Handicap: 30},
		{Basis: 0, Steps: true, Wary: true, Forget: 0.997, Ridge: 1e-3, Handicap: 35},
		{Basis: 1, Forget: 0.999, Ridge: 1e-3, Handicap: 25},
		{Basis: 2, Steps: true, Squared: true, Forget: 1, Handicap: 15},
	})
	wiring := leak.Wiring{In: backend.Consecutive(references, references+targets), Out: backend.Consecutive(0, targets)}
	return leak.Spec{Plan: plan, Columns: backend.Consecutive(0, references), Targets: wiring, Threads: 2}
}

// leakSignals gives the targets in turn a plain, a late, a saturating and no leak. All have gaps and impulses, one
// stands still for a while, and the first reference pops.
func leakSignals(spec leak.Spec, rows int) []float32 {
	rng, width := rand.New(rand.NewPCG(3, 4)), spec.References+len(spec.Targets.In)
	in := make([]float32, rows*width)
	for t := range rows {
		row := in[t*width:][:width]
		for c := range row {
			row[c] = float32(rng.NormFloat64())
		}
		leaks := [...]float32{2*row[0] - row[1], in[max(t-3, 0)*width], 3 * float32(math.Tanh(float64(row[1]))), 0}
		for i, c := range spec.Targets.In {
			row[c] = 0.3*row[c] + leaks[i%len(leaks)] + float32(i)
			switch draw := rng.IntN(100); {
			case i == 1 && t > rows/2 && t < rows/2+70:
				row[c] = 1
			case draw == 0:
				row[c] = missing
			case draw == 1:
				row[c] += 20
			}
		}
	}
	for t := 3 * rows / 4; t < rows; t++ {
		in[t*width] += float32(30 * math.Exp(float64(3*rows/4-t)/20))
	}
	return in
}

// leakRig is a canceller, with an input of which it reads every column.
type leakRig struct {
	leak.Canceller
	block leak.Block
}

func openLeaks(factory leak.Factory, spec leak.Spec, in []float32, channels int) (*leakRig, error) {
	c, err := factory(spec)
	if err != nil {
		return nil, err
	}
	for r := range spec.References {
		c.SetUnits(r, backend.Calibration{Centre: 0.125, Scale: 1})
	}
	rows, width := len(in)/channels, len(spec.Targets.Out)
	return &leakRig{c, leak.Block{Rows: rows, In: in, Out: make([]float32, rows*width), Channels: channels, Width: width}}, nil
}

func referenceLeaks(spec leak.Spec) (leak.Canceller, error) {
	return cpu.NewCanceller(spec, cpu.Float64), nil
}

// play steps the rows from … to−1, and does at fixed rows all else that can happen to a canceller.
func (r *leakRig) play(from, to int) (err error) {
	fifth := r.block.Rows / 5
	for from < to && err == nil {
		switch from {
		case fifth:
			r.ForgetRows()
		case 2 * fifth:
			r.SetUnits(1, backend.Calibration{Centre: -0.5, Scale: 2})
			shared := r.Shared()
			shared.Repeats = 70
			r.SetShared(shared)
		}
		end := min(to, (from/fifth+1)*fifth)
		err, from = r.Step(r.block.Cut(from, end), from/fifth != 3), end
	}
	return err
}

// states returns each target's numbers.
func (r *leakRig) states() (numbers [][]float64, err error) {
	err = r.EachTarget(false, func(_ int, t *leak.Target) {
		var own []float64
		for _, v := range t.Fields() {
			own = append(own, *v)
		}
		numbers = append(numbers, own)
	})
	return numbers, err
}

// playAll returns the output and the final states of one go through the input.
func playAll(factory leak.Factory, spec leak.Spec, in []float32, channels int) ([]float32, [][]float64, error) {
	r, err := openLeaks(factory, spec, in, channels)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	if err := r.play(0, r.block.Rows); err != nil {
		return nil, nil, err
	}
	states, err := r.states()
	return r.block.Out, states, err
}

func checkLeakValues(factory leak.Factory, spec leak.Spec, rows int) error {
	// Rounding in the gains is magnified by R's condition, which the ridge holds to 1000.
	const tolerance = 2e-3
	in, channels := leakSignals(spec, rows), spec.References+len(spec.Targets.In)
	want, wantStates, err := playAll(referenceLeaks, spec, in, channels)
	got, gotStates, gotErr := playAll(factory, spec, in, channels)
	if err := errors.Join(err, gotErr); err != nil {
		return err
	}
	near := func(got, want float64) bool {
		return math.Abs(got-want) <= tolerance*(1+math.Abs(want)) || math.IsNaN(got) && math.IsNaN(want)
	}
	for at := range want {
		if targets := len(wantStates); !near(float64(got[at]), float64(want[at])) {
			return fmt.Errorf("target %d gives %v at row %d, where the reference gives %v", at%targets, got[at], at/targets, want[at])
		}
	}
	for i, numbers := range wantStates {
		for at, want := range numbers {
			if !near(gotStates[i][at], want) {
				return fmt.Errorf("target %d ends with %v as number %d, where the reference has %v", i, gotStates[i][at], at, want)
			}
		}
	}
	return nil
}

// checkLeakFeeding steps a few of the targets, in another order and in ragged blocks, each on a new canceller.
func checkLeakFeeding(factory leak.Factory, spec leak.Spec, rows int) error {
	count := len(spec.Targets.In)
	in, channels := leakSignals(spec, rows), spec.References+count
	want, wantStates, err := playAll(factory, spec, in, channels)
	if err != nil {
		return err
	}
	picked := []int{count - 1, 1, 2}
	spec.Threads, spec.Targets = 1, leak.Wiring{Out: []int{2, 0, 1}}
	for _, i := range picked {
		spec.Targets.In = append(spec.Targets.In, spec.References+i)
	}
	r, err := openLeaks(factory, spec, in, channels)
	if err != nil {
		return err
	}
	defer func() { r.Close() }()
	for from, k := 0, 0; from < rows; k++ {
		to := min(from+[]int{1, 30, 1, 7, 64, 100}[k%6], rows)
		if err := errors.Join(r.play(from, to), r.moveToNew(factory, spec)); err != nil {
			return err
		}
		from = to
	}
	states, err := r.states()
	if err != nil {
		return err
	}
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	for k, i := range picked {
		for t := range rows {
			if got, want := r.block.Out[t*len(picked)+spec.Targets.Out[k]], want[t*count+i]; !same(float64(got), float64(want)) {
				return fmt.Errorf("target %d gives %v at row %d, and %v if it is fed in another way", i, want, t, got)
			}
		}
		if !slices.EqualFunc(states[k], wantStates[i], same) {
			return fmt.Errorf("the state of target %d depends on how it is fed", i)
		}
	}
	return nil
}

// moveToNew goes on with a new canceller that has the state of the old one.
func (r *leakRig) moveToNew(factory leak.Factory, spec leak.Spec) error {
	states, err := r.states()
	if err != nil {
		return err
	}
	next, err := factory(spec)
	if err != nil {
		return err
	}
	shared := r.Shared()
	next.SetShared(shared)
	err = next.EachTarget(true, func(i int, t *leak.Target) {
		for at, v := range t.Fields() {
			*v = states[i][at]
		}
	})
	if !reflect.DeepEqual(next.Shared(), shared) {
		err = errors.Join(err, errors.New("the shared state is not exported as it was imported"))
	}
	err, r.Canceller = errors.Join(err, r.Close()), next
	return err
}

// checkLeakBound tries the bound on references and targets that are as hostile as can be drawn.
func checkLeakBound(factory leak.Factory, trials, rows int) error {
	const targets = 4
	spec := leakSpec(2, 8, targets)
	for seed := range uint64(trials) {
		in, channels := synth.HostileLeaks(rows, spec.References, targets, seed), spec.References+targets
		out, _, err := playAll(factory, spec, in, channels)
		if err != nil {
			return err
		}
		for i, c := range spec.Targets.In {
			if err := CheckBound(synth.Channel(in, channels, c), synth.Channel(out, targets, i)); err != nil {
				return fmt.Errorf("target %d of seed %d: %w", i, seed, err)
			}
		}
	}
	return nil
}
