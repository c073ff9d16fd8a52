package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// x86 is the machine for AVX-512 or AVX2, written through avo. The two differ only in width, and give the same bits.
type x86 struct {
	// wide is AVX-512.
	wide bool
	// variables has the register of each. The first is unused, for the index that is no distance.
	variables []reg.Register
	call      reg.Register
	labels    int
	// constants are shared by all the functions of a file.
	constants map[uint32]Mem
}

func (x *x86) lanes() int {
	if x.wide {
		return 16
	}
	return 8
}

func (x *x86) registers() int { return 2 * x.lanes() }

func (x *x86) function(name string, body func()) {
	TEXT(name, NOSPLIT, "func(call *byte)")
	x.variables = []reg.Register{nil}
	x.call = Load(Param("call"), GP64())
	restore := flushDenormals()
	body()
	restore()
	VZEROUPPER()
	RET()
}

// flushDenormals makes the processor take denormal inputs and results for zero. A silent channel decays
// into them, and they can cost a hundred cycles an instruction.
func flushDenormals() (restore func()) {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved, wanted, mode := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(saved)
	MOVL(saved, mode)
	ORL(U32(flushToZero|denormalsAreZero), mode)
	MOVL(mode, wanted)
	VLDMXCSR(wanted)
	return func() { VLDMXCSR(saved) }
}

func (x *x86) flush(a vec) vec { return a }

// declare returns the number of a new variable.
func (x *x86) declare(r reg.Register) int {
	x.variables = append(x.variables, r)
	return len(x.variables) - 1
}

func (x *x86) newVec() (vec, reg.Register) {
	var r reg.Register = YMM()
	if x.wide {
		r = ZMM()
	}
	return vec(x.declare(r)), r
}

// newMask is a K register under AVX-512, and a vector of all-ones or zeros under AVX2.
func (x *x86) newMask() (mask, reg.Register) {
	var r reg.Register = YMM()
	if x.wide {
		r = K()
	}
	return mask(x.declare(r)), r
}

// operand is a value as an instruction's one operand that may be memory.
func (x *x86) operand(a value) Op {
	if m, ok := a.(memory); ok && m.repeats == 0 {
		return x.address(m)
	}
	return x.register(a)
}

func (x *x86) register(a value) Op {
	if v, ok := a.(vec); ok {
		return x.variables[v]
	}
	return x.variables[x.load(a)]
}

func (x *x86) constant(v float32) vec { return x.bits(math.Float32bits(v)) }

func (x *x86) bits(bits uint32) vec {
	if bits == 0 {
		v, r := x.newVec()
		VXORPS(r, r, r)
		return v
	}
	if _, ok := x.constants[bits]; !ok {
		x.constants[bits] = ConstData(fmt.Sprintf("bits%08x", bits), U32(bits))
	}
	v, r := x.newVec()
	VBROADCASTSS(x.constants[bits], r)
	return v
}

func (x *x86) load(from value) vec {
	v, _ := x.newVec()
	x.assign(v, from)
	return v
}

func (x *x86) assign(to vec, from value) {
	m, _ := from.(memory)
	switch {
	case m.repeats == 1:
		VBROADCASTSS(x.address(m), x.variables[to])
	case m.repeats == layout.Quad && x.wide:
		VBROADCASTF32X4(x.address(m), x.variables[to])
	case m.repeats == layout.Quad:
		VBROADCASTF128(x.address(m), x.variables[to])
	default:
		VMOVUPS(x.operand(from), x.variables[to])
	}
}

func (x *x86) store(to memory, from value) {
	if to.repeats == 1 {
		VMOVSS(x.register(from).(reg.VecVirtual).AsX(), x.address(to))
		return
	}
	VMOVUPS(x.register(from), x.address(to))
}

