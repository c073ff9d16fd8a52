package main

import (
	"maps"
	"math/bits"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// The addresses of the NEON machine. An index is held in bytes.

// The instructions on general registers, and those that reach memory.
const (
	addGeneral, orrGeneral = 0x8b000000, 0xaa000000
	addNumber, subNumber   = 0x91000000, 0xd1000000
	movz, movkHigh         = 0x52800000, 0x72a00000

	ldrGeneral, strGeneral = 0xf9400000, 0xf9000000
	ldrVector, strVector   = 0x3dc00000, 0x3d800000
	ldp, stp               = 0xad400000, 0xad000000
	ld1r, strFloat, prfm   = 0x4d40c800, 0xbd000000, 0xf9800000
)

const vectorBytes = floatBytes * layout.Quad

// twelveBits is the field in which most instructions take a number.
func twelveBits(v int) uint32 {
	if v < 0 || v >= 1<<12 {
		panic("a number does not fit its instruction")
	}
	return uint32(v) << 10
}

func (n *neon) newGeneral(opcode uint32, sources ...variable) variable {
	v := n.declare(general)
	n.emit(opcode, append([]variable{v}, sources...)...)
	return v
}

func (n *neon) number(v uint32) variable {
	r := n.newGeneral(movz | v&0xffff<<5)
	if v>>16 != 0 {
		n.emit(movkHigh|v>>16<<5, r)
	}
	return r
}

func (n *neon) addNumber(to, from variable, v int) {
	if v < 0 {
		n.emit(subNumber|twelveBits(-v), to, from)
	} else {
		n.emit(addNumber|twelveBits(v), to, from)
	}
}

// base adds a memory's index to its pointer. An instruction can add an index or a number, but not both.
func (n *neon) base(m memory) variable {
	if m.index == 0 {
		return variable(m.base)
	}
	key := memory{base: m.base, index: m.index}
	if n.sums[key] == none {
		n.sums[key] = n.newGeneral(addGeneral, variable(m.base), variable(m.index))
	}
	return n.sums[key]
}

// locate gives an address as a register and a count of units past it, for an instruction that moves one unit.
func (n *neon) locate(m memory, unitBytes int) (base variable, units int) {
	if bytes := floatBytes * m.floats; bytes >= 0 && bytes%unitBytes == 0 {
		return n.base(m), bytes / unitBytes
	}
	return variable(n.pointTo(m)), 0
}

func (n *neon) read(to variable, from memory) {
	if from.repeats == 1 {
		n.emit(ld1r, to, variable(n.pointTo(from)))
		return
	}
	n.moveVector(ldrVector, ldp, to, from)
}

func (n *neon) write(to memory, from variable) {
	clear(n.quads)
	if to.repeats == 1 {
		base, units := n.locate(to, floatBytes)
		n.emit(strFloat|twelveBits(units), from, base)
		return
	}
	n.moveVector(strVector, stp, from, to)
}

// moveVector loads or stores. If the instruction before did the same just below, the two become one.
func (n *neon) moveVector(single, pair uint32, v variable, m memory) {
	const pairReach = 64
	base, units := n.locate(m, vectorBytes)
	last := &n.code[len(n.code)-1]
	if units > 0 && units <= pairReach && last.word == single|twelveBits(units-1) && last.operands[rn] == base {
		last.word, last.operands[rt2] = pair|uint32(units-1)<<15, v
		return
	}
	n.emit(single|twelveBits(units), v, base)
}

// quadAround returns a register with four float32s, and the lane in which the given one is.
func (n *neon) quadAround(m memory) (quad variable, lane uint32) {
	key := memory{base: m.base, index: m.index, floats: m.floats &^ (layout.Quad - 1)}
	if n.quads[key] == none {
		n.quads[key] = variable(n.load(key))
	}
	return n.quads[key], uint32(m.floats - key.floats)
}

func (n *neon) readField(name string) variable {
	return n.newGeneral(ldrGeneral|twelveBits(offsetOf(name)/intBytes), n.call)
}

func (n *neon) writeField(name string, v variable) {
	n.emit(strGeneral|twelveBits(offsetOf(name)/intBytes), v, n.call)
}

func (n *neon) slice(field string) pointer { return pointer(n.readField(field)) }

func (n *neon) distance(field string, unit int) index { return n.inBytes(n.readField(field), unit) }

func (n *neon) inBytes(count variable, unit int) index {
	// A shift is an OR of the zero register with a shifted one.
	const zeroRegister = 31
	shift := bits.TrailingZeros(uint(floatBytes * unit))
	return index(n.newGeneral(orrGeneral|uint32(shift)<<10|zeroRegister<<5, none, count))
}

func (n *neon) set(field string, v int) { n.writeField(field, n.number(uint32(v))) }

func (n *neon) increase(field string, by int) {
	v := n.readField(field)
	n.addNumber(v, v, by)
	n.writeField(field, v)
}

func (n *neon) pointTo(m memory) pointer {
	p := n.declare(general)
	n.addNumber(p, n.base(m), floatBytes*m.floats)
	return pointer(p)
}

func (n *neon) advance(p pointer, floats int) {
	n.addNumber(variable(p), variable(p), floatBytes*floats)
	n.forget(p)
}

func (n *neon) advanceBy(p pointer, i index) {
	n.emit(addGeneral, variable(p), variable(p), variable(i))
	n.forget(p)
}

// forget drops what is known to be in registers through a pointer that has moved.
func (n *neon) forget(p pointer) {
	fromP := func(m memory, _ variable) bool { return m.base == p }
	maps.DeleteFunc(n.sums, fromP)
	maps.DeleteFunc(n.quads, fromP)
}

func (n *neon) next(p pointer, unit int) index {
	count := n.newGeneral(ldrGeneral, variable(p))
	n.advance(p, intBytes/floatBytes)
	return n.inBytes(count, unit)
}

func (n *neon) prefetch(m memory) {
	base, units := n.locate(m, intBytes)
	n.emit(prfm|twelveBits(units), none, base)
}
