//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/gpu/internal/sim"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// manyWaves returns enough small filters for several tiles on each device, and a last block that is part empty.
func manyWaves(t *testing.T) int {
	t.Helper()
	waves := 0
	for _, d := range needGPU(t) {
		waves += 3 * open(t, specOf(ownPast(12, 3), 1), []int{d.Index}, smallest).shards[0].sections[0].waveFilters
	}
	return waves - 3
}

// wirings differ in which input columns a tile has to wait for.
func wirings(filters int) map[string]backend.Spec {
	fromInputs := func(inputs func(i int) []int) backend.Spec {
		spec := specOf(backend.Shape{Cosines: 7, Linear: true, Taps: backend.FromInputs(2, 2), Horizon: 1, Limit: 1e4}, filters)
		spec.Channels += 5
		for i := range spec.Filters {
			spec.Filters[i].Target, spec.Filters[i].Inputs = i+3, inputs(i)
		}
		return spec
	}
	rng, backwards := rand.New(rand.NewPCG(2, 2)), specOf(ownPast(12, 3), filters)
	slices.Reverse(backwards.Filters)
	// Some outputs have candidates in two tiles.
	arbitrated := withSecondShape(specOf(ownPast(12, 3), filters))
	for first := 0; first < filters; {
		o := backend.Output{Kind: arbiter.FallingBack + len(arbitrated.Outputs)%3, First: first, Count: 1}
		if o.Kind == arbiter.Selecting {
			o.Count = min(5, filters-first)
		}
		arbitrated.Outputs, first = append(arbitrated.Outputs, o), first+o.Count
	}
	return map[string]backend.Spec{
		"arbiters":         arbitrated,
		"own past":         specOf(ownPast(12, 3), filters),
		"two shapes":       withSecondShape(specOf(ownPast(12, 3), filters)),
		"backwards":        backwards,
		"references first": fromInputs(func(int) []int { return []int{1, 2} }),
		"references last":  fromInputs(func(int) []int { return []int{filters + 4, filters + 3} }),
		"nearby":           fromInputs(func(i int) []int { return []int{min(i+rng.IntN(40), filters), i} }),
	}
}

func TestTilesPassesDevicesAndPinningChangeNoBit(t *testing.T) {
	const rows = 7
	filters, first := manyWaves(t), []int{needGPU(t)[0].Index}
	oneTile, shortPasses := defaultSizes, smallest
	oneTile.tileSteps, shortPasses.slabWords = math.MaxInt32, 3*filters
	for name, spec := range wirings(filters) {
		t.Run(name, func(t *testing.T) {
			in := noise(rows * spec.Channels)
			plain := open(t, spec, first, oneTile)
			want := run(t, plain, spec, in, rows)
			require.Equal(t, 1, plain.shards[0].running)

			b := open(t, spec, first, shortPasses)
			assert.True(t, want.equal(run(t, b, spec, in, rows)), "in short passes")
			assert.Less(t, b.passRows, rows)

			b = open(t, spec, nil, smallest)
			assert.True(t, want.equal(run(t, b, spec, in, 4)), "on every device")
			assert.Len(t, b.shards, len(needGPU(t)))
			assert.Greater(t, b.shards[0].running, 1)

			b = open(t, spec, nil, smallest)
			block := pinnedBlock(t, b, spec, rows)
			copy(block.In, in)
			require.NoError(t, b.Step(block))
			require.NoError(t, b.Close())
			assert.True(t, slices.Equal(want.out, block.Out) && slices.Equal(want.scores, block.Scores), "pinned")
		})
	}
}

func TestEndsAndChangesAcrossTilesAndPassesChangeNoBit(t *testing.T) {
	const rows = 9
	spec, rng := withSecondShape(specOf(ownPast(12, 3), manyWaves(t))), rand.New(rand.NewPCG(3, 3))
	block := blockOf(spec, rows)
	for i := range spec.Filters {
		block.Lengths = append(block.Lengths, min(rng.IntN(2*rows), rows))
		for row := rng.IntN(rows); row <= block.Lengths[i]; row += 1 + rng.IntN(rows) {
			block.Changes = append(block.Changes, backend.Change{Filter: i, Row: row, Units: backend.Calibration{Scale: float64(1 + row)}})
		}
	}
	outcome := func(devices []int, sizes sizes) result {
		b := open(t, spec, devices, sizes)
		require.NoError(t, b.Step(block))
		r := run(t, b, spec, nil, 1)
		for _, v := range block.Out {
			// A NaN would equal nothing.
			r.out = append(r.out, float32(math.Float32bits(v)%math.MaxUint16))
		}
		return r
	}
	shortPasses := smallest
	shortPasses.slabWords = 2 * len(spec.Filters)
	assert.True(t, outcome([]int{needGPU(t)[0].Index}, defaultSizes).equal(outcome(nil, shortPasses)))
}

