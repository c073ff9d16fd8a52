//go:build cuda && cgo && linux && amd64

package gpu

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/gpu/internal/sim"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

func TestAMachineThatCannotRunTheKernelsSaysWhy(t *testing.T) {
	for want, settings := range map[string]map[sim.Variable]int{
		"sees no GPU": {sim.Devices: 0},
		"supports CUDA 11.8, and this card needs 12.0":     {sim.Driver: 11080},
		"supports CUDA 12.8, and this card needs 12.9":     {sim.Driver: 12080, sim.Major: 12},
		"capability is 7.0, and the kernels need 7.5":      {sim.Major: 7},
		"opening a context: CUDA_ERROR_DEVICE_UNAVAILABLE": {sim.Busy: 0b11},
	} {
		t.Run(want, func(t *testing.T) {
			needSimulator(t)
			for name, value := range settings {
				sim.Set(t, name, value)
			}
			b, errNew := New(specOf(ownPast(12, 3), 2), nil, 1)
			assert.True(t, b == nil)
			devices, errDevices := Devices()
			_, errMeasure := Measure(0)
			for _, err := range []error{errNew, errDevices, errMeasure} {
				assert.ErrorContains(t, err, want)
			}
			assert.Len(t, devices, sim.Get(sim.Devices))
			for _, d := range devices {
				assert.Contains(t, d.Unusable, want)
			}
		})
	}
}

func TestTheOldestCardsAndDriversAreTaken(t *testing.T) {
	assert.NoError(t, supported(7, 5, 12000))
	assert.NoError(t, supported(9, 0, 12000))
	assert.NoError(t, supported(10, 0, 12090))
}

func TestABusyDeviceIsLeftOutUnlessItWasAskedFor(t *testing.T) {
	needSimulator(t)
	sim.Set(t, sim.Busy, 0b01)
	spec := specOf(ownPast(12, 3), 9)
	assert.Regexp(t, "^simulated GPU 1, kernel", open(t, spec, nil, defaultSizes).Describe())
	_, err := New(spec, []int{1, 0}, 1)
	assert.ErrorContains(t, err, "GPU 0 (simulated GPU 0) cannot be used")
}

func TestABadRequestIsRefused(t *testing.T) {
	needGPU(t)
	spec := specOf(ownPast(12, 3), 2)
	for want, devices := range map[string][]int{"there is no GPU 99": {99}, "there is no GPU -1": {-1}, "GPU 0 is listed twice": {0, 0}} {
		_, err := New(spec, devices, 1)
		assert.ErrorContains(t, err, want)
	}
	_, err := New(specOf(ownPast(12, 3), 0), nil, 1)
	assert.ErrorContains(t, err, "0 filters")
	spec.Shapes[0].Rule = backend.KRMC
	_, err = New(spec, nil, 1)
	assert.ErrorContains(t, err, "only on the CPU")
}

func TestAnOversizedBankIsRefusedBeforeAnyAllocation(t *testing.T) {
	needSimulator(t)
	// The first device's share fits, and the second's does not.
	sim.Set(t, sim.Memory, 1<<30)
	allocations := sim.Get(sim.Allocations)
	_, err := New(specOf(ownPast(1024, 8), 1000), nil, 1)
	assert.ErrorContains(t, err, "600 filters need 1.3 GiB of memory on GPU 1 (simulated GPU 1), and 1.0 GiB is free")
	assert.Equal(t, allocations, sim.Get(sim.Allocations))
}

func TestMemoryThatGoesAfterTheCheck(t *testing.T) {
	needSimulator(t)
	sim.Set(t, sim.Stolen, sim.Get(sim.Memory)-100_000)
	_, err := New(specOf(ownPast(64, 8), 100), nil, 1)
	assert.ErrorContains(t, err, "bytes of device memory: CUDA_ERROR_OUT_OF_MEMORY")
}

// assertRefuses wants every call but Close to fail.
func assertRefuses(t *testing.T, b *split, spec backend.Spec, want string) {
	t.Helper()
	_, errBuffer := b.NewBuffer(1)
	for _, err := range []error{b.Step(blockOf(spec, 1)), b.Export(everyFilter(spec), statesOf(spec)), b.Import(everyFilter(spec), statesOf(spec)), errBuffer} {
		assert.ErrorContains(t, err, want)
	}
}

func TestAKernelThatDiesInMidStream(t *testing.T) {
	needSimulator(t)
	spec := specOf(ownPast(12, 3), 100)
	block := blockOf(spec, 2)
	healthy := open(t, spec, nil, smallest)
	want, before := run(t, healthy, spec, block.In, 2), sim.Get(sim.Launches)
	require.NoError(t, healthy.Step(block))
	launches := sim.Get(sim.Launches) - before
	require.Greater(t, launches, len(healthy.shards))
	require.NoError(t, healthy.Close())

	for k := range launches {
		b, err := newSplit(spec, nil, 1, smallest)
		require.NoError(t, err)
		assert.True(t, want.equal(run(t, b, spec, block.In, 2)), "a bank that follows a failed one")
		pinned := pinnedBlock(t, b, spec, 2)
		sim.Set(t, sim.FailLaunch, sim.Get(sim.Launches)+k+1)
		assert.ErrorContains(t, b.Step(pinned), "CUDA_ERROR_LAUNCH_FAILED")
		assert.Zero(t, sim.Get(sim.Pending), "a device may still write to the caller's memory")
		assertRefuses(t, b, spec, "stopped at an earlier error")
		assert.ErrorContains(t, b.Close(), "CUDA_ERROR_LAUNCH_FAILED")
	}
}

