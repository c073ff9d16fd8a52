package launch

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/kernels"
)

func TestTheFatbinsStaySmall(t *testing.T) {
	assert.Less(t, len(kernels.Fatbin)+len(kernels.PTX), 3<<20)
}

func TestEveryShapeWithinTheLimitsHasAKernel(t *testing.T) {
	wirings := []backend.Shape{
		{Taps: backend.OwnPast(1, 1), Horizon: 1}, {Taps: backend.OwnPast(8, 1), Horizon: 1},
		{Taps: backend.OwnPast(backend.MaxTaps, backend.MaxHorizon), Horizon: backend.MaxHorizon},
		{Taps: backend.FromInputs(backend.MaxTaps, 1), Horizon: 1},
		{Taps: backend.FromInputs(4, 1), Horizon: 1, Centred: true}, {Taps: backend.FromInputs(4, 6), Horizon: 1, Centred: true},
		{Taps: backend.FromInputs(16, 2), Horizon: 1, Centred: true},
	}
	for rule, most := range map[backend.Rule]int{
		backend.Cauchy: backend.MaxMatrixFeatures, backend.Kalman: backend.MaxMatrixFeatures, backend.LMS: backend.MaxFeatures,
	} {
		for _, s := range wirings {
			for s.Rule, s.Cosines = rule, 1; s.Cosines <= most; s.Cosines += 1 + s.Cosines/1024*1022 {
				v, err := Choose(s)
				require.NoError(t, err)
				require.Equal(t, rule.HasMatrix() && s.Cosines <= 128, v.Model.onChip() || v.Model.isTriangle(), "%+v", s)
				// A block may have 48 KiB on every card without asking for more, and newer cards reserve one.
				require.LessOrEqual(t, v.SharedBytes(s), 47<<10)
			}
			s.Cosines = most
			_, err := Choose(s)
			require.NoError(t, err)
			s.Cosines++
			_, err = Choose(s)
			require.ErrorContains(t, err, strconv.Itoa(most))
		}
	}
}

func TestTheLongestRingFitsSharedMemory(t *testing.T) {
	for _, v := range Variants() {
		s := backend.Shape{Linear: true, Taps: []backend.Tap{{Lag: RingWords - 2}}, Horizon: 1}
		if v.Lines == RingLines || v.Lines == LinearLines {
			assert.LessOrEqual(t, v.SharedBytes(s), 47<<10, v.Name())
		}
	}
}

func nameFor(t *testing.T, features int, taps []backend.Tap, centred bool) string {
	t.Helper()
	v, err := Choose(backend.Shape{Cosines: features, Taps: taps, Horizon: 1, Centred: centred})
	require.NoError(t, err)
	return v.Name()
}

func TestLinesStayOnTheChipOnlyIfTheyFit(t *testing.T) {
	own, inputs := func(lags int) []backend.Tap { return backend.OwnPast(lags, 1) }, backend.FromInputs
	for _, c := range []struct {
		features int
		taps     []backend.Tap
		centred  bool
		want     string
	}{
		{64, own(8), false, "Triangle64x16ShortLine"},
		{64, own(9), false, "Triangle64x16ChipLines"},
		{64, own(32), false, "Triangle64x16ChipLines"},
		{64, own(33), false, "Triangle64x16RingLines"},
		{64, []backend.Tap{{Lag: RingWords}}, false, "Chip64x32AnyLines"},
		{64, own(8)[1:], false, "Triangle64x16RingLines"},
		{64, append(own(2), inputs(2, 3)...), false, "Triangle64x16ChipLines"},
		{64, append(inputs(2, 3), own(2)...), false, "Triangle64x16RingLines"},
		{64, inputs(1, 8)[1:], false, "Triangle64x16RingLines"},
		{64, inputs(16, 2), true, "Triangle64x16CentredLines"},
		{64, inputs(17, 1), true, "Chip64x32AnyLines"},
		{4, inputs(4, 1), true, "Triangle4x1CentredLines"},
		{5, inputs(4, 1), true, "Triangle5x1CentredLines"},
		{5, inputs(1, 6), true, "Triangle9x1CentredLines"},
		{12, inputs(5, 1), true, "Triangle48x16CentredLines"},
	} {
		assert.Equal(t, "step"+c.want, nameFor(t, c.features, c.taps, c.centred), "%+v", c)
	}
}

func TestANamedKernelGetsTheShapesThatItTakes(t *testing.T) {
	t.Setenv(KernelVariable, "stepChip80x64ShortLine")
	assert.Equal(t, "stepChip80x64ShortLine", nameFor(t, 64, backend.OwnPast(8, 1), false))
	assert.Equal(t, "stepTriangle64x16ChipLines", nameFor(t, 64, backend.FromInputs(1, 8), false))
	t.Setenv(KernelVariable, "stepChip64")
	_, err := Choose(backend.Shape{Cosines: 64, Taps: backend.OwnPast(8, 1), Horizon: 1})
	assert.ErrorContains(t, err, `RFFBANK_GPU_KERNEL is "stepChip64"`)
}

func TestDictionaryRulesAreSentToTheCPU(t *testing.T) {
	for _, rule := range []backend.Rule{backend.QKRLS, backend.KRMC} {
		_, err := Choose(backend.Shape{Rule: rule, Taps: backend.OwnPast(2, 1), Horizon: 1})
		assert.ErrorContains(t, err, "only on the CPU")
	}
}
