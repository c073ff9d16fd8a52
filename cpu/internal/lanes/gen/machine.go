package main

import (
	"reflect"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// machine is an instruction set: all that the step needs of one. Each method writes code, and those that return
// a variable make a new one.
type machine interface {
	vectors
	addresses
	control

	// function writes a function of one *layout.Call.
	function(name string, body func())
	// lanes is the number of float32 in a vector, and registers the number of vectors that can be live at once.
	lanes() int
	registers() int
}

// shuffler is a machine that can move values between lanes, and so can lay its vectors along one filter.
// A quad is four neighbouring lanes.
type shuffler interface {
	machine

	// spread fills each quad with its own element i.
	spread(a value, i int) vec
	// addPairs gives, in each quad, a₀ + a₁, a₂ + a₃, b₀ + b₁ and b₂ + b₃.
	addPairs(a, b vec) vec
	// addQuads lists the quads of a and then those of b, and adds the first two, the next two, and so on.
	addQuads(a, b vec) vec
}

// The kinds of variable. Each is a number, by which a machine finds its register.
type (
	// vec has a float32 for each lane.
	vec int
	// mask is a set of lanes.
	mask int
	// pointer is an address.
	pointer int
	// index is a distance in memory. The zero value is no distance.
	index int
)

// memory is the vector that lies an index and some float32s past a pointer.
type memory struct {
	base   pointer
	index  index
	floats int
	// repeats is 0 for a whole vector. Otherwise the memory has this many float32s, 1 or a quad, which a load
	// repeats across the lanes. A store takes a single float32 from the first lane.
	repeats int
}

func (m memory) plus(i index) memory {
	m.index = i
	return m
}

// value is a vec or memory.
type value interface{ isValue() }

func (vec) isValue()    {}
func (memory) isValue() {}

type operation int

// least and greatest give their second operand if either is NaN.
const (
	plus operation = iota
	minus
	times
	over
	least
	greatest
)

type predicate int

// All but unordered are false if either side is NaN.
const (
	equal predicate = iota
	less
	atMost
	greater
	unordered
)

type vectors interface {
	constant(v float32) vec
	load(from value) vec
	assign(to vec, from value)
	store(to memory, from value)

	binary(op operation, a, b value) vec
	abs(a value) vec
	sqrt(a value) vec
	// fraction is the distance from the nearest integer, from −0.5 to 0.5.
	fraction(a vec) vec
	// timesPowerOfTwo is a · 2ⁿ for a whole number n. The result must be normal.
	timesPowerOfTwo(a, n vec) vec
	// addProduct does sum += a b, subProduct sum −= a b.
	addProduct(sum vec, a, b value)
	subProduct(sum vec, a, b value)
	// horner gives sum x + c, and may overwrite sum.
	horner(sum, x vec, c value) vec
	// flush zeroes a value that is about to decay into the denormals, unless the processor does so itself.
	flush(a vec) vec

	compare(a value, p predicate, b value) mask
	both(a, b mask) mask
	// choose is a in the lanes of m, and b in the others.
	choose(m mask, a, b value) vec
}

// addresses reach the fields of the layout.Call by name.
type addresses interface {
	// slice points to the start of a field that is a slice. distance reads one that is an int, and counts
	// units of some float32s.
	slice(field string) pointer
	distance(field string, unit int) index
	set(field string, v int)
	increase(field string, by int)

	pointTo(m memory) pointer
	advance(p pointer, floats int)
	advanceBy(p pointer, i index)
	// next reads an int of a slice as a distance, and moves p on to the one after it.
	next(p pointer, unit int) index
	// prefetch asks for memory that will soon be read. It need not exist.
	prefetch(m memory)
}

// offsetOf finds an int of layout.Call, or the pointer in one of its slices.
func offsetOf(field string) (bytes int) {
	t := reflect.TypeFor[layout.Call]()
	f, ok := t.FieldByName(field)
	if !ok {
		panic("layout.Call has no field " + field)
	}
	for depth := range f.Index {
		bytes += int(t.FieldByIndex(f.Index[:depth+1]).Offset)
	}
	return bytes
}

// condition compares a field with a number or, if it names no field, asks whether a mask has any lane.
type condition struct {
	field   string
	value   int
	lanes   mask
	negated bool
}

func is(field string, v int) condition    { return condition{field: field, value: v} }
func isNot(field string, v int) condition { return condition{field: field, value: v, negated: true} }
func anyOf(m mask) condition              { return condition{lanes: m} }

type control interface {
	comment(text string)
	// branch runs one of two bodies. otherwise may be nil.
	branch(c condition, then, otherwise func())
	// between runs body for i = first, first + step … below end. The step is in float32s. If end is not 0, it is
	// past first.
	between(first, end index, step int, body func(i index))
	// loop repeats body until it leaves.
	loop(body func(leaveIf func(condition)))
}
