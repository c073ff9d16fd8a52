package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// panels is the pass over R across filters. A register has one element of each filter's matrix.
func (w *walker) panels() {
	w.each(w.slots("Padded"), layout.Panel*w.lanes(), func(top index) {
		w.startPanel(top)
		w.leftOfDiagonal(top, w.lanes(), func(j index, number int) {
			at := w.slotAt(j, number)
			w.multiplyColumn(number, at, at(w.q))
		})
		w.triangleOnDiagonal(top)
	})
}

// slotAt addresses the nth feature past j.
func (w *walker) slotAt(j index, n int) element {
	return func(vector pointer) memory { return w.slot(vector, n).plus(j) }
}

func (w *walker) startPanel(top index) {
	for i := range layout.Panel {
		at := w.slotAt(top, i)
		ui := w.setUpdate(at)
		w.ui[i], w.vi[i] = at(w.u), at(w.v)
		if w.roomy() {
			w.ui[i], w.vi[i] = ui, w.load(w.vi[i])
		}
		w.pi[i], w.qi[i] = w.load(at(w.p)), w.zero()
	}
}

func (w *walker) triangleOnDiagonal(top index) {
	first := 0
	for j := range layout.Panel {
		at := w.slotAt(top, j)
		w.visit(column{number: j, first: first, top: j, at: at}, func(i int, element vec) {
			w.addProduct(w.qi[i], element, w.pi[j])
			if i != j {
				w.addProduct(w.qi[j], element, w.pi[i])
			}
		})
		w.store(at(w.q), w.qi[j])
		first += layout.Panel - j
	}
	w.prefetchMatrix(first)
	w.skip(w.r, first)
}