func (x *x86) binary(op operation, a, b value) vec {
	instructions := [...]func(...Op){plus: VADDPS, minus: VSUBPS, times: VMULPS, over: VDIVPS, least: VMINPS, greatest: VMAXPS}
	v, r := x.newVec()
	instructions[op](x.operand(b), x.register(a), r)
	return v
}

func (x *x86) abs(a value) vec {
	allButSign := x.bits(math.MaxInt32)
	v, r := x.newVec()
	VANDPS(x.operand(a), x.variables[allButSign], r)
	return v
}

func (x *x86) sqrt(a value) vec {
	v, r := x.newVec()
	VSQRTPS(x.operand(a), r)
	return v
}

func (x *x86) fraction(a vec) vec {
	const nearestQuietly = 8
	v, r := x.newVec()
	if x.wide {
		VREDUCEPS(U8(nearestQuietly), x.variables[a], r)
		return v
	}
	VROUNDPS(U8(nearestQuietly), x.variables[a], r)
	return x.binary(minus, a, v)
}

func (x *x86) timesPowerOfTwo(a, n vec) vec {
	v, r := x.newVec()
	VCVTPS2DQ(x.variables[n], r)
	VPSLLD(U8(mantissaBits), r, r)
	VPADDD(x.variables[a], r, r)
	return v
}

func (x *x86) addProduct(sum vec, a, b value) {
	if m, ok := b.(memory); ok && m.repeats == 1 && x.wide {
		VFMADD231PS_BCST(x.address(m), x.register(a), x.variables[sum])
		return
	}
	VFMADD231PS(x.operand(b), x.register(a), x.variables[sum])
}

func (x *x86) subProduct(sum vec, a, b value) {
	VFNMADD231PS(x.operand(b), x.register(a), x.variables[sum])
}

func (x *x86) horner(sum, by vec, c value) vec {
	VFMADD213PS(x.operand(c), x.variables[by], x.variables[sum])
	return sum
}

func (x *x86) compare(a value, p predicate, b value) mask {
	predicates := [...]U8{equal: 0x00, less: 0x11, atMost: 0x12, greater: 0x1e, unordered: 0x03}
	m, r := x.newMask()
	VCMPPS(predicates[p], x.operand(b), x.register(a), r)
	return m
}

func (x *x86) both(a, b mask) mask {
	m, r := x.newMask()
	if x.wide {
		KANDW(x.variables[a], x.variables[b], r)
	} else {
		VANDPS(x.variables[a], x.variables[b], r)
	}
	return m
}

func (x *x86) choose(m mask, a, b value) vec {
	v := x.load(b)
	if x.wide {
		VMOVUPS(x.operand(a), x.variables[m], x.variables[v])
	} else {
		VBLENDVPS(x.variables[m], x.operand(a), x.variables[v], x.variables[v])
	}
	return v
}

// These select elements of a quad, or quads of a register, two bits for each.
const evens, odds, everyOne = 0b10_00_10_00, 0b11_01_11_01, 0b01_01_01_01

func (x *x86) spread(a value, i int) vec {
	v, r := x.newVec()
	VPERMILPS(U8(i*everyOne), x.operand(a), r)
	return v
}

// addShuffled adds what a shuffle picks from a and b under one selector to what it picks under another.
func (x *x86) addShuffled(shuffle func(...Op), first, second U8, a, b vec) vec {
	pick := func(selector U8) vec {
		v, r := x.newVec()
		shuffle(selector, x.variables[b], x.variables[a], r)
		return v
	}
	return x.binary(plus, pick(first), pick(second))
}

func (x *x86) addPairs(a, b vec) vec { return x.addShuffled(VSHUFPS, evens, odds, a, b) }

func (x *x86) addQuads(a, b vec) vec {
	if x.wide {
		return x.addShuffled(VSHUFF32X4, evens, odds, a, b)
	}
	const lowHalves, highHalves = 0x20, 0x31
	return x.addShuffled(func(o ...Op) { VPERM2F128(o[0], o[1], o[2], o[3]) }, lowHalves, highHalves, a, b)
}
