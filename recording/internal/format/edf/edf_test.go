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

func TestAPlainHeaderBecomesValidEDFPlus(t *testing.T) {
	const unknown, undated = "X X X X ", "Startdate X X X X "
	for _, c := range []struct{ patient, recording, beforePatient, beforeRecording string }{
		{"1 M 01-OCT-1950 N", "Startdate 02-MAR-2024 a b c", "", ""},
		{"1 X X N", "Startdate X a b c", "", ""},
		{"someone", "somewhere", unknown, undated},
		{"1 M 01-OKT-1950 N", "Startdate 05-MAR-2024 a b c", unknown, undated},
		{"1 F 31-FEB-1950 N", "Startdate 02-MRZ-2024 a b c", unknown, undated},
	} {
		h := header{patient: c.patient, recording: c.recording, date: "02.03.24"}
		h.makePlus("EDF", func(warning string) { t.Error(warning) })
		require.Equal(t, c.beforePatient+c.patient, h.patient)
		require.Equal(t, c.beforeRecording+c.recording, h.recording)
	}
}
