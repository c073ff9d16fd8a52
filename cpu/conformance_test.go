package cpu_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/conformance"
)

var full = flag.Bool("full", false, "give the reference and the portable code the full suite too")

// conform runs the suite. Slow code gets the small form unless -full is given, and with -short, as under an emulator, all does.
func conform(t *testing.T, isSlow bool, factory backend.Factory) {
	t.Helper()
	size := conformance.Full
	if testing.Short() || (isSlow && !*full) {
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
	conform(t, true, func(spec backend.Spec) (backend.Backend, error) { return cpu.New(spec, 2, cpu.Float64), nil })
}

func TestEachInstructionSetConforms(t *testing.T) {
	for _, set := range cpu.InstructionSets() {
		t.Run(set, func(t *testing.T) {
			conform(t, set == "portable", func(spec backend.Spec) (backend.Backend, error) { return cpu.New(spec, 1, set), nil })
		})
	}
}
