package recording

import (
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func npyFile(descr, fortran, shape string, data []byte) []byte {
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, fortran, shape)
	return append(fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", dictionary), data...)
}

func littleEndian[T int16 | int32 | int64 | float32 | float64](values ...T) []byte {
	p, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for a type of no fixed size
	return p
}

func TestNPYTypes(t *testing.T) {
	for descr, c := range map[string]struct {
		data string
		want float64
	}{
		"|b1": {"\x01", 1}, "|i1": {"\xFE", -2}, "|u1": {"\xFE", 254}, ">i2": {"\xFF\xFE", -2}, "<u2": {"\xFF\xFE", 0xFEFF},
		"<i4": {"\xFE\xFF\xFF\xFF", -2}, "<f2": {"\x00\xBE", -1.5}, ">f4": {"\x3F\xC0\x00\x00", 1.5},
		">f8": {"\x3F\xF8\x00\x00\x00\x00\x00\x00", 1.5}, "<u8": {"\x00\x00\x00\x00\x00\x00\x00\x80", 1 << 63},
	} {
		in := fileWith(t, "a.NPY", npyFile(descr, "False", "1,", []byte(c.data)))
		_, got := mustLoad(t, in, Options{})
		assert.Equal(t, []float64{c.want}, got, descr)
		out, _ := convert(t, in, "b.npy", Options{})
		assert.Equal(t, contentOf(t, in), contentOf(t, out), descr)
	}
}

func TestFortranOrderIsTransposed(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rows, columns := rapid.SampledFrom([]int{1, 2, 7, 64, 65}).Draw(rt, "rows"), rapid.IntRange(1, 70).Draw(rt, "columns")
		stored, want := make([]int32, rows*columns), make([]float64, rows*columns)
		for i := range stored {
			stored[i%columns*rows+i/columns], want[i] = int32(i), float64(i)
		}
		_, got := mustLoad(t, fileWith(t, "f.npy", npyFile("<i4", "True", fmt.Sprint(rows, ", ", columns), littleEndian(stored...))), Options{})
		require.Equal(rt, want, got)
	})
}

func TestFortranOrderAcrossStrips(t *testing.T) {
	const rows = 5000
	stored, want := make([]int16, 2*rows), make([]float64, 2*rows)
	for i := range stored {
		stored[i%2*rows+i/2], want[i] = int16(i), float64(i)
	}
	_, got := mustLoad(t, fileWith(t, "f.npy", npyFile("<i2", "True", "5000, 2", littleEndian(stored...))), Options{})
	assert.Equal(t, want, got)
}

func TestUntouchedSamplesStayExact(t *testing.T) {
	const big = 1<<62 + 1
	in := fileWith(t, "a.npy", npyFile("<i8", "False", "4,", littleEndian[int64](big, 5, -big, 7)))
	out, report := runJob(t, in, "b.npy", Options{Exact: true}, nil, map[int]float32{1: 2.6, 3: 1e30})
	assert.Equal(t, npyFile("<i8", "False", "4,", littleEndian[int64](big, 3, -big, 1<<63-1024)), contentOf(t, out))
	assert.Equal(t, []Loss{{Channel: "ch0", Clipped: 1}}, report.Losses)

	text, _ := convert(t, in, "b.txt", Options{})
	assert.Equal(t, "4611686018427387905\n5\n-4611686018427387905\n7\n", string(contentOf(t, text)))
	_, report = convert(t, in, "b.wav", Options{Rate: 10})
	assert.Equal(t, []Loss{{Channel: "ch0", Rounded: 2}}, report.Losses)
}

func TestResultsAreFloat32(t *testing.T) {
	in := fileWith(t, "a.npy", npyFile("<f8", "False", "2, 3", littleEndian(0.1, 2, 3, 4, 5, 6)))
	out, _ := runJob(t, in, "b.npy", Options{Select: []string{"2,0"}}, nil, nil)
	assert.Equal(t, npyFile("<f4", "False", "2, 2", littleEndian[float32](3, 0.1, 6, 4)), contentOf(t, out))
}

func TestNPYRefusals(t *testing.T) {
	for want, content := range map[string][]byte{
		"cut off before the end of its first row": npyFile("<f4", "False", "4, 3", make([]byte, 11)),
		"no file can hold":                        npyFile("<f8", "False", "9000000000000000000, 9", nil),
		"the limit is 2097152":                    npyFile("<f8", "False", "9, 9000000000000", nil),
		"the limit is 65536":                      []byte("\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF"),
		"3 dimensions":                            npyFile("<f4", "False", "1, 1, 1", make([]byte, 4)),
		"complex samples are not supported":       npyFile("<c8", "False", "1,", make([]byte, 8)),
		"no samples":                              npyFile("<f4", "False", "0, 3", nil),
		"not a NumPy":                             []byte("PK\x03\x04 an npz archive"),
		"empty":                                   nil,
	} {
		_, err := Open(fileWith(t, "a.npy", content), Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestFloat32PathDoesNotAllocate(t *testing.T) {
	r, err := Open(fileWith(t, "a.npy", npyFile("<f4", "False", "100, 8", make([]byte, 3200))), Options{})
	require.NoError(t, err)
	defer r.Close()
	w, err := Create(filepath.Join(t.TempDir(), "b.npy"), r, WriteOptions{})
	require.NoError(t, err)
	defer w.Abort()
	b := r.NewBlock(4)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		if err = r.Read(b); err == nil {
			err = w.Write(b, b.Data)
		}
	}))
	assert.NoError(t, err)
}

func BenchmarkReadNPY(b *testing.B) {
	const rows, channels = 2048, 4096
	data := slices.Repeat(littleEndian[float32](1.5), rows*channels)
	for _, fortran := range []string{"False", "True"} {
		path := fileWith(b, "a.npy", npyFile("<f4", fortran, fmt.Sprint(rows, ", ", channels), data))
		b.Run("fortran="+fortran, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			block := &Block{Data: make([]float32, 256*channels)}
			for b.Loop() {
				r, err := Open(path, Options{})
				for err == nil {
					err = r.Read(block)
				}
				require.ErrorIs(b, err, io.EOF)
				r.Close()
			}
		})
	}
}

func TestWhatFollowsAnArrayIsReadOrAnnounced(t *testing.T) {
	first := npyFile("<i2", "False", "1, 2", littleEndian[int16](1, 2))
	for _, c := range []struct {
		after   []byte
		want    []float64
		warning string
	}{
		{npyFile("<i2", "True", "2, 2", littleEndian[int16](3, 5, 4, 6)), []float64{1, 2, 3, 4, 5, 6}, "2 arrays"},
		{npyFile("<f4", "False", "1, 2", make([]byte, 8)), []float64{1, 2}, "another type or width"},
		{littleEndian[int16](3, 4), []float64{1, 2, 3, 4}, "the file holds 2 rows"},
	} {
		info, got := mustLoad(t, fileWith(t, "a.npy", slices.Concat(first, c.after)), Options{})
		assert.Equal(t, c.want, got)
		assert.Contains(t, strings.Join(info.Warnings, ""), c.warning)
	}
}
