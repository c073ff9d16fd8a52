//go:build cuda && cgo && linux && amd64

package gpu_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/gpu/internal/sim"
)

func needSimulator(t *testing.T) {
	if !sim.Loaded() {
		t.Skip("this needs the simulated driver")
	}
}

func newBank(t *testing.T, channels int, r bank.Runtime) *bank.Bank {
	b, err := bank.New(bank.Config{Channels: channels, Runtime: r})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func TestAutoChoosesBySizeAndOpensOnlyWhatItUses(t *testing.T) {
	needSimulator(t)
	sim.Set(t, sim.Opened, 0)
	calls := sim.Get(sim.Calls)
	small := newBank(t, 2, bank.Runtime{Threads: 1}).Info()
	assert.Equal(t, bank.CPU, small.Backend)
	assert.Contains(t, small.Reason, "faster on the CPU")
	assert.Equal(t, bank.CPU, newBank(t, 4096, bank.Runtime{Threads: 64}).Info().Backend)
	assert.Equal(t, calls, sim.Get(sim.Calls))

	assert.Equal(t, bank.GPU, newBank(t, 4096, bank.Runtime{Threads: 16}).Info().Backend)
	assert.Equal(t, 0b01, sim.Get(sim.Opened))
}

func TestAResumedBankStaysOnItsKindOfBackend(t *testing.T) {
	needSimulator(t)
	for was, channels := range map[bank.Backend]int{bank.GPU: 2, bank.CPU: 200} {
		var saved bytes.Buffer
		first := newBank(t, channels, bank.Runtime{Backend: was})
		require.NoError(t, first.Step(t.Context(), make([]float32, channels), make([]float32, channels)))
		require.NoError(t, first.Save(&saved))
		b, err := bank.Load(&saved, bank.LoadOptions{Runtime: bank.Runtime{Threads: 1}})
		require.NoError(t, err)
		assert.Equal(t, was, b.Info().Backend)
		require.NoError(t, b.Close())
	}
}

func TestAKernelThatGivesWrongResultsIsNotUsed(t *testing.T) {
	needSimulator(t)
	sim.Set(t, sim.WrongReciprocals, 1)
	gpu.ForgetVerdicts()
	t.Cleanup(gpu.ForgetVerdicts)

	info := newBank(t, 200, bank.Runtime{Threads: 1}).Info()
	assert.Equal(t, bank.CPU, info.Backend)
	assert.True(t, info.Suspect)
	assert.Contains(t, info.Reason, "differ from the CPU's")
	for _, c := range []bank.Config{
		{}, {Job: bank.Clean}, {Filters: []bank.Filter{{Inputs: []int{1}}}}, {Job: bank.Cancel, Filters: []bank.Filter{{Inputs: []int{1}}}},
	} {
		c.Channels, c.Backend = 2, bank.GPU
		_, err := bank.New(c)
		assert.ErrorIs(t, err, gpu.ErrMismatch, c.Job)
	}
}

func TestAKernelIsCheckedOnlyOnce(t *testing.T) {
	needSimulator(t)
	gpu.ForgetVerdicts()
	launches := func() int {
		before := sim.Get(sim.Launches)
		newBank(t, 1, bank.Runtime{Backend: bank.GPU})
		return sim.Get(sim.Launches) - before
	}
	first, second := launches(), launches()
	assert.Greater(t, first, second)
	assert.Equal(t, second, launches())
}

func TestTheCheckPassesWhateverTheSettings(t *testing.T) {
	needSimulator(t)
	for _, s := range []bank.Settings{
		{Ridge: bank.Off, Forget: 0.5, Gamma: 1e-6, Bandwidth: 1e-6}, {Algorithm: bank.RFFKLMS, Rate: 100}, {Algorithm: bank.Control, Gamma: 1e-6},
		{Algorithm: bank.Kalman}, {Algorithm: bank.RFFCG, Features: 200}, {Season: bank.Periods{24}}, {Lags: 1, Features: 3},
	} {
		for _, inputs := range [][]int{nil, {1, 2}} {
			gpu.ForgetVerdicts()
			b, err := bank.New(bank.Config{Channels: 3, Filters: []bank.Filter{{Inputs: inputs}}, Settings: s, Runtime: bank.Runtime{Backend: bank.GPU}})
			require.NoError(t, err, "%+v", s)
			require.NoError(t, b.Close())
		}
	}
}

func TestTheRaceDetectorNoticesAMissingBarrier(t *testing.T) {
	needSimulator(t)
	if sim.Get(sim.FindsRaces) == 0 {
		require.Empty(t, os.Getenv("RFFBANK_REQUIRE_RACES"))
		t.Skip("this needs the build that watches shared memory")
	}
	// A kernel that fails leaves its context broken for good, so this runs in a process of its own.
	const childVariable = "RFFBANK_TEST_RACE"
	if os.Getenv(childVariable) != "" {
		sim.Set(t, sim.NoWarpBarriers, 1)
		_, err := bank.New(bank.Config{Channels: 1, Runtime: bank.Runtime{Backend: bank.GPU}})
		require.Error(t, err)
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "a race in shared memory")
}
