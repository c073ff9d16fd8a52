package main

import (
	"fmt"
	"math/bits"
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// kernel has the addressing and control flow of one generated function.
type kernel struct {
	isa
	call, group, scratch reg.Register
	labels               int
}

func newKernel(set isa) *kernel {
	k := &kernel{isa: set, call: Load(Param("call"), GP64())}
	k.group, k.scratch = k.get("Group"), k.get("Scratch")
	return k
}

// field addresses an int of layout.Call, or the pointer in one of its slices.
func (k *kernel) field(name string) Mem {
	t, offset := reflect.TypeFor[layout.Call](), 0
	f, ok := t.FieldByName(name)
	if !ok {
		panic("layout.Call has no field " + name)
	}
	for depth := range f.Index {
		offset += int(t.FieldByIndex(f.Index[:depth+1]).Offset)
	}
	return Mem{Base: k.call, Disp: offset}
}

func (k *kernel) get(name string) reg.Register { return copyOf(k.field(name)) }

func copyOf(a Op) reg.Register {
	r := GP64()
	MOVQ(a, r)
	return r
}

// bytes turns a count of slots into bytes, in a new register.
func (k *kernel) bytes(slots Op) reg.Register {
	r := copyOf(slots)
	SHLQ(U8(bits.TrailingZeros(uint(k.size()))), r)
	return r
}

// past points the number of slots in a field past base.
func (k *kernel) past(base Op, field string) reg.Register {
	r := k.bytes(k.field(field))
	ADDQ(base, r)
	return r
}

func (k *kernel) slot(base reg.Register, i int) Mem { return Mem{Base: base, Disp: i * k.size()} }

// state is a slot of the group, and local one of the scratch.
func (k *kernel) state(i int) Mem { return k.slot(k.group, i) }
func (k *kernel) local(i int) Mem { return k.slot(k.scratch, i) }

func (k *kernel) address(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

func (k *kernel) advance(r reg.Register, slots int) { ADDQ(I32(slots*k.size()), r) }

func (k *kernel) zero() vec { return k.load(k.local(layout.Zero)) }

// keep is a in the lanes of m, and 0 in the others.
func (k *kernel) keep(m mask, a Op) vec { return k.choose(m, a, k.local(layout.Zero)) }

func (k *kernel) abs(a Op) vec { return k.binary(VANDPS, a, k.local(layout.AbsMask)) }

func (k *kernel) finite(a Op) mask { return k.compare(k.abs(a), atMost, k.local(layout.Largest)) }

func (k *kernel) label(name string) string {
	k.labels++
	return fmt.Sprint(name, k.labels)
}

// unless emits body, to be jumped over on a condition of the flags.
func (k *kernel) unless(jump func(Op), body func()) {
	end := k.label("skip")
	jump(LabelRef(end))
	body()
	Label(end)
}

// when emits body, to run if a field has the given value.
func (k *kernel) when(field string, value int, body func()) {
	CMPQ(k.field(field), U8(value))
	k.unless(JNE, body)
}

// repeat emits body, to run count times, which may be 0.
func (k *kernel) repeat(count Op, body func()) {
	left, top := copyOf(count), k.label("loop")
	TESTQ(left, left)
	k.unless(JZ, func() {
		Label(top)
		body()
		DECQ(left)
		JNZ(LabelRef(top))
	})
}

// element addresses the current feature of a vector.
type element func(vector reg.Register) Mem

// eachFeature emits body for each of the padded features, a panel of them in each pass of the loop.
// u is the feature's place in its panel.
func (k *kernel) eachFeature(body func(u int, at element)) {
	offset, end, top := GP64(), k.bytes(k.field("Padded")), k.label("features")
	XORQ(offset, offset)
	Label(top)
	for u := range layout.Panel {
		body(u, func(vector reg.Register) Mem { return k.slot(vector, u).Idx(offset, 1) })
	}
	k.advance(offset, layout.Panel)
	CMPQ(offset, end)
	JB(LabelRef(top))
}

// sum is an inner product in several parts, so that a multiply-add need not wait for the one before.
type sum []vec

func (k *kernel) newSum(parts int) sum {
	s := make(sum, parts)
	for i := range s {
		s[i] = k.zero()
	}
	return s
}

func (s sum) part(u int) vec { return s[u%len(s)] }

func (k *kernel) total(s sum) vec {
	if len(s) == 1 {
		return s[0]
	}
	return k.add(k.total(s[:len(s)/2]), k.total(s[len(s)/2:]))
}

func (k *kernel) dot(a, b reg.Register) vec {
	s := k.newSum(layout.Panel)
	k.eachFeature(func(u int, at element) { k.addProduct(s.part(u), at(a), at(b)) })
	return k.total(s)
}
