package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const brainVisionHeader = `Brain Vision Data Exchange Header File Version 1.0
; a comment=with a sign
[Common Infos]
Codepage=UTF-8
DataFile=$b.eeg
MarkerFile=a.vmrk
DataFormat=BINARY
DataOrientation=MULTIPLEXED
NumberOfChannels=2
SamplingInterval=4000
[Binary Infos]
BinaryFormat=INT_16
[Channel Infos]
Ch1=Fp1\1F7,,0.5
Ch2=Temp,,,°C
[Comment]
Ch1=not a channel
`

// brainVision writes a recording, with pairs of text replaced in its header.
func brainVision(t *testing.T, samples []byte, edits ...string) string {
	path := fileWith(t, "a.vhdr", strings.NewReplacer(edits...).Replace(brainVisionHeader))
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), "a.eeg"), samples, 0o600))
	return path
}

func TestBrainVisionLayouts(t *testing.T) {
	multiplexed := littleEndian[int16](2, 10, -4, 20)
	for name, path := range map[string]string{
		"plain":      brainVision(t, multiplexed),
		"ANSI":       brainVision(t, multiplexed, "Codepage=UTF-8\n", "", "°", "\xB0", "\n", "\r\n"),
		"CR":         brainVision(t, multiplexed, "\n", "\r"),
		"float":      brainVision(t, littleEndian[float32](2, 10, -4, 20), "INT_16", "IEEE_FLOAT_32"),
		"vectorized": brainVision(t, littleEndian[int16](2, -4, 10, 20), "MULTIPLEXED", "VECTORIZED"),
		"text":       brainVision(t, []byte("Fp1 Temp\xB0\r\n2 10\r\n-4.0 2e1\r\n"), "=BINARY", "=ASCII", "[Comment]", "[ASCII Infos]\nSkipLines=1\n[Comment]"),
		"vectorized text": brainVision(t, []byte("Fp1 2,0 -4\nTemp 10 20,0"), "=BINARY", "=ASCII", "MULTIPLEXED", "VECTORIZED",
			"[Comment]", "[ASCII Infos]\nDecimalSymbol=,\nSkipColumns=1\n[Comment]"),
		"big-endian": brainVision(t, []byte("\x00\x02\x00\x0A\xFF\xFC\x00\x14"), "INT_16", "INT_16\nUseBigEndianOrder=YES"),
	} {
		info, got := mustLoad(t, path, Options{})
		assert.Equal(t, []float64{1, 10, -2, 20}, got, name)
		assert.Equal(t, []Channel{{Name: "Fp1,F7", Unit: "µV", Rate: 250, Length: 2}, {Index: 1, Name: "Temp", Unit: "°C", Rate: 250, Length: 2}}, info.Channels, name)
		assert.Empty(t, info.Warnings, name)
	}
}

func TestBrainVisionFaultsAreNamed(t *testing.T) {
	for want, edits := range map[string][]string{
		"no such file":                      {"$b", "old"},
		"it must be BINARY or ASCII":        {"=BINARY", "=HEX"},
		"no entry for Ch3":                  {"Channels=2", "Channels=2000000000"},
		"complex samples are not supported": {"DataFormat", "DataType=FREQUENCYDOMAIN_COMPLEX\nDataFormat"},
		"DataPoints is wrong":               {"MULTIPLEXED", "VECTORIZED\nDataPoints=3"},
	} {
		_, err := Open(brainVision(t, make([]byte, 8), edits...), Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestBrainVisionSaysWhatIsNotThereOrNotKept(t *testing.T) {
	path := brainVision(t, make([]byte, 9), "DataFormat", "DataPoints=50\nDataFormat")
	markers := "[Marker Infos]\nMk1=New Segment,,1,1,0\nMk2=New Segment,,2,1,0\n"
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), "a.vmrk"), []byte(markers), 0o600))
	info, got := mustLoad(t, path, Options{})
	assert.Len(t, got, 4)
	assert.Regexp(t, "cut off after 2 rows.*incomplete last row.*2 segments", strings.Join(info.Warnings, " "))

	_, err := Convert(t.Context(), path, filepath.Join(filepath.Dir(path), "a.eeg"), Options{}, WriteOptions{Format: "f32"})
	assert.ErrorContains(t, err, "would overwrite the input")
}

func FuzzBrainVision(f *testing.F) {
	fuzzFormat(f, "vhdr", "npy", []byte(brainVisionHeader), []byte(strings.Replace(brainVisionHeader, "MULTIPLEXED", "VECTORIZED\nDataPoints=6", 1)),
		// This one is its own file of samples, so that their text is tried too.
		[]byte(strings.NewReplacer("$b.eeg", "$b.vhdr", "=BINARY", "=ASCII", "[Comment]", "[ASCII Infos]\nSkipLines=19\n[Comment]").Replace(brainVisionHeader)+"1 2\n3.5 4\n"))
}
