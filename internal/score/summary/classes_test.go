package summary

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestManyLabelColumnsGetALineEach(t *testing.T) {
	none := float32(math.NaN())
	s := NewClassScorer([]string{"right", "wrong", "learns", "early", "blank"}, slices.Repeat([][]string{{"no", "yes"}}, 5))
	s.Add([]float32{1, 1, -1, 1, none}, []float32{2, 0, 0.1, 1, 1})
	s.Add([]float32{-1, 1, -1, none, none}, []float32{-2, -1, -0.1, 1, 1})
	assert.Equal(t, `classify: 5 label columns, 2 rows, each predicted before its label was seen

  label     wrong   second half   commoner class   unlabelled
  right      0.0%          0.0%            50.0%            0
  wrong    100.0%        100.0%             0.0%            0
  learns    50.0%          0.0%             0.0%            0
  early      0.0%             -             0.0%            1
  blank         -             -                -            2

The JSON and the report give each confusion table.
`, s.Summary().Table())
}
