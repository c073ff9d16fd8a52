package signalfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"
)

// sampleKind is a kind of number, by NumPy's letter for it.
type sampleKind byte

const (
	boolean  sampleKind = 'b'
	signed   sampleKind = 'i'
	unsigned sampleKind = 'u'
	floating sampleKind = 'f'
)

// sampleType is a binary number format.
type sampleType struct {
	kind      sampleKind
	size      int // bytes
	bigEndian bool
}

var (
	int16LE   = sampleType{kind: signed, size: 2}
	float32LE = sampleType{kind: floating, size: 4}
	float64LE = sampleType{kind: floating, size: 8}
)

func (t sampleType) String() string {
	name := map[sampleKind]string{signed: "int", unsigned: "uint", floating: "float"}[t.kind]
	switch {
	case t.kind == boolean:
		return "bool"
	case t.bigEndian:
		return fmt.Sprintf("big-endian %s%d", name, 8*t.size)
	}
	return fmt.Sprintf("%s%d", name, 8*t.size)
}

func (t sampleType) isInteger64() bool { return t.size == 8 && t.kind != floating }

// losslessFloat returns the smaller of float32 and float64 that holds t's values.
func (t sampleType) losslessFloat() sampleType {
	if t.size < 4 || t.size == 4 && t.kind == floating {
		return float32LE
	}
	return float64LE
}

// format spells a value of this type in the fewest digits that identify it.
func (t sampleType) format(v float64) string {
	bits, style := 8*t.losslessFloat().size, byte('g')
	if magnitude := math.Abs(v); magnitude >= 1e-4 && magnitude < 1e15 {
		style = 'f' // 'g' would write 12345678 with an exponent
	}
	return strconv.FormatFloat(v, style, -1, bits)
}

// load returns the bits of the sample at the start of p.
func (t sampleType) load(p []byte) (bits uint64) {
	switch {
	case t.bigEndian:
		for _, b := range p[:t.size] {
			bits = bits<<8 | uint64(b)
		}
		return bits
	case t.size == 8:
		return binary.LittleEndian.Uint64(p)
	case t.size == 4:
		return uint64(binary.LittleEndian.Uint32(p))
	case t.size == 3:
		return uint64(binary.LittleEndian.Uint16(p)) | uint64(p[2])<<16
	case t.size == 2:
		return uint64(binary.LittleEndian.Uint16(p))
	}
	return uint64(p[0])
}

// store is the inverse of load.
func (t sampleType) store(p []byte, bits uint64) {
	switch {
	case t.bigEndian:
		for i := range t.size {
			p[t.size-1-i] = byte(bits >> (8 * i))
		}
	case t.size == 8:
		binary.LittleEndian.PutUint64(p, bits)
	default:
		for i := range t.size {
			p[i] = byte(bits >> (8 * i))
		}
	}
}

// value returns the number that bits stand for.
func (t sampleType) value(bits uint64) float64 {
	switch {
	case t.kind == signed:
		unused := 64 - 8*t.size
		return float64(int64(bits<<unused) >> unused)
	case t.kind != floating:
		return float64(bits)
	case t.size == 8:
		return math.Float64frombits(bits)
	case t.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float64(float16.Frombits(uint16(bits)).Float32())
}

// gather sets values[i] to sample indices[i] of p. The commonest types have loops of their own.
func (t sampleType) gather(values []float64, p []byte, indices []int) {
	values = values[:len(indices)]
	switch t {
	case float64LE:
		for i, index := range indices {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(p[8*index : 8*index+8]))
		}
	case float32LE:
		for i, index := range indices {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(p[4*index : 4*index+4])))
		}
	case int16LE:
		for i, index := range indices {
			values[i] = float64(int16(binary.LittleEndian.Uint16(p[2*index : 2*index+2])))
		}
	default:
		for i, index := range indices {
			values[i] = t.value(t.load(p[index*t.size:]))
		}
	}
}

// limits returns the range of an integer type. For 64 bits, the top is the last float64 inside it.
func (t sampleType) limits() (low, high float64) {
	count := float64(uint64(1)<<(8*t.size-1)) * 2
	switch t.kind {
	case boolean:
		return 0, 1
	case signed:
		low = -count / 2
	}
	return low, math.Floor(math.Nextafter(low+count, 0))
}

// bits returns the nearest sample to v, and counts in loss what the type cannot hold.
func (t sampleType) bits(v float64, loss *Loss) uint64 {
	switch {
	case t.kind == signed:
		low, high := t.limits()
		return uint64(int64(quantise(v, 0, low, high, loss)))
	case t.kind != floating:
		low, high := t.limits()
		return uint64(quantise(v, 0, low, high, loss))
	case t.size == 8:
		return math.Float64bits(v)
	case t.size == 4:
		return uint64(math.Float32bits(float32(clipFinite(v, math.MaxFloat32, loss))))
	}
	const maxFloat16 = 65504
	return uint64(float16.Fromfloat32(float32(clipFinite(v, maxFloat16, loss))).Bits())
}

// quantise rounds v to an integer from low to high. NaN becomes the integer nearest to zero's place.
func quantise(v, zero, low, high float64, loss *Loss) float64 {
	if math.IsNaN(v) {
		loss.Missing++
		v = zero
	} else if r := math.RoundToEven(v); r < low || r > high {
		loss.Clipped++
	}
	return min(max(math.RoundToEven(v), low), high)
}

// clipFinite keeps a finite value from overflowing to infinity in a narrower float.
func clipFinite(v, limit float64, loss *Loss) float64 {
	if math.Abs(v) > limit && !math.IsInf(v, 0) {
		loss.Clipped++
		return math.Copysign(limit, v)
	}
	return v
}
