package wav

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

func TestLargeWAVBecomesRF64(t *testing.T) {
	f := fmtChunk{stored: sample.Float32, channels: 2, rate: 48000, speakers: 3}
	e := encoder{Encoder: &rows.Encoder{Layout: f.layout()}, fmt: f, mayBeLarge: true}
	header := e.header(1 << 30)
	assert.Equal(t, "RF64", string(header[:4]))
	assert.Len(t, e.header(1), len(header))

	file := riff{format.Input{File: bytes.NewReader(header)}, binary.LittleEndian}
	read, start, claimed, err := file.findChunks(&format.Source{})
	require.NoError(t, err)
	assert.Equal(t, f, read)
	assert.Equal(t, []int64{int64(len(header)), 8 << 30}, []int64{start, claimed})
}
