//go:build cuda

package bank_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/gpu"
)

// The runs are short, to suit the simulated driver. Package gpu has the conformance suite.
func TestGPU(t *testing.T) {
	large := bank.Config{Channels: 200, Runtime: bank.Runtime{Threads: 1}}
	if _, err := gpu.Devices(); err != nil {
		require.Empty(t, os.Getenv("RFFBANK_REQUIRE_GPU"), err.Error())
		info := open(t, large, nil).Info()
		assert.Equal(t, bank.CPU, info.Backend)
		assert.Equal(t, err.Error(), info.Reason)
		t.Skip(err)
	}
	onGPU := bank.Runtime{Backend: bank.GPU}
	assert.Equal(t, bank.GPU, open(t, large, nil).Info().Backend)
	t.Run("feeding", func(t *testing.T) { checkFeeding(t, onGPU, 200) })
	t.Run("finite", func(t *testing.T) { checkFinite(t, onGPU, 100) })
	t.Run("ragged", func(t *testing.T) { checkRagged(t, onGPU, 200) })
	t.Run("to the CPU", func(t *testing.T) { checkMoving(t, onGPU, onCPU, 2600) })
	t.Run("cancelling", func(t *testing.T) { checkCancelling(t, onGPU) })
	t.Run("sharing", func(t *testing.T) { checkSharing(t, onGPU) })
	t.Run("forecasting", func(t *testing.T) { checkForecast(t, onGPU, 120) })
	t.Run("fleet", func(t *testing.T) { checkFleet(t, onGPU, 1, 40) })
	t.Run("a long path", func(t *testing.T) { checkPathFeeding(t, onGPU, 2400) })
	t.Run("closing", func(t *testing.T) { checkClosing(t, onGPU) })
}