// pinnedBlock cuts its arrays from one buffer, at places that are not aligned.
func pinnedBlock(t *testing.T, b *split, spec backend.Spec, rows int) backend.Block {
	t.Helper()
	in, out := rows*spec.Channels, rows*len(spec.Filters)
	buffer, err := b.NewBuffer(1 + in + 2*out)
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(buffer, func(v float32) bool { return v != 0 }))
	return backend.Block{Rows: rows, In: buffer[1:][:in], Out: buffer[1+in:][:out], Scores: buffer[1+in+out:]}
}

func TestABlockLongerThanALaunchWithoutScores(t *testing.T) {
	needGPU(t)
	spec := specOf(ownPast(12, 3), 5)
	block := blockOf(spec, 2*launch.MaxRows+1)
	want := run(t, open(t, spec, nil, defaultSizes), spec, block.In, 50)
	block.Scores = nil
	b := open(t, spec, nil, defaultSizes)
	require.NoError(t, b.Step(backend.Block{}))
	require.NoError(t, b.Step(block))
	assert.Equal(t, want.out, block.Out)
}

func TestPinnedBlocksNeedNoStaging(t *testing.T) {
	needSimulator(t)
	spec := withSecondShape(specOf(ownPast(12, 3), manyWaves(t)))
	b := open(t, spec, nil, smallest)
	block, allocations := pinnedBlock(t, b, spec, 2), sim.Get(sim.Allocations)
	require.NoError(t, b.Step(block))
	assert.Equal(t, allocations, sim.Get(sim.Allocations))
	require.NoError(t, b.Step(blockOf(spec, 2)))
	assert.Equal(t, allocations+3*len(b.shards), sim.Get(sim.Allocations))
}

func TestAWarmStepAllocatesNothing(t *testing.T) {
	spec := withSecondShape(specOf(ownPast(12, 3), manyWaves(t)))
	b, long, short := open(t, spec, nil, smallest), blockOf(spec, 3), blockOf(spec, 1)
	short.Lengths = slices.Repeat([]int{1}, len(spec.Filters))
	short.Lengths[2], short.Changes = 0, []backend.Change{{Filter: 5, Units: backend.Calibration{Scale: 2}}}
	var err error
	step := func() {
		if err = b.Step(long); err == nil {
			err = b.Step(short)
		}
	}
	assert.Zero(t, testing.AllocsPerRun(5, step))
	require.NoError(t, err)
	if sim.Loaded() {
		allocations, held := sim.Get(sim.Allocations), sim.Get(sim.Held)
		step()
		assert.Equal(t, []int{allocations, held}, []int{sim.Get(sim.Allocations), sim.Get(sim.Held)})
	}
}

func TestABlockOfOneIsOneLaunchAndPlainCopies(t *testing.T) {
	needSimulator(t)
	spec := specOf(ownPast(12, 3), manyWaves(t))
	b, launches, pitched := open(t, spec, []int{0}, defaultSizes), sim.Get(sim.Launches), sim.Get(sim.PitchedCopies)
	require.NoError(t, b.Step(blockOf(spec, 1)))
	assert.Equal(t, launches+1, sim.Get(sim.Launches))
	assert.Equal(t, pitched, sim.Get(sim.PitchedCopies))
}

func TestNoLaunchExceedsItsWork(t *testing.T) {
	needSimulator(t)
	const rows = 12
	spec := specOf(ownPast(12, 3), 64)
	one := open(t, spec, []int{0}, defaultSizes).shards[0].sections[0]
	waves := len(spec.Filters) / one.waveFilters
	for _, waveRows := range []int{1, 3, 2 * rows} {
		limited := defaultSizes
		limited.launchWork = waveRows * one.waveWork
		b, launches := open(t, spec, []int{0}, limited), sim.Get(sim.Launches)
		require.NoError(t, b.Step(blockOf(spec, rows)))
		assert.Equal(t, waves*rows/waveRows, sim.Get(sim.Launches)-launches)
	}
}

func TestAFilterPastElement2To31(t *testing.T) {
	shape := backend.Shape{Cosines: backend.MaxMatrixFeatures, Taps: backend.OwnPast(1, 1), Horizon: 1, Limit: 1e4}
	spec := specOf(shape, math.MaxInt32/shape.Triangle()+2)
	device := needGPU(t)[0]
	if device.FreeMemory < 9<<30 || testing.Short() {
		t.Skip("this needs 9 GiB, and some time")
	}
	// The others see a gap, and leave their matrices alone.
	last, block := len(spec.Filters)-1, blockOf(spec, 1)
	for i := range last {
		block.In[i] = float32(math.NaN())
	}
	b, got := open(t, spec, []int{device.Index}, defaultSizes), spec.NewStates([]int{last}, true)
	require.NoError(t, b.Step(block))
	require.NoError(t, b.Export([]int{last}, got))

	spec.Filters = spec.Filters[last:]
	want := run(t, open(t, spec, nil, defaultSizes), spec, block.In, 1)
	require.NotZero(t, want.states[0].Matrix[0])
	assert.True(t, want.equal(result{block.Out[last:], block.Scores[last:], got}))

	want.states[0].Matrix[1]++
	require.NoError(t, b.Import([]int{last}, want.states))
	require.NoError(t, b.Export([]int{last}, got))
	assert.InDelta(t, want.states[0].Matrix[1], got[0].Matrix[1], 1e-6)
}

