package main

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// neon is the machine for arm64. Go's assembler knows few of its vector instructions, so they are encoded here.
// It does the same operations as x86 in the same order.
type neon struct {
	listing
	call variable
}

// The vector instructions, on four float32s. The names are those of Arm's manual, and so are the encodings.
const (
	// These have two sources.
	fadd, fsub, fmul, fdiv = 0x4e20d400, 0x4ea0d400, 0x6e20dc00, 0x6e20fc00
	fmla, fmls, faddp      = 0x4e20cc00, 0x4ea0cc00, 0x6e20d400
	fcmeq, fcmge, fcmgt    = 0x4e20e400, 0x6e20e400, 0x6ea0e400
	and, orr, bit, addInts = 0x4e201c00, 0x4ea01c00, 0x6ea01c00, 0x4ea08400
	fmlaElement            = 0x4f801000

	// These have one.
	fabs, fsqrt, frintn, fcvtns = 0x4ea0f800, 0x6ea1f800, 0x4e218800, 0x4e21a800
	not, shl, umaxv             = 0x6e205800, 0x4f205400, 0x6eb0a800
	dupElement, dupGeneral      = 0x4e040400, 0x4e040c00

	moviZero = 0x6f00e400
)

func (n *neon) lanes() int     { return layout.Quad }
func (n *neon) registers() int { return 32 }

func (n *neon) function(name string, body func()) {
	n.begin(name)
	n.call = n.declare(general)
	n.spell("MOVD call+0(FP), R%d", n.call)
	restore := n.flushDenormals()
	body()
	restore()
	n.spell("RET")
	n.end()
}

// flushDenormals is as on x86.
func (n *neon) flushDenormals() (restore func()) {
	const readControl, writeControl, flushToZero = 0xd53b4400, 0xd51b4400, 1 << 24
	saved := n.newGeneral(readControl)
	n.emit(writeControl, n.newGeneral(orrGeneral, saved, n.number(flushToZero)))
	return func() { n.emit(writeControl, saved) }
}

func (n *neon) flush(a vec) vec { return a }

// newVec makes an instruction's result a new variable.
func (n *neon) newVec(opcode uint32, sources ...value) vec {
	operands := []variable{n.declare(vector)}
	for _, source := range sources {
		operands = append(operands, n.register(source))
	}
	n.emit(opcode, operands...)
	return vec(operands[0])
}

func (n *neon) register(a value) variable {
	if v, ok := a.(vec); ok {
		return variable(v)
	}
	return variable(n.load(a))
}

func (n *neon) constant(v float32) vec {
	if math.Float32bits(v) == 0 {
		return n.newVec(moviZero)
	}
	all := n.declare(vector)
	n.emit(dupGeneral, all, n.number(math.Float32bits(v)))
	return vec(all)
}

func (n *neon) load(from value) vec {
	v := vec(n.declare(vector))
	n.assign(v, from)
	return v
}

func (n *neon) assign(to vec, from value) {
	switch from := from.(type) {
	case vec:
		n.emit(orr, variable(to), variable(from), variable(from))
	case memory:
		n.read(variable(to), from)
	}
}

func (n *neon) store(to memory, from value) { n.write(to, n.register(from)) }

// binary avoids FMIN and FMAX, which treat NaN in another way.
func (n *neon) binary(op operation, a, b value) vec {
	x, y := vec(n.register(a)), vec(n.register(b))
	switch op {
	case least:
		return n.choose(n.compare(x, less, y), x, y)
	case greatest:
		return n.choose(n.compare(x, greater, y), x, y)
	}
	return n.newVec([...]uint32{plus: fadd, minus: fsub, times: fmul, over: fdiv}[op], x, y)
}

func (n *neon) abs(a value) vec    { return n.newVec(fabs, a) }
func (n *neon) sqrt(a value) vec   { return n.newVec(fsqrt, a) }
func (n *neon) fraction(a vec) vec { return n.newVec(fsub, a, n.newVec(frintn, a)) }

func (n *neon) timesPowerOfTwo(a, power vec) vec {
	return n.newVec(addInts, a, n.newVec(shl|mantissaBits<<16, n.newVec(fcvtns, power)))
}

// addProduct takes a single float32 from its lane of a quad, which one load brings for four products.
func (n *neon) addProduct(sum vec, a, b value) {
	if m, ok := b.(memory); ok && m.repeats == 1 {
		quad, lane := n.quadAround(m)
		n.emit(fmlaElement|lane&1<<21|lane>>1<<11, variable(sum), n.register(a), quad)
		return
	}
	n.emit(fmla, variable(sum), n.register(a), n.register(b))
}

func (n *neon) subProduct(sum vec, a, b value) {
	n.emit(fmls, variable(sum), n.register(a), n.register(b))
}

func (n *neon) horner(sum, x vec, c value) vec {
	v := n.load(c)
	n.addProduct(v, sum, x)
	return v
}

func (n *neon) compare(a value, p predicate, b value) mask {
	switch p {
	case equal:
		return mask(n.newVec(fcmeq, a, b))
	case less:
		return mask(n.newVec(fcmgt, b, a))
	case atMost:
		return mask(n.newVec(fcmge, b, a))
	case greater:
		return mask(n.newVec(fcmgt, a, b))
	}
	ordered := n.both(n.compare(a, equal, a), n.compare(b, equal, b))
	return mask(n.newVec(not, vec(ordered)))
}

func (n *neon) both(a, b mask) mask { return mask(n.newVec(and, vec(a), vec(b))) }

func (n *neon) choose(m mask, a, b value) vec {
	v := n.load(b)
	n.emit(bit, variable(v), n.register(a), variable(m))
	return v
}

func (n *neon) spread(a value, i int) vec { return n.newVec(dupElement|uint32(i)<<19, a) }
func (n *neon) addPairs(a, b vec) vec     { return n.newVec(faddp, a, b) }
func (n *neon) addQuads(a, b vec) vec     { return n.newVec(fadd, a, b) }
