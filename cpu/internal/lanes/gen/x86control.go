package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The addresses and control flow of the x86 machine. An index is held in bytes.

func (x *x86) field(name string) Mem { return Mem{Base: x.call, Disp: offsetOf(name)} }

func (x *x86) address(m memory) Mem {
	address := Mem{Base: x.variables[m.base], Disp: floatBytes * m.floats}
	if m.index != 0 {
		address = address.Idx(x.variables[m.index], 1)
	}
	return address
}

func (x *x86) slice(field string) pointer {
	r := GP64()
	MOVQ(x.field(field), r)
	return pointer(x.declare(r))
}

func (x *x86) distance(field string, unit int) index { return x.readDistance(x.field(field), unit) }

func (x *x86) readDistance(from Mem, unit int) index {
	r := GP64()
	MOVQ(from, r)
	SHLQ(U8(bits.TrailingZeros(uint(floatBytes*unit))), r)
	return index(x.declare(r))
}

func (x *x86) set(field string, v int)       { MOVQ(I32(v), x.field(field)) }
func (x *x86) increase(field string, by int) { ADDQ(I32(by), x.field(field)) }

func (x *x86) pointTo(m memory) pointer {
	r := GP64()
	LEAQ(x.address(m), r)
	return pointer(x.declare(r))
}

func (x *x86) advance(p pointer, floats int) { ADDQ(I32(floatBytes*floats), x.variables[p]) }

func (x *x86) advanceBy(p pointer, i index) { ADDQ(x.variables[i], x.variables[p]) }

func (x *x86) next(p pointer, unit int) index {
	i := x.readDistance(Mem{Base: x.variables[p]}, unit)
	ADDQ(I32(intBytes), x.variables[p])
	return i
}

// prefetch fills the second cache only. With blocks of one on Zen 4, filling the first too loses a fifth of the speed.
func (x *x86) prefetch(m memory) { PREFETCHT1(x.address(m)) }

func (x *x86) comment(text string) { Comment(text) }

func (x *x86) label(name string) string {
	x.labels++
	return fmt.Sprint(name, x.labels)
}

func (x *x86) jumpIf(c condition, label string) {
	// Each test sets the zero flag: for a field if it has the value, and for a mask if it is empty.
	onZero := c.negated
	switch {
	case c.field != "":
		CMPQ(x.field(c.field), U8(c.value))
		onZero = !c.negated
	case x.wide:
		KORTESTW(x.variables[c.lanes], x.variables[c.lanes])
	default:
		VTESTPS(x.variables[c.lanes], x.variables[c.lanes])
	}
	if onZero {
		JE(LabelRef(label))
	} else {
		JNE(LabelRef(label))
	}
}

func (x *x86) branch(c condition, then, otherwise func()) {
	skip := x.label("skip")
	c.negated = !c.negated
	x.jumpIf(c, skip)
	then()
	if otherwise == nil {
		Label(skip)
		return
	}
	end := x.label("end")
	JMP(LabelRef(end))
	Label(skip)
	otherwise()
	Label(end)
}

func (x *x86) between(first, end index, step int, body func(index)) {
	i, top, done := GP64(), x.label("each"), x.label("done")
	if first == 0 {
		XORQ(i, i)
	} else {
		MOVQ(x.variables[first], i)
	}
	TESTQ(x.variables[end], x.variables[end])
	JZ(LabelRef(done))
	Label(top)
	body(index(x.declare(i)))
	ADDQ(I32(floatBytes*step), i)
	CMPQ(i, x.variables[end])
	JB(LabelRef(top))
	Label(done)
}

func (x *x86) loop(body func(func(condition))) {
	top, done := x.label("loop"), x.label("done")
	Label(top)
	body(func(c condition) { x.jumpIf(c, done) })
	JMP(LabelRef(top))
	Label(done)
}
