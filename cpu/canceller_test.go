package cpu_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

func TestEachCancellerConforms(t *testing.T) {
	for _, set := range append(cpu.InstructionSets(), cpu.Float64) {
		size := conformance.Full
		if testing.Short() || (set == cpu.Float64 || set == "portable") && !*full {
			size = conformance.Tiny
		}
		for _, c := range conformance.LeakCases(size) {
			t.Run(set+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				require.NoError(t, c.Run(func(spec leak.Spec) (leak.Canceller, error) { return cpu.NewCanceller(spec, set), nil }))
			})
		}
	}
}
