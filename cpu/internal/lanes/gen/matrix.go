package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// updateAndMultiply does R += weight z zᵀ and q = R p in one pass over the lower triangle. An element is
// loaded and stored once, for three multiply-adds: its update, and its part in q[i] and in q[j].
func (k *kernel) updateAndMultiply(weight Mem) {
	Comment("R += weight z z', q = R p")
	r, z, p, q := k.past(k.group, "Matrix"), k.address(k.local(layout.Z)), k.past(k.group, "P"), k.past(k.scratch, "Q")
	top, end, j := GP64(), k.bytes(k.field("Padded")), GP64()
	XORQ(top, top)
	panel, column := k.label("panel"), k.label("column")

	Label(panel)
	var zi, pi, qi [layout.Panel]vec
	for i := range layout.Panel {
		zi[i], pi[i], qi[i] = k.mul(weight, k.slot(z, i).Idx(top, 1)), k.load(k.slot(p, i).Idx(top, 1)), k.zero()
	}
	update := func(at, i int, zj vec) vec {
		v := k.fma(zi[i], zj, k.slot(r, at))
		k.store(k.slot(r, at), v)
		return v
	}

	XORQ(j, j)
	TESTQ(top, top)
	k.unless(JZ, func() {
		Label(column)
		for u := range 2 {
			zj, pj, qj := k.load(k.slot(z, u).Idx(j, 1)), k.load(k.slot(p, u).Idx(j, 1)), k.load(k.slot(q, u).Idx(j, 1))
			for i := range layout.Panel {
				v := update(u*layout.Panel+i, i, zj)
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
		zj := k.load(k.slot(z, c).Idx(top, 1))
		for i := c; i < layout.Panel; i, at = i+1, at+1 {
			v := update(at, i, zj)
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

// fold multiplies Decay into R in the lanes where it has become small. The others are multiplied by 1,
// so no filter's bits depend on when its neighbours fold.
func (k *kernel) fold() {
	decay := k.load(k.state(layout.Decay))
	small := k.compare(decay, less, k.local(layout.FoldBelow))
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
