package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// A group's matrices live in the second cache or beyond, where writing them back costs more than a
// multiply-add an element. So rows go in pairs: the first uses its update of R without storing it, and the
// second makes both updates and stores them. The operations and their order are the same, and so are the bits.
type pass int

const (
	storing pass = iota
	owing
	repaying
)

// updateAndMultiply does R += Weight z zᵀ and q = R p.
func (k *kernel) updateAndMultiply() {
	// AVX2 has no registers to spare for a second update.
	if !k.wide() {
		k.walk(storing)
		return
	}
	store, repay, done := k.label("store"), k.label("repay"), k.label("done")
	CMPQ(k.field("Owing"), U8(0))
	JNE(LabelRef(repay))
	// Nothing may be owed after the last row, or when R is about to be folded.
	next := k.get("Row")
	INCQ(next)
	CMPQ(next, k.field("Rows"))
	JAE(LabelRef(store))
	k.testAny(k.dueToFold())
	JNZ(LabelRef(store))

	k.walk(owing)
	JMP(LabelRef(done))
	Label(repay)
	k.walk(repaying)
	JMP(LabelRef(done))
	Label(store)
	k.walk(storing)
	Label(done)
}

// settle stores the update of the current row, if it is owed, before the kernel stops early.
func (k *kernel) settle() {
	if k.wide() {
		k.when("Owing", 1, func() { k.walk(storing) })
	}
}

// walk is one pass over the lower triangle. An element is loaded once for three multiply-adds: its update,
// and its part in q[i] and in q[j].
func (k *kernel) walk(kind pass) {
	Comment("R += weight z z', q = R p")
	r, z, p, q := k.past(k.group, "Matrix"), k.address(k.local(layout.Z)), k.past(k.group, "P"), k.past(k.scratch, "Q")
	weight, owedWeight, owedZ := k.local(layout.Weight), k.local(layout.OwedWeight), k.past(k.scratch, "OwedZ")
	if MOVQ(U32(layout.Flag(kind == owing)), k.field("Owing")); kind == owing {
		k.store(owedWeight, weight)
	}
	top, end, j := GP64(), k.bytes(k.field("Padded")), GP64()
	XORQ(top, top)
	panel, column := k.label("panel"), k.label("column")

	Label(panel)
	var zi, owedZi, pi, qi [layout.Panel]vec
	for i := range layout.Panel {
		at := func(vector reg.Register) Mem { return k.slot(vector, i).Idx(top, 1) }
		zi[i], pi[i], qi[i] = k.mul(weight, at(z)), k.load(at(p)), k.zero()
		switch kind {
		case owing:
			k.store(at(owedZ), at(z))
		case repaying:
			owedZi[i] = k.mul(owedWeight, at(owedZ))
		}
	}
	// inColumn returns the update of row i's element, which is at a slot of r, for one column.
	inColumn := func(u int, offset reg.Register) func(at, i int) vec {
		var owedZj vec
		if kind == repaying {
			owedZj = k.load(k.slot(owedZ, u).Idx(offset, 1))
		}
		zj := k.load(k.slot(z, u).Idx(offset, 1))
		return func(at, i int) vec {
			v := k.load(k.slot(r, at))
			if kind == repaying {
				k.addProduct(v, owedZi[i], owedZj)
			}
			if k.addProduct(v, zi[i], zj); kind != owing {
				k.store(k.slot(r, at), v)
			}
			return v
		}
	}

	XORQ(j, j)
	TESTQ(top, top)
	k.unless(JZ, func() {
		Label(column)
		for u := range 2 {
			update, pj, qj := inColumn(u, j), k.load(k.slot(p, u).Idx(j, 1)), k.load(k.slot(q, u).Idx(j, 1))
			for i := range layout.Panel {
				v := update(u*layout.Panel+i, i)
				k.addProduct(qi[i], v, pj)
				k.addProduct(qj, v, pi[i])
			}
			k.store(k.slot(q, u).Idx(j, 1), qj)
		}
		k.advance(r, 2*layout.Panel)
		k.advance(j, 2)
		CMPQ(j, top)
		JB(LabelRef(column))
	})

	// The panel's triangle on the diagonal.
	at := 0
	for c := range layout.Panel {
		update := inColumn(c, top)
		for i := c; i < layout.Panel; i, at = i+1, at+1 {
			v := update(at, i)
			if k.addProduct(qi[i], v, pi[c]); i != c {
				k.addProduct(qi[c], v, pi[i])
			}
		}
		k.store(k.slot(q, c).Idx(top, 1), qi[c])
	}
	k.advance(r, at)
	k.advance(top, layout.Panel)
	CMPQ(top, end)
	JB(LabelRef(panel))
}

func (k *kernel) dueToFold() mask {
	return k.compare(k.state(layout.Decay), less, k.local(layout.FoldBelow))
}

// fold multiplies Decay into R in the lanes where it has become small. The others are multiplied by 1,
// so no filter's bits depend on when its neighbours fold.
func (k *kernel) fold() {
	decay, small := k.load(k.state(layout.Decay)), k.dueToFold()
	k.testAny(small)
	k.unless(JZ, func() {
		factor := k.choose(small, decay, k.local(layout.One))
		k.store(k.state(layout.Decay), k.choose(small, k.local(layout.One), decay))
		r, count := k.past(k.group, "Matrix"), k.get("GroupSlots")
		SUBQ(k.field("Matrix"), count)
		k.repeat(count, func() {
			k.store(k.slot(r, 0), k.mul(factor, k.slot(r, 0)))
			k.advance(r, 1)
		})
	})
}
