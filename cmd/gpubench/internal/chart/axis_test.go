package chart

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTicksSpanTheData(t *testing.T) {
	assert.Equal(t, []float64{-40, -20, 0, 20, 40, 60}, roundNumbers(-30.5, 52))
	assert.Equal(t, []float64{7}, roundNumbers(7, 7))
	assert.Equal(t, []float64{1e5, 1e6, 1e7}, decades(4e5, 1e7))
}

func TestALonePointIsDrawnAndNaNIsRefused(t *testing.T) {
	for _, log := range []bool{false, true} {
		for y, drawn := range map[float64]bool{1: true, math.NaN(): false} {
			line, dir := Series{Name: "a", Colour: Blue}, t.TempDir()
			line.Add(1, y)
			err := Chart{Panels: []Panel{{Axis{Log: log}, Axis{Log: log}, []Series{line}}}}.Save(filepath.Join(dir, "a.png"))
			assert.Equal(t, drawn, err == nil, "%v", err)
			files, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Equal(t, drawn, len(files) > 0)
		}
	}
}
