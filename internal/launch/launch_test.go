package launch

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/kernels"
)

func TestTheFatbinStaysSmall(t *testing.T) { assert.Less(t, len(kernels.Fatbin), 2<<20) }

func TestEveryShapeWithinTheLimitsHasAKernel(t *testing.T) {
	wirings := []backend.Shape{
		{Taps: backend.OwnPast(1, 1), Horizon: 1}, {Taps: backend.OwnPast(8, 1), Horizon: 1},
		{Taps: backend.OwnPast(backend.MaxTaps, backend.MaxHorizon), Horizon: backend.MaxHorizon},
		{Taps: backend.FromInputs(backend.MaxTaps, 1), Horizon: 1},
	}
	for rule, most := range map[backend.Rule]int{backend.Cauchy: backend.MaxMatrixFeatures, backend.LMS: backend.MaxFeatures} {
		for _, s := range wirings {
			for s.Rule, s.Cosines = rule, 1; s.Cosines <= most; s.Cosines += 1 + s.Cosines/1024*1022 {
				v, err := Choose(s)
				require.NoError(t, err)
				require.Equal(t, rule.HasMatrix() && s.Cosines <= 128, v.Model == Chip, "%+v", s)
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

func TestDictionaryRulesAreSentToTheCPU(t *testing.T) {
	for _, rule := range []backend.Rule{backend.QKRLS, backend.KRMC} {
		_, err := Choose(backend.Shape{Rule: rule, Taps: backend.OwnPast(2, 1), Horizon: 1})
		assert.ErrorContains(t, err, "only on the CPU")
	}
}
