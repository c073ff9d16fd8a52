package launch

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/kernels"
)

func find(t *testing.T, file, pattern string) [][]string {
	t.Helper()
	source, err := os.ReadFile("../../kernels/" + file)
	require.NoError(t, err)
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1)
}

func TestTheKernelsHaveTheConstantsOfTheContract(t *testing.T) {
	got := map[string]float64{}
	for _, m := range find(t, "constants.cuh", `constexpr \w+ k(\w+) = (.+?)f?;`) {
		v, err := strconv.ParseFloat(m[2], 64)
		require.NoError(t, err)
		got[m[1]] = v
	}
	assert.Equal(t, map[string]float64{
		"Tiny": backend.Tiny, "RestartRatio": backend.RestartRatio, "RidgeShare": backend.RidgeShare,
		"FoldBelow": backend.FoldBelow, "MaxRun": backend.MaxRun, "GaugeRate": backend.GaugeRate,
		"SpentRun": backend.SpentRun, "GrossSquare": backend.GrossSquare, "ImpulseShare": backend.ImpulseShare,
		"ErrorFloor": backend.ErrorFloor, "JumpFloor": backend.JumpFloor, "GapReach": backend.GapReach,
		"ControlCap": backend.ControlCap, "Cauchy": float64(backend.Cauchy), "LMS": float64(backend.LMS),
		"Correntropy": float64(backend.Correntropy), "ControlRegress": float64(backend.ControlRegress),
	}, got)
}

func TestVariantsAreTheKernelsInTheSource(t *testing.T) {
	var listed, defined []string
	for _, v := range Variants() {
		listed = append(listed, v.Name())
	}
	for _, m := range find(t, "step.cuh", `STEP\((\w+), (\d+), (\d+), (\w+),`) {
		defined = append(defined, "step"+m[1]+m[2]+"x"+m[3]+m[4])
	}
	assert.Equal(t, defined, listed)
}

func TestTheFatbinStaysSmall(t *testing.T) { assert.Less(t, len(kernels.Fatbin), 2<<20) }

func TestEveryShapeWithinTheLimitsHasAKernel(t *testing.T) {
	wirings := []backend.Shape{
		{Lags: 1, Horizon: 1}, {Lags: 8, Horizon: 1}, {Lags: backend.MaxInputs, Horizon: backend.MaxHorizon},
		{Sources: backend.MaxInputs, Lags: 1, Horizon: 1},
	}
	for rule, most := range map[backend.Rule]int{backend.Cauchy: backend.MaxMatrixFeatures, backend.LMS: backend.MaxFeatures} {
		for _, s := range wirings {
			for s.Rule, s.Cosines = rule, 1; s.Cosines <= most; s.Cosines += 1 + s.Cosines/1024*1022 {
				v, err := Choose(s)
				require.NoError(t, err)
				require.Equal(t, rule.HasMatrix() && s.Cosines <= 128, v.Model == Chip, "%+v", s)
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
		_, err := Choose(backend.Shape{Rule: rule, Lags: 2, Horizon: 1})
		assert.ErrorContains(t, err, "only on the CPU")
	}
}
