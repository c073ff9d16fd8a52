package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// arbiterCases have one filter for each output, which a backend may then write in place, and several.
func arbiterCases(size Size) []Case {
	single := []int{arbiter.Repairing, arbiter.FallingBack, arbiter.Pass, arbiter.Repairing, arbiter.FallingBack, arbiter.Repairing}
	mixed := []int{arbiter.Subtracting, arbiter.Pass, arbiter.Selecting, arbiter.Repairing, arbiter.Subtracting, arbiter.FallingBack, arbiter.Selecting}
	return []Case{
		{"arbiters/in place", func(f backend.Factory) error { return checkArbiters(f, slices.Repeat(single, size.pick(1, 25)), size) }},
		{"arbiters/candidates", func(f backend.Factory) error { return checkArbiters(f, slices.Repeat(mixed, size.pick(1, 20)), size) }},
		{"arbiters/extremes", func(f backend.Factory) error { return checkExtremeArbiters(f, mixed) }},
	}
}

// arbitrated gives each output two channels: an input, and its target.
func arbitrated(kinds []int) backend.Spec {
	own, input, curved := wired(backend.Cauchy, 4, 0, 3), wired(backend.Cauchy, 3, 1, 2), wired(backend.Cauchy, 6, 1, 2)
	spec := backend.Spec{
		Channels: 2 * len(kinds), Maps: []backend.FeatureMap{{}, backend.NewFeatureMap(curved, 1, 1)},
		Shapes: []backend.Shape{own, centred(input, backend.Prediction), centred(input, backend.Explained), centred(curved, backend.Explained)},
	}
	for i, kind := range kinds {
		shape, count := 0, 1
		if kind == arbiter.Selecting || kind == arbiter.Subtracting {
			shape, count = 1+isOne(kind, arbiter.Subtracting), 2+i%2
			// A backend may keep only the first candidates at hand, and no default job has this many.
			const many = 15
			if i == 4 || i == 6 {
				count = many
			}
		}
		spec.Outputs = append(spec.Outputs, backend.Output{Kind: kind, First: len(spec.Filters), Count: count})
		for k := range count {
			f := newSpec(spec.Shapes[shape], 1).Filters[0]
			f.Shape, f.Target, f.Forget, f.Handicap = shape, 2*i+1, 1-0.03*float64(k%3), 3+4*float64(k%7)
			if shape > 0 {
				f.Inputs, f.Threshold = []int{2 * i}, math.Inf(1)
			}
			if kind == arbiter.Subtracting && k == 1 {
				f.Shape, f.Map, f.Handicap = 3, 1, 60
			}
			spec.Filters = append(spec.Filters, f)
		}
	}
	return spec
}

// eventful returns rows with what the arbiters tell apart: impulses, gaps, steps, sharp waves and quantised readings.
func eventful(outputs, rows int) []float32 {
	in := signals(newSpec(wired(backend.Cauchy, 3, 1, 2), outputs), rows, 11)
	for at := 1; at < len(in); at += 2 {
		row, output := at/(2*outputs), at/2%outputs
		switch output % 7 {
		case 0:
			in[at] = in[at-1] + in[at]/8
			// The input also drifts on its own.
			in[at-1] += float32(row) / 100
		case 1:
			in[at] = in[at]/16 + float32(row/23%2)*5
		case 3:
			in[at] = in[at]/64 + []float32{0, 1, 3, 2, -1, 1}[max(row%60-54, 0)]
		case 5:
			in[at] = 20 + float32(row/(rows/2))*float32(row/17%2) + float32(isOne(row%19, 18))
		}
	}
	damage(in[len(in)/3:], 11)
	// The first output's bursts change sides, or jump about, or last too long.
	for k, burst := range [][]float32{{90, -80, 70, 75}, {90, 80, 85, 40, 42}, {90, -90, 90, -90, 90, -90, 90}} {
		for row, size := range burst {
			in[(30+20*k+row)*2*outputs+1] += size
		}
	}
	in[1], in[7] = missing, missing
	return in
}

// inUnits gives the channels of each output one of several scales, and some a level far from 0.
func inUnits(t *trial) {
	units := []backend.Calibration{{Scale: 1}, {Scale: 0x1p-100}, {Scale: 0x1p100}, {Scale: 1, Centre: 4096}, {Scale: 1}}
	ofColumn := func(column int) backend.Calibration { return units[column%t.spec.Channels/2%len(units)] }
	for at, v := range t.in {
		t.in[at] = v*float32(ofColumn(at).Scale) + float32(ofColumn(at).Centre)
	}
	t.start = t.spec.NewStates(everyFilter(t.spec), true)
	for i, f := range t.spec.Filters {
		for k := range t.start[i].Sources {
			t.start[i].Sources[k].Calibration = ofColumn(f.Target)
		}
	}
}

// checkArbiters wants the outputs that package arbiter makes from what the backend's own filters give, in each mode.
func checkArbiters(factory backend.Factory, kinds []int, size Size) error {
	spec, rows := arbitrated(kinds), size.pick(260, 900)
	t := trial{spec: spec, in: eventful(len(kinds), rows), blocks: []int{rows / 3, 1, rows}}
	inUnits(&t)
	for i, o := range spec.Outputs {
		t.lengths = append(t.lengths, slices.Repeat([]int{rows - isOne(i%5, 2)*rows/4}, o.Count)...)
	}
	t.changes = []backend.Change{{Filter: 0, Row: rows / 2, Units: backend.Calibration{Scale: 2}}}
	later := t.in[rows/3*spec.Channels:][:24*spec.Channels]
	for _, mode := range []backend.Mode{backend.Learning, backend.Learning, backend.Frozen, backend.Ahead} {
		t.mode = mode
		got, err := compareArbiters(factory, t)
		if err != nil {
			return fmt.Errorf("%d rows in mode %d: %w", t.rows(), mode, err)
		}
		t = trial{spec: spec, start: got.states, in: later}
		t.start[0].Arbiter.Standing.Barred = 1
		t.start[0].Arbiter.Choice.Age = arbiter.LastAge - arbiter.ReviewRows
	}
	return nil
}

// checkExtremeArbiters wants finite outputs and sound states from samples at both ends of float32.
func checkExtremeArbiters(factory backend.Factory, kinds []int) error {
	const rows, stretch = 120, 20
	t, rng := trial{spec: arbitrated(kinds)}, rand.New(rand.NewPCG(6, 6))
	samples := []float32{math.MaxFloat32, -math.MaxFloat32, 1e38, 0, 2e-38, -1e-44}
	for at := range rows * t.spec.Channels {
		// By turns they are all huge, and of any size.
		t.in = append(t.in, samples[rng.IntN(3+at/t.spec.Channels/stretch%2*3)])
	}
	t.start = t.spec.NewStates(everyFilter(t.spec), true)
	for i := range t.start {
		for k := range t.start[i].Sources {
			t.start[i].Sources[k].Scale = round(backend.MaxScale)
		}
	}
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(slices.Concat(got.out, got.scores), func(v float32) bool { return v-v != 0 }); at >= 0 {
		return fmt.Errorf("output %d is not finite in row %d", at%len(kinds), at/len(kinds)%rows)
	}
	if i := slices.IndexFunc(got.states, func(st backend.State) bool { return !st.Arbiter.IsSound() }); i >= 0 {
		return fmt.Errorf("filter %d has the state %+v", i, got.states[i].Arbiter)
	}
	return nil
}
