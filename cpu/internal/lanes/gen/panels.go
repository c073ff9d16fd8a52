package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// panels is the pass over R across filters. A register has one element of each filter's matrix.
func (w *walker) panels() {
	w.r = w.past(w.group, "Matrix")
	q := w.q()
	w.each(w.slots("Padded"), layout.Panel*w.lanes(), func(top index) {
		w.startPanel(top)
		w.leftOfDiagonal(top, w.lanes(), func(j index) {
			for number := range roundColumns {
				at := w.slotAt(j, number)
				w.multiplyColumn(number, at, at(q))
			}
		})
		w.triangleOnDiagonal(top, q)
	})
}

// slotAt addresses the nth feature past j.
func (w *walker) slotAt(j index, n int) element {
	return func(vector pointer) memory { return w.slot(vector, n).plus(j) }
}

func (w *walker) startPanel(top index) {
	// These spare the matrix loop an index, as reacher does.
	u, v := w.pointTo(w.slot(w.u, 0).plus(top)), w.pointTo(w.slot(w.v, 0).plus(top))
	for i := range layout.Panel {
		at := w.slotAt(top, i)
		w.ui[i], w.vi[i] = w.setUpdate(at), w.slot(v, i)
		if !w.hasRegister(i) {
			w.ui[i] = w.slot(u, i)
		}
		if w.hasRegister(layout.Panel + i) {
			w.vi[i] = w.load(w.vi[i])
		}
		w.pi[i], w.qi[i] = w.load(at(w.p)), w.zero()
	}
}

func (w *walker) triangleOnDiagonal(top index, q pointer) {
	first := 0
	for j := range layout.Panel {
		at := w.slotAt(top, j)
		w.visit(column{number: j, first: first, top: j, at: at}, func(i int, element vec) {
			w.addProduct(w.qi[i], element, w.pi[j])
			if i != j {
				w.addProduct(w.qi[j], element, w.pi[i])
			}
		})
		w.store(at(q), w.qi[j])
		first += layout.Panel - j
	}
	w.prefetchMatrix(first)
	w.skip(w.r, first)
}
