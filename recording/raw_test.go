package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gzipped(t *testing.T, content string) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := io.WriteString(w, content)
	require.NoError(t, errors.Join(err, w.Close()))
	return compressed.Bytes()
}

func TestRawSamplesOfAStatedType(t *testing.T) {
	content := littleEndian[int16](1, -2, 300, -32768)
	for name, options := range map[string]Options{
		"a.i16": {}, "continuous.dat": {SampleType: "int16"}, "a.bin": {SampleType: "i16"}, "a": {Format: "i16"},
	} {
		options.Width = 2
		_, got := mustLoad(t, fileWith(t, name, content), options)
		assert.Equal(t, []float64{1, -2, 300, -32768}, got, name)
	}
	_, got := mustLoad(t, "-", Options{SampleType: "uint24be", Width: 1, Stdin: strings.NewReader("\x01\x00\x02")})
	assert.Equal(t, []float64{65538}, got)

	out, report := runJob(t, fileWith(t, "a.dat", content), "b.dat", Options{SampleType: "int16", Width: 2}, nil, map[int]float32{0: 1e6, 1: 2.6})
	assert.Equal(t, littleEndian[int16](32767, 3, 300, -32768), contentOf(t, out))
	assert.Equal(t, []Loss{{Channel: "ch0", Clipped: 1}}, report.Losses)
}

func TestARawFileThatEndsWithinARowNeedsAnOption(t *testing.T) {
	path := fileWith(t, "a.i16", littleEndian[int16](1, 2, 3))
	_, err := Open(path, Options{Width: 2})
	assert.ErrorContains(t, err, "correct --width, or give --whole-rows")
	info, got := mustLoad(t, path, Options{Width: 2, WholeRows: true})
	assert.Equal(t, []float64{1, 2}, got)
	assert.Equal(t, []string{"an incomplete last row of 2 bytes is ignored"}, info.Warnings)
}

func TestSpikeGLXIsReadAsItsMetaFileSays(t *testing.T) {
	path := fileWith(t, "run.ap.bin", littleEndian[int16](-5, 64, 7, 0))
	_, err := Open(path, Options{})
	assert.ErrorContains(t, err, "give --sample-type and --width")

	meta := "nSavedChans=2\r\nimSampRate=30000\r\nfileSizeBytes=8\r\n~snsChanMap=(1,0,1)(AP0;0:0)(SY0;1:1)\r\n"
	require.NoError(t, os.WriteFile(strings.TrimSuffix(path, "bin")+"meta", []byte(meta), 0o600))
	info, got := mustLoad(t, path, Options{})
	assert.Equal(t, []float64{-5, 64, 7, 0}, got)
	assert.Equal(t, []Channel{{Name: "AP0", Rate: 30000, Length: 2}, {Index: 1, Name: "SY0", Rate: 30000, Length: 2, Trigger: true}}, info.Channels)
	assert.Empty(t, info.Warnings)
}

func TestASpikeGLXResultGetsItsOwnMetaFile(t *testing.T) {
	path := fileWith(t, "run.ap.bin", littleEndian[int16](1, 2, 64, 3, 4, 0))
	meta := "nSavedChans=3\nsnsApLfSy=2,0,1\nsnsSaveChanSubset=0:1,768\nimSampRate=4\nfileSizeBytes=12\nfileSHA1=AB\n~snsGeomMap=(NP)(0:1)(0:2)\n"
	require.NoError(t, os.WriteFile(strings.TrimSuffix(path, "bin")+"meta", []byte(meta), 0o600))
	out, _ := convert(t, path, "out.bin", Options{Select: []string{"1,2"}})
	assert.Equal(t, "fileName="+filepath.ToSlash(out)+"\nfileSizeBytes=8\nfileTimeSecs=0.5\nimSampRate=4\nnSavedChans=2\nsnsApLfSy=1,0,1\nsnsSaveChanSubset=1,768\n~snsGeomMap=(NP)(0:2)\n",
		string(contentOf(t, strings.TrimSuffix(out, "bin")+"meta")))
	info, got := mustLoad(t, out, Options{})
	assert.Equal(t, []float64{2, 64, 4, 0}, got)
	assert.Equal(t, []bool{false, true}, []bool{info.Channels[0].Trigger, info.Channels[1].Trigger}, "the counts show the sync word")

	report, err := Convert(t.Context(), path, strings.TrimSuffix(path, "bin")+"raw", Options{}, WriteOptions{})
	require.NoError(t, err)
	assert.Contains(t, report.Warnings[0], "no .meta file was written")
	assert.Equal(t, meta, string(contentOf(t, strings.TrimSuffix(path, "bin")+"meta")))
}

