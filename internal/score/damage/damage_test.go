package damage

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
)

func TestMarksBecomeStretchesTotalsAMapAndRepairs(t *testing.T) {
	const channels, rows = 4, 4096
	in, out, marks := make([]float32, channels*rows), make([]float32, channels*rows), make([]stage.Mark, channels*rows)
	for i := range in {
		in[i] = float32(i / channels % 2)
		out[i] = in[i]
	}
	mark := func(c, from, to int, m stage.Mark, change float32) {
		for row := from; row < to; row++ {
			marks[row*channels+c] = m
			in[row*channels+c] += change
		}
	}
	mark(0, 96, 99, stage.Impulse, 9)
	mark(0, 99, 160, stage.Pop, 5)
	mark(0, 160, 168, stage.Gap|stage.Unrepaired, 0)
	mark(1, 3584, rows, stage.Flat, 1)
	mark(2, 0, 500, stage.Flat|stage.Unrepaired, 0)
	mark(2, 500, rows, stage.Passed, 0)

	var found []Stretch
	log := NewLog(channels, func(s Stretch) error {
		found = append(found, s)
		return nil
	})
	log.Illustrate()
	for from := 0; from < len(in); from += 128 * channels {
		to := from + 128*channels
		time := func(row, _ int) string { return strconv.Itoa(from/channels + row) }
		require.NoError(t, log.Add(&stage.Frame{In: in[from:to], Out: out[from:to], Damage: marks[from:to]}, time))
	}
	require.NoError(t, log.Close())

	assert.Equal(t, []Stretch{
		{0, 96, 64, "96", stage.Pop, 9}, {0, 160, 8, "160", stage.Gap | stage.Unrepaired, 0}, {1, 3584, 512, "3584", stage.Flat, 1},
	}, found)
	assert.Equal(t, &summary.Array{
		Repaired: 576, Unrepaired: 8, RepairedShare: 576.0 / (3 * rows), UnrepairedShare: 8.0 / (3 * rows),
		Stretches: map[string]int{"pop": 1, "gap": 1, "flat": 1},
		Bad:       []summary.BadChannel{{Named: summary.Named{Index: 1, Name: "b"}, Rebuilt: true}}, Isolated: []summary.Named{{Index: 3, Name: "d"}},
	}, log.Totals([]string{"a", "b", "c", "d"}, []int{1, 2, 3}))
	assert.Equal(t, []Patch{{0, 1, 96, 64, "pop", true}, {0, 1, 160, 8, "gap", false}, {1, 1, 3584, 512, "flat", true}}, log.Map())

	repairs := log.Repairs()
	require.Len(t, repairs, 2)
	assert.Equal(t, []Stretch{found[0], found[2]}, []Stretch{repairs[0].Stretch, repairs[1].Stretch})
	assert.Len(t, repairs[0].Before, 64+2*marginRows)
	assert.Equal(t, []float32{1, 9}, repairs[0].Before[marginRows-1:][:2])
	assert.Len(t, repairs[1].After, shownRows+2*marginRows)
}
