package recording

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// annotated copies some channels of a recording to a new file, with annotations.
func annotated(t *testing.T, in, name string, options Options, annotate func(*Writer)) string {
	r, err := Open(in, options)
	require.NoError(t, err)
	defer r.Close()
	out := filepath.Join(t.TempDir(), name)
	w, err := Create(out, r, WriteOptions{})
	require.NoError(t, err)
	defer w.Abort()
	for b := r.NewBlock(64); r.Read(b) == nil; {
		require.NoError(t, w.Write(b, b.Data))
	}
	annotate(w)
	_, err = w.Commit()
	require.NoError(t, err)
	return out
}

func TestAnnotationsGoBesideTheFilesOwn(t *testing.T) {
	in, options := fileWith(t, "in.edf", edfPlusFile("EDF+D")), Options{Select: []string{"A,B"}, Exact: true}
	_, want := mustLoad(t, in, options)
	for _, name := range []string{"out.edf", "out.bdf"} {
		out := annotated(t, in, name, options, func(w *Writer) { require.NoError(t, w.Annotate(3, 1, "pop in \x14µ")) })
		_, got := mustLoad(t, out, options)
		assert.Equal(t, want, got)
		content := string(contentOf(t, out))
		assert.Contains(t, content, "+10\x14\x14\x00")
		assert.Contains(t, content, "+10.5\x150.5\x14pop in  µ\x14\x00", "the second record starts after a break")
		assert.Equal(t, 2, strings.Count(content, "DF Annotations"))
	}
	assert.Equal(t, edfPlusFile("EDF+D"), contentOf(t, annotated(t, in, "out.edf", options, func(*Writer) {})))
}

func TestAnnotationsMakeAPlainFileEDFPlus(t *testing.T) {
	in, options := fileWith(t, "in.csv", "a,b\n"+strings.Repeat("1,2\n3,-4\n", 20)), Options{Rate: 4}
	_, want := mustLoad(t, in, options)
	out := annotated(t, in, "out.edf", options, func(w *Writer) {
		for k := range 300 {
			require.NoError(t, w.Annotate(2, 6, fmt.Sprint("note ", k)))
		}
	})
	info, got := mustLoad(t, out, Options{})
	assert.Equal(t, want, got)
	assert.Contains(t, info.Encoding, "EDF+C with annotations")
	content := string(contentOf(t, out))
	assert.Equal(t, 300, strings.Count(content, "+0.5\x151.5\x14note "))
	assert.Equal(t, 10, strings.Count(content, "\x14\x14\x00"), "each record gives its time")
	assert.Contains(t, content, "+9\x14\x14\x00")
}
