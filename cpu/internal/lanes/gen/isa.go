package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa hides the differences between AVX-512 and AVX2 behind expressions. Each returns a new register, and
// takes registers or memory.
type isa struct{ lanes int }

type vec = reg.VecVirtual

// mask is a set of lanes: a K register under AVX-512, and a vector of all-ones or zeros under AVX2.
type mask struct{ Op }

func (s isa) wide() bool { return s.lanes == 16 }

// size is the bytes in a slot.
func (s isa) size() int { return 4 * s.lanes }

func (s isa) vec() vec {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) load(a Op) vec {
	v := s.vec()
	VMOVUPS(a, v)
	return v
}

func (s isa) inRegister(a Op) Op {
	if IsMem(a) {
		return s.load(a)
	}
	return a
}

func (s isa) store(to Mem, a Op) { VMOVUPS(s.inRegister(a), to) }

func (s isa) binary(instruction func(...Op), a, b Op) vec {
	a, v := s.inRegister(a), s.vec()
	instruction(b, a, v)
	return v
}

func (s isa) add(a, b Op) vec { return s.binary(VADDPS, a, b) }
func (s isa) sub(a, b Op) vec { return s.binary(VSUBPS, a, b) }
func (s isa) mul(a, b Op) vec { return s.binary(VMULPS, a, b) }
func (s isa) div(a, b Op) vec { return s.binary(VDIVPS, a, b) }

// min and max give b if either is NaN.
func (s isa) min(a, b Op) vec { return s.binary(VMINPS, a, b) }
func (s isa) max(a, b Op) vec { return s.binary(VMAXPS, a, b) }

// clamp never gives NaN.
func (s isa) clamp(a, low, high Op) vec { return s.min(s.max(a, low), high) }

func (s isa) sqrt(a Op) vec {
	v := s.vec()
	VSQRTPS(a, v)
	return v
}

// addProduct does sum += a b, and subProduct sum −= a b, with one rounding.
func (s isa) addProduct(sum vec, a, b Op) { VFMADD231PS(b, s.inRegister(a), sum) }
func (s isa) subProduct(sum vec, a, b Op) { VFNMADD231PS(b, s.inRegister(a), sum) }

// fma is a b + c.
func (s isa) fma(a, b, c Op) vec {
	v := s.load(c)
	s.addProduct(v, a, b)
	return v
}

// fraction replaces a with its distance from the nearest integer, from −0.5 to 0.5.
func (s isa) fraction(a vec) {
	const nearestQuietly = 8
	if s.wide() {
		VREDUCEPS(U8(nearestQuietly), a, a)
		return
	}
	whole := s.vec()
	VROUNDPS(U8(nearestQuietly), a, whole)
	VSUBPS(whole, a, a)
}

// The predicates of VCMPPS. All but unordered are false if a side is NaN.
const (
	equal     = 0x00
	unordered = 0x03
	less      = 0x11
	atMost    = 0x12
	greater   = 0x1e
)

func (s isa) newMask() mask {
	if s.wide() {
		return mask{K()}
	}
	return mask{YMM()}
}

func (s isa) compare(a Op, predicate U8, b Op) mask {
	a, m := s.inRegister(a), s.newMask()
	VCMPPS(predicate, b, a, m.Op)
	return m
}

func (s isa) both(a, b mask) mask {
	m := s.newMask()
	if s.wide() {
		KANDW(a.Op, b.Op, m.Op)
	} else {
		VANDPS(a.Op, b.Op, m.Op)
	}
	return m
}

// choose is a in the lanes of m, and b in the others.
func (s isa) choose(m mask, a, b Op) vec {
	v := s.load(b)
	if s.wide() {
		VMOVUPS(a, m.Op, v)
	} else {
		VBLENDVPS(m.Op, a, v, v)
	}
	return v
}

// testAny sets the zero flag if m is empty.
func (s isa) testAny(m mask) {
	if s.wide() {
		KORTESTW(m.Op, m.Op)
	} else {
		VTESTPS(m.Op, m.Op)
	}
}