func TestCandidatesShortenAPassOnlyIfMemoryIsScarce(t *testing.T) {
	const outputs, candidates = 1 << 16, 8
	spec := specOf(ownPast(12, 3), outputs*candidates)
	for i := range spec.Filters {
		spec.Filters[i].Target = i / candidates
	}
	for i := range outputs {
		spec.Outputs = append(spec.Outputs, backend.Output{Kind: arbiter.Selecting, First: i * candidates, Count: candidates})
	}
	for free, want := range map[int64]int{8 << 30: launch.MaxRows, 3 << 30: launch.MaxRows / 2} {
		s, err := newShard(card{Device: Device{FreeMemory: free}}, &spec, 0, len(spec.Filters), defaultSizes)
		require.NoError(t, err)
		assert.Equal(t, want, s.passRows)
	}
}

func TestAMillionFiltersTakeUnder20GiB(t *testing.T) {
	spec := specOf(ownPast(64, 8), 1<<20)
	s, err := newShard(card{}, &spec, 0, len(spec.Filters), defaultSizes)
	require.NoError(t, err)
	bytes := s.bytes()
	t.Logf("%.2f GiB", float64(bytes)/(1<<30))
	assert.Less(t, bytes+reservedBytes, int64(20<<30))
}

func TestTheMemoryThatIsCheckedIsAllThatIsTaken(t *testing.T) {
	needSimulator(t)
	spec := specOf(ownPast(20, 8), 9)
	before := needGPU(t)[0].FreeMemory
	b := open(t, spec, []int{0}, defaultSizes)
	run(t, b, spec, noise(300*spec.Channels), 300)
	assert.Equal(t, b.shards[0].bytes(), before-needGPU(t)[0].FreeMemory)
}

func TestTheCardAllowsWhatTheBackendAsksOfIt(t *testing.T) {
	shared := 0
	for _, rule := range []backend.Rule{backend.Cauchy, backend.LMS} {
		for features := 1; features <= backend.MaxMatrixFeatures; features++ {
			shape := backend.Shape{Rule: rule, Cosines: features, Taps: backend.OwnPast(backend.MaxTaps, 1), Horizon: 1}
			v, _ := launch.Choose(shape)
			shared = max(shared, v.SharedBytes(shape))
		}
	}
	for _, d := range needGPU(t) {
		device, err := cu.GetDevice(d.Index)
		require.NoError(t, err)
		limits, err := device.Attributes(cu.MaxPitch, cu.MaxGridDimX, cu.MaxSharedMemoryPerBlock)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, limits[0], driver.MaxPitch*driver.WordBytes, "bytes between rows")
		assert.GreaterOrEqual(t, limits[1], driver.MaxPitch, "blocks, at one for each filter")
		assert.GreaterOrEqual(t, limits[2], shared, "shared memory")
	}
}

func TestTheKernelsAreLoadedOnce(t *testing.T) {
	needSimulator(t)
	require.NoError(t, open(t, specOf(ownPast(12, 3), 5), nil, defaultSizes).Close())
	loads := sim.Get(sim.ModuleLoads)
	open(t, specOf(ownPast(64, 8), 5), nil, defaultSizes)
	assert.Equal(t, loads, sim.Get(sim.ModuleLoads))
}

func TestSharesFollowMultiprocessors(t *testing.T) {
	needSimulator(t)
	for filters, want := range map[int][]int{1: {1}, 2: {1, 1}, 50: {20, 30}} {
		var got []int
		for _, s := range open(t, specOf(ownPast(12, 3), filters), nil, defaultSizes).shards {
			got = append(got, len(s.places))
		}
		assert.Equal(t, want, got)
	}
}

func TestABackendNamesItsKernelAndTimesIt(t *testing.T) {
	device := needGPU(t)[0]
	spec := specOf(ownPast(64, 8), 2)
	b := open(t, spec, []int{device.Index}, defaultSizes)
	assert.Equal(t, fmt.Sprintf("%s, kernel stepTriangle64x16ShortLine", device.Name), b.Describe())
	assert.Zero(t, b.KernelTime())
	require.NoError(t, b.Step(blockOf(spec, 20)))
	assert.Positive(t, b.KernelTime())
}

func TestMeasureGivesEachCeiling(t *testing.T) {
	device := needGPU(t)[0]
	if testing.Short() {
		t.Skip("this takes some time")
	}
	c, err := Measure(device.Index)
	require.NoError(t, err)
	for _, rate := range []float64{c.MultiplyAdds, c.MemoryBytes, c.LinkBytes} {
		assert.True(t, rate > 0 && !math.IsInf(rate, 1), "%+v", c)
	}
}
