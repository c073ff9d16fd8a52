package recording

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tagPCM, tagFloat = 1, 3

// wavFile builds a mono file at 8 kHz, with a chunk of odd length before the samples.
func wavFile(id string, order binary.AppendByteOrder, tag, size uint16, data string) []byte {
	p := order.AppendUint32(append(order.AppendUint32([]byte(id), 0), "WAVEfmt "...), 16)
	p = order.AppendUint32(order.AppendUint16(order.AppendUint16(p, tag), 1), 8000)
	p = order.AppendUint16(order.AppendUint16(order.AppendUint32(p, 8000*uint32(size)), size), 8*size)
	p = append(order.AppendUint32(append(p, "LIST"...), 1), "x\x00data"...)
	return append(order.AppendUint32(p, uint32(len(data))), data...)
}

func TestWAVEncodingsAreScaledAndKept(t *testing.T) {
	le, be := binary.LittleEndian, binary.BigEndian
	for encoding, c := range map[string]struct {
		content []byte
		want    []float64
	}{
		"uint8":            {wavFile("RIFF", le, tagPCM, 1, "\x00\x80\xC0"), []float64{-1, 0, 0.5}},
		"int16":            {wavFile("RIFF", le, tagPCM, 2, "\x00\x80\x00\x40"), []float64{-1, 0.5}},
		"big-endian int24": {wavFile("RIFX", be, tagPCM, 3, "\xC0\x00\x00"), []float64{-0.5}},
		"int32":            {wavFile("RIFF", le, tagPCM, 4, "\xFF\xFF\xFF\x7F"), []float64{1 - 1.0/(1<<31)}},
		"float64":          {wavFile("RIFF", le, tagFloat, 8, string(littleEndian(0.1, 3))), []float64{0.1, 3}},
	} {
		in := fileWith(t, "a.wav", c.content)
		info, got := mustLoad(t, in, Options{})
		assert.Equal(t, encoding, info.Encoding)
		assert.Equal(t, c.want, got, encoding)

		out, report := convert(t, in, "b.wav", Options{})
		info, got = mustLoad(t, out, Options{})
		assert.Contains(t, encoding, info.Encoding)
		assert.Equal(t, 8000.0, info.Rate)
		assert.Equal(t, c.want, got, encoding)
		assert.Empty(t, report.Warnings)
	}
}

func TestWAVCountsClippingAndGaps(t *testing.T) {
	for _, size := range []uint16{1, 2} {
		in := fileWith(t, "a.wav", wavFile("RIFF", binary.LittleEndian, tagPCM, size, string(make([]byte, 4*size))))
		out, report := runJob(t, in, "b.wav", Options{}, nil, map[int]float32{0: 2, 1: -2, 2: nan, 3: 0.5})
		_, got := mustLoad(t, out, Options{})
		assert.Equal(t, []float64{1 - math.Ldexp(1, 1-8*int(size)), -1, 0, 0.5}, got)
		assert.Equal(t, []Loss{{Channel: "ch0", Clipped: 2, Missing: 1}}, report.Losses)
		assert.Len(t, report.Warnings, 2)
	}
}

func TestWAVRefusals(t *testing.T) {
	_, err := Open(fileWith(t, "a.wav", wavFile("RIFF", binary.LittleEndian, 7, 1, "x")), Options{})
	assert.ErrorContains(t, err, "compressed")

	out := filepath.Join(t.TempDir(), "b.wav")
	_, err = Convert(t.Context(), fileWith(t, "a.csv", "1\n2\n"), out, Options{}, WriteOptions{})
	require.ErrorContains(t, err, "--sample-rate")
	assert.NoFileExists(t, out)
}

func TestTheLengthOfAWAVFileIsAClaim(t *testing.T) {
	const tags = "LIST\x04\x00\x00\x00INFO"
	data := string(littleEndian[int16](1<<14, -1<<14, 1<<13, 0, 0, 0, 0, 1<<13))
	for _, c := range []struct {
		claimed        uint32
		after, warning string
	}{
		{16, "", ""}, {16, tags, ""}, {16, "ID3\x03\x00\x00\x00\x00\x00\x00", ""},
		{0, "", "the file holds 8 frames"}, {6, "", "the file holds 8 frames"}, {0, tags, "the file holds 8 frames"},
		{60, "", "cut off after 8 frames"}, {0x7FFFF000, tags, "cut off after 8 frames"},
		{0xFFFFFFFF, "", "gives no length"}, {17, "x", "incomplete last frame"},
	} {
		content := wavFile("RIFF", binary.LittleEndian, tagPCM, 2, data)
		binary.LittleEndian.PutUint32(content[len(content)-len(data)-4:], c.claimed)
		info, got := mustLoad(t, fileWith(t, "a.wav", append(content, c.after...)), Options{})
		assert.Equal(t, []float64{0.5, -0.5, 0.25, 0, 0, 0, 0, 0.25}, got, c)
		assert.Equal(t, c.warning == "", len(info.Warnings) == 0, c)
		assert.Contains(t, strings.Join(info.Warnings, ""), c.warning, c)
	}
}

func TestTwoOfAWAVHeadersThreeSizesMustAgree(t *testing.T) {
	const bytesPerSecondAt, frameBytesAt = 28, 32
	content := wavFile("RIFF", binary.LittleEndian, tagPCM, 2, string(littleEndian[int16](1<<14, -1<<14)))
	content[frameBytesAt] = 4
	info, got := mustLoad(t, fileWith(t, "a.wav", content), Options{})
	assert.Equal(t, []float64{0.5, -0.5}, got)
	assert.Contains(t, info.Warnings[0], "frames of 4 bytes")

	binary.LittleEndian.PutUint32(content[bytesPerSecondAt:], 32000)
	_, err := Open(fileWith(t, "a.wav", content), Options{})
	assert.ErrorContains(t, err, "contradict")
}

func TestSamplesBeyondFullScaleAreAnnounced(t *testing.T) {
	_, report := convert(t, fileWith(t, "a.csv", "5\n-10000\n"), "a.wav", Options{Rate: 8})
	assert.Contains(t, strings.Join(report.Warnings, ""), "reach 1e+04")
}
