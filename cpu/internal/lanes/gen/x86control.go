package main

import (
	"fmt"
	"math/bits"
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// The addresses and control flow of the x86 machine. An index is held in bytes.

// field addresses an int of layout.Call, or the pointer in one of its slices.
func (x *x86) field(name string) Mem {
	t, offset := reflect.TypeFor[layout.Call](), 0
	f, ok := t.FieldByName(name)
	if !ok {
		panic("layout.Call has no field " + name)
	}
	for depth := range f.Index {
		offset += int(t.FieldByIndex(f.Index[:depth+1]).Offset)
	}
	return Mem{Base: x.call, Disp: offset}
}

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

func (x *x86) slots(field string) index { return x.readSlots(x.field(field)) }

func (x *x86) readSlots(from Mem) index {
	r := GP64()
	MOVQ(from, r)
	SHLQ(U8(bits.TrailingZeros(uint(floatBytes*x.lanes()))), r)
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

func (x *x86) next(p pointer) index {
	const intBytes = 8
	i := x.readSlots(Mem{Base: x.variables[p]})
	ADDQ(I32(intBytes), x.variables[p])
	return i
}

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

func (x *x86) each(end index, step int, body func(index)) {
	i, top, done := GP64(), x.label("each"), x.label("done")
	XORQ(i, i)
	TESTQ(x.variables[end], x.variables[end])
	JZ(LabelRef(done))
	Label(top)
	body(index(x.declare(i)))
	ADDQ(I32(floatBytes*x.lanes()*step), i)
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
