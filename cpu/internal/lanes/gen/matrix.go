package main

import (
	"fmt"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// multiplyAndUpdate does q = R p, and then R += u uᵀ for u = Root z.
//
// Writing R back to a far cache or to memory costs more than the arithmetic. So the even and the odd columns
// take turns, and each is written in every second pass:
//
//	a column whose turn it is:  R += v vᵀ;  q += R p;  R += u uᵀ;  store R
//	any other:                  q += R p
//
// Here v is the u of the pass before, which the column still owes. Each element goes through the same operations
// in the same order as if every pass had stored it, and so has the same bits.
func (k *kernel) multiplyAndUpdate() {
	if !k.prefetches() {
		k.pass(false)
		return
	}
	// Asking for a matrix that is already in cache would cost a twentieth of the step.
	k.branch(is("Cold", 1), func() { k.pass(true) }, func() { k.pass(false) })
	k.set("Cold", 0)
}

// settle makes a pass with u = 0, after which nothing is owed.
func (k *kernel) settle() {
	k.store(k.local(layout.Root), k.zero())
	k.pass(false)
}

func (k *kernel) pass(cold bool) {
	k.branch(is("Turn", 0), func() { k.walk(0, cold) }, func() { k.walk(1, cold) })
}

// prefetches is false without vectors, where arithmetic is the limit and not memory.
func (k *kernel) prefetches() bool { return k.lanes() > 1 }

// walker is one pass over the lower triangle, a panel at a time. A panel is four registers' worth of rows, and
// is walked from left to right. An element is loaded once for all its multiply-adds: its updates, and its part
// in q[i] and in q[j].
type walker struct {
	*kernel
	// turn is 0 if the even columns are stored, and 1 if the odd ones are.
	turn int
	// cold is set if R is likely to come from memory.
	cold          bool
	r, z, u, v, p pointer
	// These are for the rows i of the panel.
	ui, vi [layout.Panel]value
	pi, qi [layout.Panel]vec
}

func (k *kernel) walk(turn int, cold bool) {
	updates := [...]pointer{k.past(k.group, "EvenUpdate"), k.past(k.group, "OddUpdate")}
	w := walker{
		kernel: k, turn: turn, cold: cold, u: updates[turn], v: updates[1-turn],
		z: k.pointTo(k.local(layout.Z)), p: k.past(k.group, "P"),
	}
	if k.along != nil {
		w.strips()
	} else {
		w.panels()
	}
	k.set("Turn", 1-turn)
}

// q is looked up where it is needed, since x86 has no register to keep it in.
func (w *walker) q() pointer { return w.past(w.scratch, "Q") }

// hasRegister reports whether there is one for the nth of ui and vi. The matrix loop needs the others for pi and
// qi, for p[j], q[j], u[j] and v[j], and for an element. Portable Go leaves the rest to its compiler.
func (w *walker) hasRegister(n int) bool { return w.lanes() > 1 && 2*layout.Panel+5+n < w.registers() }

// setUpdate works out some features of u.
func (w *walker) setUpdate(at element) vec {
	u := w.flush(w.mul(w.local(layout.Root), at(w.z)))
	w.store(at(w.u), u)
	return u
}

// roundColumns is how many columns the matrix loop takes in a round. Two leave AVX2 and NEON waiting on the
// loop's own instructions.
const roundColumns = 4

// leftOfDiagonal runs body for each round of columns up to end. They lie some float32s apart in p and u.
func (w *walker) leftOfDiagonal(end index, apart int, body func(j index)) {
	w.comment(fmt.Sprintf("The matrix loop: turn=%d cold=%t", w.turn, w.cold))
	w.each(end, roundColumns*apart, func(j index) {
		w.prefetchMatrix(roundColumns * layout.Panel)
		body(j)
		w.advance(w.r, roundColumns*layout.Panel*w.lanes())
	})
}

// prefetchMatrix asks for as many registers' worth of R as are about to be used, from further on.
func (w *walker) prefetchMatrix(n int) {
	for at := 0; w.cold && at < n*w.lanes(); at += layout.Line {
		w.prefetch(memory{base: w.r, floats: layout.LookAhead + at})
	}
}

// prefetchVectors asks for what a cold pass does not: the vectors, and the start of the matrix.
func (k *kernel) prefetchVectors() {
	k.each(k.slots("Prefetched"), layout.Line, func(i index) { k.prefetch(memory{base: k.group, index: i}) })
}

// column is a column j of a panel, from the row top down.
type column struct {
	// number is even or odd as j is. first is the register's worth past r at which the column starts.
	number, first, top int
	// at addresses element j of a vector.
	at element
}

// visit passes each element of a column to use, and makes its updates if it is the column's turn.
func (w *walker) visit(c column, use func(i int, element vec)) {
	stores := c.number%2 == w.turn
	var uj, vj vec
	if stores {
		vj, uj = w.load(c.at(w.v)), w.load(c.at(w.u))
	}
	// Some machines load or store two neighbours with one instruction.
	together := w.registers() / 16
	for top := c.top; top < layout.Panel; top += together {
		elements := make([]vec, min(together, layout.Panel-top))
		place := func(n int) memory { return w.whole(w.r, c.first+top-c.top+n) }
		for n := range elements {
			elements[n] = w.load(place(n))
		}
		for n, element := range elements {
			if stores {
				w.addProduct(element, vj, w.vi[top+n])
			}
			use(top+n, element)
			if stores {
				w.addProduct(element, uj, w.ui[top+n])
			}
		}
		for n, element := range elements {
			if stores {
				w.store(place(n), element)
			}
		}
	}
}

// multiplyColumn visits a column left of the diagonal, and adds its products to qi and to the sum at qj.
func (w *walker) multiplyColumn(number int, at element, qj memory) {
	pj, sum := w.load(at(w.p)), w.load(qj)
	w.visit(column{number: number, first: number * layout.Panel, at: at}, func(i int, element vec) {
		w.addProduct(w.qi[i], element, pj)
		w.addProduct(sum, element, w.pi[i])
	})
	w.store(qj, sum)
}

func (k *kernel) dueToFold() mask {
	return k.compare(k.state(layout.Decay), less, k.constant(backend.FoldBelow))
}

// fold multiplies Decay into R, with nothing owed, in the lanes where it has become small.
// The others are multiplied by 1,
// so no filter's bits depend on when its neighbours fold.
func (k *kernel) fold() {
	k.when(anyOf(k.dueToFold()), func() {
		k.settle()
		small, decay := k.dueToFold(), k.state(layout.Decay)
		factor := k.choose(small, decay, k.one())
		k.store(decay, k.choose(small, k.one(), decay))
		r := k.whole(k.past(k.group, "Matrix"), 0)
		k.eachWhole("Triangle", func(i index) { k.store(r.plus(i), k.flush(k.mul(factor, r.plus(i)))) })
	})
}
