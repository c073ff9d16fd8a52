package launch

import (
	"math"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
)

// The binding passes no structs, and reads 8 bytes for each argument of a kernel. So each field of a Launch is
// an argument of that size. A value of four bytes is in the low half, which comes first in memory.
type (
	// Int is an int.
	Int uint64
	// Float is a float.
	Float uint64
	// Floats is a float* on the device.
	Floats uint64
	// ConstFloats is a const float* on the device.
	ConstFloats uint64
	// ConstInts is a const int* on the device.
	ConstInts uint64
	// ConstSpans is a const Span* on the device.
	ConstSpans uint64
	// ConstPlans is a const Plan* on the device.
	ConstPlans uint64
	// ConstCandidates is a const Candidate* on the device.
	ConstCandidates uint64
	// ConstPupils is a const Pupil* on the device.
	ConstPupils uint64
	// States is a State* on the device.
	States uint64
)

func newFloat(v float64) Float { return Float(math.Float32bits(float32(v))) }

func newBool(v bool) Int {
	if v {
		return 1
	}
	return 0
}

// Arguments returns the fields in order.
func (l *Launch) Arguments() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(l)), unsafe.Sizeof(*l)/8)
}

// Arguments returns the fields in order.
func (a *Arbitration) Arguments() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(a)), unsafe.Sizeof(*a)/8)
}

// Arguments returns the fields in order.
func (c *Cancellation) Arguments() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(c)), unsafe.Sizeof(*c)/8)
}

// Words returns the memory of some values as the words that are copied to a device.
func Words[T int32 | Span | Change | Pupil | arbiter.Plan | arbiter.Candidate](values []T) []float32 {
	var one T
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)/4))
}
