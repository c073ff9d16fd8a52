package signalfile

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// fuzzFormat checks that any input is refused by name or read, and that what is read can be
// converted. A binary format must then read back the same.
func fuzzFormat(f *testing.F, in, out Format, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir()
	inPath, outPath := filepath.Join(dir, "in."+string(in)), filepath.Join(dir, "out."+string(out))
	f.Fuzz(func(t *testing.T, content []byte) {
		require.NoError(t, os.WriteFile(inPath, content, 0o600))
		options := Options{}
		if in == EDF || in == LIBSVM {
			options.Select = []string{"index:0"} // one rate, and no megabytes of zeros
		}
		_, want, err := load(inPath, options)
		if err != nil {
			require.ErrorContains(t, err, inPath)
			return
		}
		if _, err := Convert(t.Context(), inPath, outPath, options, WriteOptions{}); err != nil {
			require.ErrorContains(t, err, "WAV cannot state a rate")
			return
		}
		if !out.isTable() {
			_, got := mustLoad(t, outPath, options)
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(got)) // as text, where NaN equals NaN
		}
	})
}

func FuzzNPY(f *testing.F) {
	fuzzFormat(f, NPY, NPY, npyFile("<f4", "False", "2, 2", make([]byte, 16)), npyFile(">i2", "True", "2, 3", []byte("abcdefghijkl")))
}

func FuzzWAV(f *testing.F) {
	large := wavEncoder{rowEncoder: rowEncoder{rowLayout: unscaled(float32LE)}, mayBeLarge: true}
	large.format = wavFormat{stored: float32LE, channels: 1, rate: 8, speakers: 4}
	fuzzFormat(f, WAV, WAV, wavFile("RIFF", binary.LittleEndian, wavPCM, 2, "abcd"), wavFile("RIFX", binary.BigEndian, wavPCM, 3, "abc"),
		append(large.header(1), "abcd"...), large.header(1<<31))
}

func FuzzEDF(f *testing.F) { fuzzFormat(f, EDF, BDF, edfPlusFile("EDF+C"), edfPlusFile("EDF+D")) }

func FuzzTable(f *testing.F) {
	fuzzFormat(f, CSV, CSV, []byte("Title\n\ntime;a [V];b\ns;V;V\n0;1,5;\"2\"\n0,5;;3\n"), []byte("# a b\n1 2\n3 4\n"),
		[]byte("series,time,value\na,1,2\nb,1,3\na,2,4\n"), []byte("v\n1\n\"\"\n2\n"), []byte(",0,1\n0,1.5,2\n"))
}

func FuzzLIBSVM(f *testing.F) { fuzzFormat(f, LIBSVM, NPY, []byte("+1 1:0.5 3:2 # x\n-1 qid:1 0:1\n")) }

func FuzzChannelList(f *testing.F) {
	f.Add("0-2,Fp1-F7,name:1,index:3")
	finder := finderOf("Fp1-F7", "EEG", "EEG", "1")
	f.Fuzz(func(t *testing.T, list string) {
		indices, err := finder.resolve(list)
		require.Equal(t, err == nil, len(indices) > 0)
		require.Subset(t, []int{0, 1, 2, 3}, append([]int{}, indices...))
	})
}
