package cpu_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/conformance"
)

// conform runs the suite, or with -short its small form, which suits an emulator.
func conform(t *testing.T, factory backend.Factory) {
	t.Helper()
	size := conformance.Full
	if testing.Short() {
		size = conformance.Tiny
	}
	for _, c := range conformance.Cases(size) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, c.Run(factory))
		})
	}
}

func TestReferenceConforms(t *testing.T) {
	conform(t, func(spec backend.Spec) (backend.Backend, error) { return cpu.NewReference(spec, 2), nil })
}

func TestEachInstructionSetConforms(t *testing.T) {
	for _, set := range cpu.InstructionSets() {
		t.Run(set, func(t *testing.T) {
			conform(t, func(spec backend.Spec) (backend.Backend, error) { return cpu.New(spec, 1, set), nil })
		})
	}
}
