package recording_test

import (
	"encoding/binary"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/recording"
)

// lend returns arrays whose input is the int16 values 0 to 59, with an output under the path "y".
func lend(in memory.Input) *memory.Arrays {
	in.Type = "<i2"
	for v := range uint16(60) {
		in.Data = binary.LittleEndian.AppendUint16(in.Data, v)
	}
	return &memory.Arrays{
		Input: in, Outputs: map[string]*memory.Output{"y": {}},
		Resize: func(old []byte, size int) ([]byte, error) { return append(old, make([]byte, size)...)[:size], nil },
	}
}

func TestAnArrayOfAnyLayoutIsCopiedRowByRow(t *testing.T) {
	for name, in := range map[string]memory.Input{
		"row by row":       {RowStride: 6, ColumnStride: 2},
		"column by column": {RowStride: 2, ColumnStride: 40},
		"backwards":        {First: 118, RowStride: -6, ColumnStride: -2},
		"one row repeated": {ColumnStride: 2},
	} {
		in.Rows, in.Columns = 20, 3
		arrays := lend(in)
		r, err := recording.Open(memory.InputPath, recording.Options{Arrays: arrays, Select: []string{"2,0"}, Exact: true})
		require.NoError(t, err, name)
		w, err := recording.Create("y", r, recording.WriteOptions{})
		require.NoError(t, err, name)
		b := r.NewBlock(11)
		for err = r.Read(b); err == nil; err = r.Read(b) {
			require.NoError(t, w.Write(b, b.Data), name)
		}
		require.ErrorIs(t, err, io.EOF, name)
		_, err = w.Commit()
		require.NoError(t, err, name)

		want := memory.Output{Type: "<i2", Rows: 20, Names: []string{"ch2", "ch0"}, Sources: []int{2, 0}}
		for row := range in.Rows {
			for _, column := range want.Sources {
				want.Data = binary.LittleEndian.AppendUint16(want.Data, uint16(in.First+row*in.RowStride+column*in.ColumnStride)/2)
			}
		}
		assert.Equal(t, want, *arrays.Outputs["y"], name)
	}
}

func TestAnArrayThatDoesNotFitItsDescriptionIsRefused(t *testing.T) {
	for want, in := range map[string]memory.Input{
		"reach outside": {Rows: 21, Columns: 3, RowStride: 6, ColumnStride: 2},
		"its memory":    {Rows: 2, Columns: 3, RowStride: -6, ColumnStride: 2},
		"no samples":    {Columns: 3},
		"1 names":       {Rows: 1, Columns: 3, Names: []string{"a"}},
		"trigger 3":     {Rows: 1, Columns: 3, Triggers: []int{3}},
		"transpose it":  {Rows: 1, Columns: 1 << 30},
	} {
		_, err := recording.Open(memory.InputPath, recording.Options{Arrays: lend(in)})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnArrayIsNotReadOnceItIsReturned(t *testing.T) {
	arrays := lend(memory.Input{Rows: 20, Columns: 3, RowStride: 6, ColumnStride: 2})
	r, err := recording.Open(memory.InputPath, recording.Options{Arrays: arrays})
	require.NoError(t, err)
	arrays.Return()
	assert.ErrorContains(t, r.Read(r.NewBlock(1)), "stopped")
}
