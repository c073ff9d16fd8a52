package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// updateAndMultiply does R += Weight z zᵀ and q = R p.
//
// A group's matrices live in the second cache or beyond, where writing them back costs more than a
// multiply-add an element. So, given the registers, rows go in pairs: the first owes its update of R, and the
// second repays it. The operations and their order are the same, and so are the bits.
func (k *kernel) updateAndMultiply() {
	if !k.roomy() {
		k.walk(layout.Storing)
		return
	}
	k.branch(is("Pass", layout.Owing), func() { k.set("Pass", layout.Repaying) }, func() {
		// Nothing may be owed after the last row, or when R is about to be folded.
		store := func() { k.set("Pass", layout.Storing) }
		k.set("Pass", layout.Owing)
		k.when(is("Left", 1), store)
		k.when(anyOf(k.dueToFold()), store)
	})
	for _, pass := range []int{layout.Storing, layout.Owing, layout.Repaying} {
		k.when(is("Pass", pass), func() { k.walk(pass) })
	}
}

// settle stores the update of the current row, if it is owed, before the kernel stops early.
func (k *kernel) settle() {
	if k.roomy() {
		k.when(is("Pass", layout.Owing), func() { k.walk(layout.Storing) })
		k.set("Pass", layout.Storing)
	}
}

// walker is one pass over the lower triangle, a panel of rows at a time. An element is loaded once for three
// multiply-adds: its update, and its part in q[i] and in q[j].
type walker struct {
	*kernel
	pass              int
	r, z, owedZ, p, q pointer
	// These have a value for each row i of the panel. zi and owedZi include their weights.
	zi, owedZi, pi, qi [layout.Panel]vec
}

func (k *kernel) walk(pass int) {
	k.comment("R += weight z z', q = R p")
	w := walker{
		kernel: k, pass: pass,
		r: k.past(k.group, "Matrix"), z: k.pointTo(k.local(layout.Z)), p: k.past(k.group, "P"), q: k.past(k.scratch, "Q"),
	}
	if pass != layout.Storing {
		w.owedZ = k.past(k.scratch, "OwedZ")
	}
	if pass == layout.Owing {
		k.store(k.local(layout.OwedWeight), k.local(layout.Weight))
	}
	k.each(k.slots("Padded"), layout.Panel, func(top index) {
		w.startPanel(top)
		w.leftOfDiagonal(top)
		w.onDiagonal(top)
	})
}

func (w *walker) startPanel(top index) {
	for i := range layout.Panel {
		at := func(vector pointer) memory { return w.slot(vector, i).plus(top) }
		w.zi[i], w.pi[i], w.qi[i] = w.mul(w.local(layout.Weight), at(w.z)), w.load(at(w.p)), w.zero()
		switch w.pass {
		case layout.Owing:
			w.store(at(w.owedZ), at(w.z))
		case layout.Repaying:
			w.owedZi[i] = w.mul(w.local(layout.OwedWeight), at(w.owedZ))
		}
	}
}

// inColumn returns a function that updates column j+u's element in row i, which is at a slot of r.
func (w *walker) inColumn(j index, u int) func(at, i int) vec {
	var owedZj vec
	if w.pass == layout.Repaying {
		owedZj = w.load(w.slot(w.owedZ, u).plus(j))
	}
	zj := w.load(w.slot(w.z, u).plus(j))
	return func(at, i int) vec {
		v := w.load(w.slot(w.r, at))
		if w.pass == layout.Repaying {
			w.addProduct(v, w.owedZi[i], owedZj)
		}
		w.addProduct(v, w.zi[i], zj)
		if w.pass != layout.Owing {
			w.store(w.slot(w.r, at), v)
		}
		return v
	}
}

func (w *walker) leftOfDiagonal(top index) {
	const columns = 2
	w.each(top, columns, func(j index) {
		for u := range columns {
			update, pj, qj := w.inColumn(j, u), w.load(w.slot(w.p, u).plus(j)), w.load(w.slot(w.q, u).plus(j))
			for i := range layout.Panel {
				v := update(u*layout.Panel+i, i)
				w.addProduct(w.qi[i], v, pj)
				w.addProduct(qj, v, w.pi[i])
			}
			w.store(w.slot(w.q, u).plus(j), qj)
		}
		w.skip(w.r, columns*layout.Panel)
	})
}

func (w *walker) onDiagonal(top index) {
	at := 0
	for u := range layout.Panel {
		update := w.inColumn(top, u)
		for i := u; i < layout.Panel; i++ {
			v := update(at, i)
			w.addProduct(w.qi[i], v, w.pi[u])
			if i != u {
				w.addProduct(w.qi[u], v, w.pi[i])
			}
			at++
		}
		w.store(w.slot(w.q, u).plus(top), w.qi[u])
	}
	w.skip(w.r, at)
}

func (k *kernel) dueToFold() mask {
	return k.compare(k.state(layout.Decay), less, k.constant(backend.FoldBelow))
}

// fold multiplies Decay into R in the lanes where it has become small. The others are multiplied by 1,
// so no filter's bits depend on when its neighbours fold.
func (k *kernel) fold() {
	small := k.dueToFold()
	k.when(anyOf(small), func() {
		decay := k.state(layout.Decay)
		factor := k.choose(small, decay, k.one())
		k.store(decay, k.choose(small, k.one(), decay))
		r := k.slot(k.past(k.group, "Matrix"), 0)
		k.each(k.slots("Triangle"), 1, func(i index) { k.store(r.plus(i), k.flush(k.mul(factor, r.plus(i)))) })
	})
}