// life makes every kind of call on a backend that has two devices.
func life(t *testing.T, spec backend.Spec) (r result, err error) {
	t.Helper()
	b, err := newSplit(spec, []int{0, 1}, 1, sizes{slabWords: 1, tileSteps: 1, launchWork: 1, batchWords: 1000, copyWords: 1000})
	if err != nil {
		return r, err
	}
	defer func() {
		assert.Zero(t, sim.Get(sim.Pending), "a device may still write to the caller's memory")
		err = errors.Join(err, b.Close())
	}()
	block := blockOf(spec, 2)
	if block.Out, err = b.NewBuffer(len(block.Out)); err != nil {
		return r, err
	}
	r = result{block.Out, block.Scores, statesOf(spec)}
	all, two, ahead := everyFilter(spec), []int{9, 3}, blockOf(spec, 1)
	ahead.Mode = backend.Ahead
	block.Lengths = slices.Repeat([]int{2}, len(all))
	block.Changes = []backend.Change{{Filter: 1, Units: backend.Calibration{Scale: 2}}}
	return r, errors.Join(b.Import(all, r.states), b.Import(two, spec.NewStates(two, false)), b.Step(block), b.Step(ahead), b.Export(all, r.states))
}

func TestAFailureOfAnyDriverCallIsReportedAndLeaksNothing(t *testing.T) {
	needSimulator(t)
	spec := withSecondShape(specOf(ownPast(12, 3), 22))
	held := sim.Get(sim.Held)
	want, err := life(t, spec)
	require.NoError(t, err)
	for k := 1; ; k++ {
		unload(t, spec)
		failing := sim.Get(sim.Calls) + k
		sim.Set(t, sim.FailCall, failing)
		got, err := life(t, spec)
		require.Equal(t, held, sim.Get(sim.Held), "call %d: %v", k, err)
		if sim.Get(sim.Calls) < failing {
			require.NoError(t, err)
			assert.True(t, want.equal(got))
			assert.Greater(t, k, 100)
			return
		}
		require.ErrorContains(t, err, "CUDA_ERROR_UNKNOWN", "call %d", k)
	}
}

// unload kills each device's context, so that the next backend has to make every call that a first one does.
func unload(t *testing.T, spec backend.Spec) {
	t.Helper()
	for device := range 2 {
		b, err := New(spec, []int{device}, 1)
		require.NoError(t, err)
		sim.Set(t, sim.FailLaunch, sim.Get(sim.Launches)+1)
		require.Error(t, b.Step(blockOf(spec, 1)))
		require.Error(t, b.Close())
	}
}

func TestUseAfterClose(t *testing.T) {
	needGPU(t)
	spec := specOf(ownPast(12, 3), 3)
	b := open(t, spec, nil, defaultSizes)
	require.NoError(t, b.Close())
	assertRefuses(t, b, spec, "is closed")
}

func TestCallsFromManyGoroutines(t *testing.T) {
	needGPU(t)
	const goroutines, steps = 8, 5
	spec := specOf(ownPast(12, 3), 9)
	// Every block is the same, so their order does not matter.
	repeat := func(b *split, times int) {
		for range times {
			assert.NoError(t, b.Step(blockOf(spec, 2)))
			assert.NoError(t, b.Export(everyFilter(spec), statesOf(spec)))
		}
	}
	alone, shared, closing := open(t, spec, nil, smallest), open(t, spec, nil, smallest), open(t, spec, nil, smallest)
	var group sync.WaitGroup
	group.Go(func() { repeat(alone, goroutines*steps) })
	for range goroutines {
		group.Go(func() { repeat(shared, steps) })
		group.Go(func() {
			if err := closing.Step(blockOf(spec, 2)); err != nil {
				assert.ErrorIs(t, err, errClosed)
			}
			assert.NoError(t, closing.Close())
		})
	}
	group.Wait()
	assert.True(t, run(t, alone, spec, nil, 1).equal(run(t, shared, spec, nil, 1)))
}

func TestOnlyTheDevicesInUseAreOpened(t *testing.T) {
	needSimulator(t)
	sim.Set(t, sim.Opened, 0)
	devices, err := Devices(1)
	require.NoError(t, err)
	require.Len(t, devices, 1)
	open(t, specOf(ownPast(12, 3), 9), []int{1}, defaultSizes)
	assert.Equal(t, 0b10, sim.Get(sim.Opened))
}
