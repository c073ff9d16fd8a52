package recording

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPipeGivesTheRowsThatHaveArrived(t *testing.T) {
	sent := littleEndian[float32](1, 2, 3, 4, 5, 6, 7)
	// Each reader is one arrival. The first ends in the middle of a row, and so does the stream.
	stdin := io.MultiReader(bytes.NewReader(sent[:10]), bytes.NewReader(sent[10:]))
	r, err := Open("-", Options{Width: 2, Rate: 4, Stdin: stdin})
	require.NoError(t, err)
	defer r.Close()
	var stdout bytes.Buffer
	w, err := Create("-", r, WriteOptions{Stdout: &stdout})
	require.NoError(t, err)

	b := r.NewBlock(100)
	require.NoError(t, r.Read(b))
	require.NoError(t, w.Write(b, b.Data))
	assert.Equal(t, sent[:8], stdout.Bytes())

	require.NoError(t, r.Read(b))
	assert.Equal(t, []float32{3, 4, 5, 6}, b.Data)
	assert.Equal(t, "0.5", b.Time(1, 0))
	assert.ErrorContains(t, r.Read(b), "4 bytes into a row of 8")
}

func TestFailuresLeaveNoOutput(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "b.npy")
	_, err := Convert(t.Context(), filepath.Join(dir, "absent.csv"), out, Options{}, WriteOptions{})
	assert.ErrorIs(t, err, fs.ErrNotExist)

	in := fileWith(t, "a.csv", strings.Repeat("1.5\n", 2*convertValues)+"oops\n")
	_, err = Convert(t.Context(), in, out, Options{}, WriteOptions{})
	assert.ErrorContains(t, err, "line 131073")

	_, err = Convert(t.Context(), in, in, Options{}, WriteOptions{})
	assert.ErrorContains(t, err, "would overwrite the input")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Convert(cancelled, in, out, Options{}, WriteOptions{})
	assert.ErrorIs(t, err, context.Canceled)

	r, err := Open(in, Options{})
	require.NoError(t, err)
	defer r.Close()
	w, err := Create(out, r, WriteOptions{})
	require.NoError(t, err)
	b := r.NewBlock(2)
	require.NoError(t, r.Read(b))
	assert.ErrorContains(t, w.Write(b, b.Data[:1]), "got 1 values")
	_, err = w.Commit()
	assert.Error(t, err)

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestDescribeCountsTextRows(t *testing.T) {
	info, err := Describe(fileWith(t, "a.tsv", "time\tx\tkind\n"+strings.Repeat("0\t1\tcat\n", 40)), Options{})
	require.NoError(t, err)
	assert.EqualValues(t, 40, info.Rows)
	assert.Equal(t, []Channel{{Name: "x", Length: 40}, {Index: 1, Name: "kind", Length: 40, Text: true}}, info.Channels)
}

func TestListsCountTheFileNotTheSelection(t *testing.T) {
	r, err := Open(fileWith(t, "a.csv", "time,a,b,c,d\n0,1,2,3,4\n"), Options{Select: []string{"1-2", "3,b"}})
	if assert.NoError(t, err) {
		defer r.Close()
		columns, err := r.Columns("3,b")
		assert.NoError(t, err)
		assert.Equal(t, []int{2, 0}, columns)
		_, err = r.Columns("a")
		assert.ErrorContains(t, err, "not being read")
	}
}
