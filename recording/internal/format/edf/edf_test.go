package edf

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBoundEnclosesItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Float64Range(-1e20, 1e20).Filter(func(v float64) bool { return v == 0 || v*v > 1e-60 }).Draw(t, "v")
		for _, side := range []float64{-1, 1} {
			text := bound(v, side)
			read, err := strconv.ParseFloat(text, 64)
			require.NoError(t, err)
			require.LessOrEqual(t, len(text), numberWidth)
			require.GreaterOrEqual(t, side*(read-v), -1e-12*max(v, -v))
			require.InDelta(t, v, read, 0.1*max(v, -v))
		}
	})
}

func TestAnEDFHeaderMayDescribeATrigger(t *testing.T) {
	require.True(t, (&signal{transducer: "Triggers and Status  "}).isTrigger())
	require.True(t, (&signal{unit: "Boolean "}).isTrigger())
	require.False(t, (&signal{transducer: "Active Electrode", unit: "uV"}).isTrigger())
}
