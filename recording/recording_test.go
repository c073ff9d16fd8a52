package recording

import (
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/fileio/pick"
)

func TestMain(m *testing.M) {
	// Before the flags are parsed, so that the command line can choose another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var nan = float32(math.NaN())

func fileWith[T string | []byte](t testing.TB, name string, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// load reads a whole file exactly, in blocks of an awkward size.
func load(path string, options Options) (Info, []float64, error) {
	options.Exact = true
	r, err := Open(path, options)
	if err != nil {
		return Info{}, nil, err
	}
	defer r.Close()
	var values []float64
	for b := r.NewBlock(3); ; {
		if err := r.Read(b); errors.Is(err, io.EOF) {
			info := r.Info()
			info.Warnings = r.Warnings()
			return info, values, nil
		} else if err != nil {
			return Info{}, nil, err
		}
		for i := range b.Data {
			values = append(values, b.Value(i/b.Channels, i%b.Channels))
		}
	}
}

func mustLoad(t testing.TB, path string, options Options) (Info, []float64) {
	t.Helper()
	info, values, err := load(path, options)
	require.NoError(t, err)
	return info, values
}

// runJob passes a file through a job that sets the results at some places, counted across the output.
func runJob(t testing.TB, in, name string, options Options, columns []int, changes map[int]float32) (string, Report) {
	t.Helper()
	r, err := Open(in, options)
	require.NoError(t, err)
	defer r.Close()
	out := filepath.Join(t.TempDir(), name)
	w, err := Create(out, r, WriteOptions{Columns: columns})
	require.NoError(t, err)
	defer w.Abort()
	if columns == nil {
		columns = pick.All(len(r.Info().Channels))
	}
	for b, place := r.NewBlock(3), 0; ; {
		err := r.Read(b)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		var results []float32
		for i := range b.Rows * len(columns) {
			v, changed := changes[place]
			if !changed {
				v = b.Data[i/len(columns)*b.Channels+columns[i%len(columns)]]
			}
			results, place = append(results, v), place+1
		}
		require.NoError(t, w.Write(b, results))
	}
	report, err := w.Commit()
	require.NoError(t, err)
	return out, report
}

func convert(t testing.TB, in, name string, options Options) (string, Report) {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	report, err := Convert(t.Context(), in, out, options, WriteOptions{})
	require.NoError(t, err)
	return out, *report
}
