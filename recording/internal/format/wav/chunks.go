package wav

import (
	"encoding/binary"
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// riff is a file of chunks, each an identifier, a length and that many bytes, padded to an even number.
type riff struct {
	format.Input
	order binary.ByteOrder
}

func (r riff) chunkAt(offset int64) (id string, length int64, ok bool) {
	var head [chunkHeaderBytes]byte
	_, err := r.File.ReadAt(head[:], offset)
	return string(head[:4]), int64(r.order.Uint32(head[4:])), err == nil
}

// findChunks returns the format, where the samples start, and the bytes of them that the header claims, or Unknown.
func (r riff) findChunks(s *format.Source) (f fmtChunk, start, claimed int64, err error) {
	var buffer [fmtBytes]byte
	length64 := int64(format.Unknown)
	for offset := int64(riffHeaderBytes); start == 0 || f.channels == 0; {
		id, length, ok := r.chunkAt(offset)
		if !ok {
			return f, 0, 0, errors.New("the file is cut off or damaged: it ends before its fmt and data chunks are found")
		}
		offset += chunkHeaderBytes
		switch id {
		case "fmt ":
			body := buffer[:min(length, fmtBytes)]
			if _, err = r.File.ReadAt(body, offset); err == nil {
				f, err = parseFmt(body, r.order, s)
			}
		case "ds64":
			_, err = r.File.ReadAt(buffer[:16], offset)
			length64 = int64(min(r.order.Uint64(buffer[8:]), math.MaxInt64/2))
		case "data":
			start, claimed = offset, length
			if length == sizeElsewhere {
				claimed, length = length64, max(length64, 0)
			}
		}
		if err != nil {
			return f, 0, 0, err
		}
		offset += length + length%2
	}
	return f, start, claimed, nil
}

// endOfSamples believes the claimed length if the file ends there or goes on with a chunk or tag. Otherwise the
// samples run to the file's end, or to the chunks that close it.
func (r riff) endOfSamples(start, claimed int64) int64 {
	end := start + claimed
	padded := end + claimed%2
	if claimed != format.Unknown && (end == r.Size || padded == r.Size || r.startsChunk(padded) || r.startsChunk(end)) {
		return end
	}
	const searched = 64 << 10
	from := max(start, r.Size-searched)
	tail := make([]byte, r.Size-from)
	if _, err := r.File.ReadAt(tail, from); err != nil {
		return r.Size
	}
	for _, match := range closingChunk.FindAllIndex(tail, -1) {
		if r.chunksReachEnd(from + int64(match[0])) {
			return from + int64(match[0])
		}
	}
	return r.Size
}

var (
	// closingChunk matches the chunks that programs put after the samples.
	closingChunk = regexp.MustCompile(`LIST|id3 |ID3 |cue |smpl|bext|iXML|_PMX`)
	chunkID      = regexp.MustCompile(`^\w[\w ]{3}$`)
)

func (r riff) startsChunk(offset int64) bool {
	const id3v1Bytes = 128
	id, length, ok := r.chunkAt(offset)
	isTag := strings.HasPrefix(id, "ID3") || strings.HasPrefix(id, "TAG") && r.Size-offset == id3v1Bytes
	fits := offset+chunkHeaderBytes+length <= r.Size
	return ok && (isTag || closingChunk.MatchString(id) || chunkID.MatchString(id) && fits)
}

func (r riff) chunksReachEnd(offset int64) bool {
	for r.startsChunk(offset) {
		_, length, _ := r.chunkAt(offset)
		end := offset + chunkHeaderBytes + length
		offset = end + length%2
		if end == r.Size || offset == r.Size {
			return true
		}
	}
	return false
}
