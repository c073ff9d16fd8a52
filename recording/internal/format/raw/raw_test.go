package raw

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/format"
)

func FuzzMeta(f *testing.F) {
	f.Add("nSavedChans=2\r\nimSampRate=30000\nfileSizeBytes=8\nsnsApLfSy=1,0,1\nsnsSaveChanSubset=0:0,768\n~snsChanMap=(1,0,1)(AP0;0:0)(SY0;1:1)\n")
	f.Fuzz(func(t *testing.T, text string) {
		m := parseMeta(text)
		if m == nil {
			return
		}
		channels := make([]format.Channel, m.width())
		m.describe(channels)
		require.GreaterOrEqual(t, m.rows(), int64(format.Unknown))
		require.True(t, channels[0].Rate >= 0 && channels[0].Rate < 1e12)
		require.Equal(t, 1, parseMeta(m.forResult("out.bin", []int{m.width() - 1}, 5)).width())
	})
}
