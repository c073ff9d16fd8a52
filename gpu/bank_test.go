//go:build cuda && cgo && linux && amd64

package gpu_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/gpu/internal/sim"
)

// The driver is loaded once in a process, so each way for that to fail needs a process of its own.
func TestAProgramStartsWithNoGPUAndFallsBack(t *testing.T) {
	const reasonVariable = "RFFBANK_TEST_REASON"
	if reason := os.Getenv(reasonVariable); reason != "" {
		b, err := bank.New(bank.Config{Channels: 200, Runtime: bank.Runtime{Threads: 1}})
		require.NoError(t, err)
		defer b.Close()
		assert.Equal(t, bank.CPU, b.Info().Backend)
		assert.Contains(t, b.Info().Reason, reason)
		_, err = bank.New(bank.Config{Channels: 2, Runtime: bank.Runtime{Backend: bank.GPU}})
		assert.ErrorContains(t, err, reason)
		return
	}

	// An empty file hides any real driver.
	broken := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(broken, "libcuda.so.1"), nil, 0o600))
	cases := map[string][]string{"no NVIDIA driver": {"LD_LIBRARY_PATH=" + broken}}
	if _, err := gpu.Devices(); err == nil {
		cases["sees no GPU"] = []string{"CUDA_VISIBLE_DEVICES=", "RFFBANK_SIM_DEVICES=0"}
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for reason, environment := range cases {
		child := exec.Command(self, "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = slices.Concat(os.Environ(), environment, []string{reasonVariable + "=" + reason})
		output, err := child.CombinedOutput()
		assert.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "--- PASS")
	}
}

// afterLaunch is a context that ends once the simulated driver has had a given number of launches.
type afterLaunch struct {
	context.Context
	launches int
}

func (c afterLaunch) Err() error {
	if sim.Get(sim.Launches) >= c.launches {
		return context.Canceled
	}
	return nil
}

func TestCancellingInMidBlockLosesNothing(t *testing.T) {
	if !sim.Loaded() {
		t.Skip("this needs the simulated driver")
	}
	const channels, rows = 3, 1200
	held := sim.Get(sim.Held)
	in, want, got := make([]float32, rows*channels), make([]float32, rows*channels), make([]float32, rows*channels)
	for i := range in {
		in[i] = float32(i*i%17) / 8
	}
	config := bank.Config{Channels: channels, Settings: bank.Settings{Features: 16}, Runtime: bank.Runtime{Backend: bank.GPU}}
	whole, err := bank.New(config)
	require.NoError(t, err)
	require.NoError(t, whole.Step(t.Context(), in, want))

	cancelled, err := bank.New(config)
	require.NoError(t, err)
	require.ErrorIs(t, cancelled.Step(afterLaunch{t.Context(), sim.Get(sim.Launches) + 1}, in, got), context.Canceled)
	assert.Zero(t, sim.Get(sim.Pending))
	done := int(cancelled.Samples())
	require.True(t, 0 < done && done < rows, "%d rows were done", done)
	require.NoError(t, cancelled.Step(t.Context(), in[done*channels:], got[done*channels:]))
	assert.Equal(t, want, got)

	require.NoError(t, whole.Close())
	require.NoError(t, cancelled.Close())
	assert.Equal(t, held, sim.Get(sim.Held))
}

func TestDriverCallsDoNotGrowWithTheChannelsThatEndOrAreRecalibrated(t *testing.T) {
	if !sim.Loaded() {
		t.Skip("this needs the simulated driver")
	}
	const channels, rows = 60, 100
	calls := func(troubled int) int {
		b, err := bank.New(bank.Config{
			Channels: channels, Settings: bank.Settings{Features: 6, Lags: 2}, Runtime: bank.Runtime{Backend: bank.GPU, Devices: []int{0}},
		})
		require.NoError(t, err)
		defer b.Close()
		block := bank.Block{In: make([]float32, rows*channels), Out: make([]float32, rows*channels), Lengths: make([]int, channels)}
		require.NoError(t, b.Calibrate(block.In))
		// Each channel's count of samples gets a phase of its own, and so each wakes at another row.
		for c := range channels {
			block.Lengths[c] = c % 20
		}
		require.NoError(t, b.StepBlock(t.Context(), block))
		block.Lengths = slices.Repeat([]int{rows}, channels)
		for c := range troubled {
			block.Lengths[c] = rows - 1 - c
			for row := range rows {
				block.In[row*channels+c] = float32(1 + row%3)
			}
		}
		before := sim.Get(sim.Calls)
		require.NoError(t, b.StepBlock(t.Context(), block))
		after := sim.Get(sim.Calls)
		health, err := b.Health()
		require.NoError(t, err)
		assert.Equal(t, 1, health[troubled-1].Recalibrations)
		return after - before
	}
	assert.Equal(t, calls(1), calls(channels))
}