func TestRawSamplesCalledDatAreNotBlamedOnAnEncoding(t *testing.T) {
	for _, content := range [][]byte{littleEndian[int16](-5, 300, 10, 0), littleEndian[int16](32700, -32767, -32636), littleEndian[int16](1, 2, 3), littleEndian[int16](-100, -90)} {
		_, err := Open(fileWith(t, "continuous.dat", content), Options{})
		assert.ErrorContains(t, err, "give --sample-type")
	}
}

func TestALineOfMillionsOfCellsIsRefusedBeforeItIsSplit(t *testing.T) {
	line := strings.Repeat("1,", 1<<21) + "1\n"
	for _, content := range []string{line, strings.Repeat("1,2\n", 600) + line} {
		_, _, err := load(fileWith(t, "a.csv", content), Options{})
		assert.ErrorContains(t, err, "has 2097153 cells, and the limit is 2097152")
	}
}

func TestARecordOfManyLinesIsRefusedBeforeItIsSplit(t *testing.T) {
	_, _, err := load(fileWith(t, "a.csv", strings.Repeat("1,2\n", 600)+strings.Repeat("\"\n\","+strings.Repeat("1,", 10_000), 210)+"\n"), Options{})
	assert.ErrorContains(t, err, "and the limit is 2097152")
}

func TestComplexSamplesAreRefusedWithoutAdvice(t *testing.T) {
	for path, options := range map[string]Options{
		fileWith(t, "a.npy", npyFile(">c16", "False", "1,", make([]byte, 16))): {},
		fileWith(t, "a.cf32", make([]byte, 8)):                                 {},
		fileWith(t, "a.sigmf-data", make([]byte, 8)):                           {SampleType: "int16", Width: 1},
		fileWith(t, "a.bin", make([]byte, 8)):                                  {SampleType: "complex64", Width: 1},
		fileWith(t, "a.txt", " (1.0e+00+2.0e+00j)\n (3.0e+00-1.0e+00j)\n"):     {},
		fileWith(t, "a.csv", "t,z\n0,1+2i\n1,0.5-1i\n"):                        {},
	} {
		_, _, err := load(path, options)
		require.Error(t, err, path)
		assert.Regexp(t, "complex samples.* not supported$", err.Error())
	}
}

func TestAFileOfAnotherFormatIsNotTakenForRawSamplesOrText(t *testing.T) {
	for want, content := range map[string][]byte{
		"it is wav":     wavFile("RIFF", binary.LittleEndian, tagPCM, 2, "abcd"),
		"it is npy":     npyFile("<f4", "False", "1,", make([]byte, 4)),
		"it is edf":     edfPlusFile("EDF+C"),
		"it is gzipped": gzipped(t, "1\n2\n"),
	} {
		for _, options := range []Options{{Width: 1}, {Format: "csv"}} {
			options.Stdin = bytes.NewReader(content)
			_, err := Open("-", options)
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestGzip(t *testing.T) {
	table := tableOf("time,a,kind", 3000, func(i int) string { return fmt.Sprintf("%d,%d.50,%d", i, i*i%1009, i/2000) })
	compressed := gzipped(t, table)
	in := fileWith(t, "a.CSV.gz", compressed)
	out, _ := convert(t, in, "b.tsv.gz", Options{})
	back, _ := convert(t, out, "c.csv", Options{})
	assert.Equal(t, table, string(contentOf(t, back)))

	_, whole := mustLoad(t, "-", Options{Format: "csv.gz", Stdin: bytes.NewReader(compressed)})
	assert.Len(t, whole, 6000)
	info, _ := mustLoad(t, in, Options{Labels: "kind"})
	assert.Equal(t, []string{"0", "1"}, info.Channels[1].Classes)
	_, got := mustLoad(t, fileWith(t, "a.svm.gz", gzipped(t, "1 2:5\n")), Options{})
	assert.Equal(t, []float64{1, 0, 5}, got)

	info, got = mustLoad(t, fileWith(t, "cut.csv.gz", compressed[:len(compressed)/2]), Options{})
	assert.Greater(t, len(got), 2000)
	assert.Equal(t, whole[:len(got)], got)
	assert.Contains(t, info.Warnings[0], "cut off")

	compressed[len(compressed)-5]++ // in the checksum
	_, _, err := load(fileWith(t, "bad.csv.gz", compressed), Options{})
	assert.ErrorContains(t, err, "invalid checksum")
}
