package signalfile

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThreadsThatShareABlockPutEverySampleInItsPlace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const rows, channels, blockRows = 2500, 1001, 1111
	sample := func(row, channel int) float64 { return float64((row*channels+channel)%30011 - 15000) }
	for _, stored := range []sampleType{float32LE, float64LE, int16LE} {
		header := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%d, %d)}\n", stored.kind, stored.size, rows, channels)
		content := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
		samples := make([]byte, rows*channels*stored.size)
		for i := range rows * channels {
			stored.store(samples[i*stored.size:], stored.bits(sample(i/channels, i%channels), &Loss{}))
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
					want := sample(read+row, r.selected.Channels[column].Index)
					if float64(v) != want || b.Value(row, column) != want {
						wrong++
					}
				}
			}
			require.Equal(t, []int{rows, 0}, []int{read, wrong}, "%v, %+v", stored, options)
		}
	}
}
