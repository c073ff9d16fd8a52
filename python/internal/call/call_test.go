package call

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests are of what a C program can get wrong, and the Python package never does.

const (
	input = `"input": {"type": "<f4", "rows": 10, "columns": 2, "row_stride": 8, "column_stride": 4}`
	args  = `"args": ["predict", "x", "--output=output"], "outputs": ["output"]`
	size  = 10 * 2 * 4
)

// newTable counts the bytes that outputs hold.
func newTable(held *int) *Table {
	return &Table{Resize: func(old []byte, size int) ([]byte, error) {
		*held += size - len(old)
		resized := make([]byte, size)
		copy(resized, old)
		return resized, nil
	}}
}

func finish(t *testing.T, c *Call) Reply {
	_, ended := c.Wait(time.Minute)
	require.True(t, ended)
	return c.Reply()
}

func TestABadRequestIsRefused(t *testing.T) {
	for says, c := range map[string]struct {
		request string
		bytes   int
	}{
		"not the JSON":       {`{"action": 3}`, size},
		"action must be":     {`{"action": "fly", ` + args + `, ` + input + `}`, size},
		"outside its memory": {`{"action": "run", ` + args + `, ` + input + `}`, size - 1},
	} {
		table := newTable(new(int))
		reply := finish(t, table.Find(table.New(c.request, make([]byte, c.bytes), 0)))
		require.NotNil(t, reply.Error, says)
		assert.Contains(t, reply.Error.Message, says)
	}
}

func TestAnOutputIsTakenOnceOrFreed(t *testing.T) {
	held := 0
	table := newTable(&held)
	request := `{"action": "run", ` + args + `, ` + input + `}`
	taken, left := table.New(request, make([]byte, size), 0), table.New(request, make([]byte, size), 0)
	assert.Nil(t, table.Find(taken).Take("output"), "before the call has run")
	require.Nil(t, finish(t, table.Find(taken)).Error)
	require.Nil(t, finish(t, table.Find(left)).Error)

	assert.Len(t, table.Find(taken).Take("output"), size)
	assert.Nil(t, table.Find(taken).Take("output"))
	table.Release(taken)
	table.Release(left)
	assert.Equal(t, size, held)
}

func TestAStepChecksItsCallAndCounts(t *testing.T) {
	table := newTable(new(int))
	id := table.New(`{"action": "open", `+args+`, `+input+`}`, make([]byte, size), 0)
	step := func(in, out int) error {
		_, err := table.Find(id).Step(make([]float32, in), make([]float32, out), time.Minute)
		return err
	}
	require.ErrorContains(t, step(2, 2), "has not ended")
	require.Nil(t, finish(t, table.Find(id)).Error)
	require.NoError(t, step(2, 2))
	require.ErrorContains(t, step(3, 3), "whole rows")
	require.ErrorContains(t, step(4, 2), "the output has 2 values")
	table.Release(id)
	table.Release(id)
	require.ErrorContains(t, step(2, 2), "closed")
}
