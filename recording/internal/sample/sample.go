// Package sample converts between numbers and the binary types that files store them in.
package sample

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Kind is a kind of number, by NumPy's letter for it.
type Kind byte

// The kinds.
const (
	Bool     Kind = 'b'
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
	Float    Kind = 'f'
)

// Type is a binary number format.
type Type struct {
	Kind      Kind
	Size      int // bytes
	BigEndian bool
}

// The commonest types, which are little-endian.
var (
	Int16   = Type{Kind: Signed, Size: 2}
	Float32 = Type{Kind: Float, Size: 4}
	Float64 = Type{Kind: Float, Size: 8}
)

func (t Type) String() string {
	name := map[Kind]string{Signed: "int", Unsigned: "uint", Float: "float"}[t.Kind]
	switch {
	case t.Kind == Bool:
		return "bool"
	case t.BigEndian:
		return fmt.Sprintf("big-endian %s%d", name, 8*t.Size)
	}
	return fmt.Sprintf("%s%d", name, 8*t.Size)
}

// IsInteger64 reports whether a float64 may round the type's values.
func (t Type) IsInteger64() bool { return t.Size == 8 && t.Kind != Float }

// LosslessFloat returns the smaller of float32 and float64 that holds t's values.
func (t Type) LosslessFloat() Type {
	if t.Size < 4 || t.Size == 4 && t.Kind == Float {
		return Float32
	}
	return Float64
}

// Format spells a value of this type in the fewest digits that identify it.
func (t Type) Format(v float64) string {
	bits, style := 8*t.LosslessFloat().Size, byte('g')
	if magnitude := math.Abs(v); magnitude >= 1e-4 && magnitude < 1e15 {
		style = 'f' // 'g' would write 12345678 with an exponent
	}
	return strconv.FormatFloat(v, style, -1, bits)
}

// Load returns the bits of the sample at the start of p.
func (t Type) Load(p []byte) (bits uint64) {
	switch {
	case t.BigEndian:
		for _, b := range p[:t.Size] {
			bits = bits<<8 | uint64(b)
		}
		return bits
	case t.Size == 8:
		return binary.LittleEndian.Uint64(p)
	case t.Size == 4:
		return uint64(binary.LittleEndian.Uint32(p))
	case t.Size == 3:
		return uint64(binary.LittleEndian.Uint16(p)) | uint64(p[2])<<16
	case t.Size == 2:
		return uint64(binary.LittleEndian.Uint16(p))
	}
	return uint64(p[0])
}

// Store is the inverse of Load.
func (t Type) Store(p []byte, bits uint64) {
	switch {
	case t.BigEndian:
		for i := range t.Size {
			p[t.Size-1-i] = byte(bits >> (8 * i))
		}
	case t.Size == 8:
		binary.LittleEndian.PutUint64(p, bits)
	default:
		for i := range t.Size {
			p[i] = byte(bits >> (8 * i))
		}
	}
}

// Value returns the number that bits stand for.
func (t Type) Value(bits uint64) float64 {
	switch {
	case t.Kind == Signed:
		unused := 64 - 8*t.Size
		return float64(int64(bits<<unused) >> unused)
	case t.Kind != Float:
		return float64(bits)
	case t.Size == 8:
		return math.Float64frombits(bits)
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float64(float16.Frombits(uint16(bits)).Float32())
}

// Gather sets values[i] to sample indices[i] of p. The commonest types have loops of their own.
func (t Type) Gather(values []float64, p []byte, indices []int) {
	values = values[:len(indices)]
	switch t {
	case Float64:
		for i, index := range indices {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(p[8*index : 8*index+8]))
		}
	case Float32:
		for i, index := range indices {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(p[4*index : 4*index+4])))
		}
	case Int16:
		for i, index := range indices {
			values[i] = float64(int16(binary.LittleEndian.Uint16(p[2*index : 2*index+2])))
		}
	default:
		for i, index := range indices {
			values[i] = t.Value(t.Load(p[index*t.Size:]))
		}
	}
}

// Limits returns the range of an integer type. For 64 bits, the top is the last float64 inside it.
func (t Type) Limits() (low, high float64) {
	count := float64(uint64(1)<<(8*t.Size-1)) * 2
	switch t.Kind {
	case Bool:
		return 0, 1
	case Signed:
		low = -count / 2
	}
	return low, math.Floor(math.Nextafter(low+count, 0))
}

// Bits returns the nearest sample to v, and counts in loss what the type cannot hold.
func (t Type) Bits(v float64, loss *Loss) uint64 {
	switch {
	case t.Kind == Signed:
		low, high := t.Limits()
		return uint64(int64(Quantise(v, 0, low, high, loss)))
	case t.Kind != Float:
		low, high := t.Limits()
		return uint64(Quantise(v, 0, low, high, loss))
	case t.Size == 8:
		return math.Float64bits(v)
	case t.Size == 4:
		return uint64(math.Float32bits(float32(clipFinite(v, math.MaxFloat32, loss))))
	}
	const maxFloat16 = 65504
	return uint64(float16.Fromfloat32(float32(clipFinite(v, maxFloat16, loss))).Bits())
}

// Quantise rounds v to an integer from low to high. NaN becomes the integer nearest to zero's place.
func Quantise(v, zero, low, high float64, loss *Loss) float64 {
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
