package recording

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/sample"
)

func TestThreadsThatShareABlockPutEverySampleInItsPlace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const rows, channels, blockRows = 2500, 1001, 1111
	valueAt := func(row, channel int) float64 { return float64((row*channels+channel)%30011 - 15000) }
	for _, stored := range []sample.Type{sample.Float32, sample.Float64, sample.Int16} {
		header := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%d, %d)}\n", stored.Kind, stored.Size, rows, channels)
		content := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
		samples := make([]byte, rows*channels*stored.Size)
		for i := range rows * channels {
			stored.Store(samples[i*stored.Size:], stored.Bits(valueAt(i/channels, i%channels), &Loss{}))
		}
		path := filepath.Join(t.TempDir(), "wide.npy")
		require.NoError(t, os.WriteFile(path, append(content, samples...), 0o600))

		for _, options := range []Options{{}, {Select: []string{"900-1000,3"}, Exact: true}} {
			r, err := Open(path, options)
			require.NoError(t, err)
			defer r.Close()
			read, wrong := 0, 0
			for b := r.NewBlock(blockRows); r.Read(b) == nil; read += b.Rows {
				for i, v := range b.Data {
					row, column := i/b.Channels, i%b.Channels
					want := valueAt(read+row, r.selected.Channels[column].Index)
					if float64(v) != want || b.Value(row, column) != want {
						wrong++
					}
				}
			}
			require.Equal(t, []int{rows, 0}, []int{read, wrong}, "%v, %+v", stored, options)
		}
	}
}

func TestPeekedRowsAreReadAgainWithAllThatTheyHeld(t *testing.T) {
	table := "time,a,b\n"
	for row := range 100 {
		table += fmt.Sprintf("%d.00,%d.50,1234567890%03d\n", row, row, row)
	}
	for _, rows := range []int{1, 70, 100, 500} {
		r, err := Open("-", Options{Format: "csv", Stdin: strings.NewReader(table), Exact: true})
		require.NoError(t, err)
		seen := 0
		r.peek(rows, func(b *Block) bool {
			seen += b.Rows
			return true
		})
		require.Equal(t, min(rows, 100), seen)

		var copied strings.Builder
		w, err := Create("-", r, WriteOptions{Format: "csv", Stdout: &copied})
		require.NoError(t, err)
		for b := r.NewBlock(23); r.Read(b) == nil; {
			require.NoError(t, w.Write(b, b.Data))
		}
		require.Equal(t, table, copied.String())
	}
}

func TestAFloat64OutputHasTheOriginalsThatWereNotReplaced(t *testing.T) {
	r, err := Open("-", Options{Format: "csv", Stdin: strings.NewReader("a,b,c\n0.1,0.2,0.3\n1.1,1.2,1.3\n"), Exact: true})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "out.npy")
	w, err := Create(path, r, WriteOptions{Columns: []int{2, 0}})
	require.NoError(t, err)
	b := r.NewBlock(2)
	require.NoError(t, r.Read(b))
	require.NoError(t, w.Write(b, []float32{0.3, 5, 7, 1.1}))
	_, err = w.Commit()
	require.NoError(t, err)

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	want, err := binary.Append(nil, binary.LittleEndian, []float64{0.3, 5, 7, 1.1})
	require.NoError(t, err)
	require.Equal(t, want, content[128:])
}
