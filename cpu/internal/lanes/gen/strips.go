package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// strips is the pass over R along one filter. Each quad of a register has four columns of one row, so the
// walker's "column" is four of the matrix, and its panel is one sweep of a strip: see layout.Element.
//
// q[i] has two shares. That of row i, up to the end of the square on the diagonal, gathers in the four lanes
// of a quad. That of column i, below the square, gathers in ColumnSums, with a part for each quad of a strip.
//
// The two turns take the bands in opposite orders, so that each starts on the part of R that is still in cache.
// Each band keeps its own share of q, and these are added in one order, so the bits do not depend on the turn.
func (w *walker) strips() {
	w.eachFeature(func(_ int, at element) { w.setUpdate(at) })
	bands := w.slice([...]string{"BandsDown", "BandsUp"}[w.turn])
	w.repeat("Bands", func() {
		w.r = w.pointTo(w.slot(w.group, 0).plus(w.nextPlace(bands)))
		first, end := w.nextPlace(bands), w.nextPlace(bands)
		w.between(first, end, layout.Strip, w.strip)
		w.takeColumnSums(w.pointTo(w.local(0).plus(w.nextPlace(bands))), end)
	})
	w.addBandSums()
}

func (w *walker) strip(top index) {
	for sweep := range layout.Strip / w.lanes() {
		rows := func(vector pointer) memory { return w.whole(vector, sweep).plus(top) }
		w.startSweep(rows)
		sums := w.past(w.pointTo(w.whole(w.scratch, sweep)), "ColumnSums")
		w.leftOfDiagonal(top, layout.Quad, func(j index) {
			for number := range roundColumns {
				w.multiplyColumn(number, quadAt(j, number), memory{base: sums, floats: number * layout.Strip})
			}
			w.advance(sums, roundColumns*layout.Strip)
		})
		w.squareOnDiagonal(top)
		ofRows := w.along.addPairs(w.along.addPairs(w.qi[0], w.qi[1]), w.along.addPairs(w.qi[2], w.qi[3]))
		w.store(rows(w.q()), ofRows)
	}
}

// quadAt addresses the nth four features past j, for every quad of a register.
func quadAt(j index, n int) element {
	return func(vector pointer) memory {
		return memory{base: vector, index: j, floats: n * layout.Quad, repeats: layout.Quad}
	}
}

func (w *walker) startSweep(rows element) {
	// Those of ui and vi that have no register wait in the scratch.
	hold := func(v vec, place int) value {
		if w.hasRegister(place) {
			return v
		}
		spare := memory{base: w.scratch, floats: layout.Spare + place*w.lanes()}
		w.store(spare, v)
		return spare
	}
	for i := range layout.Panel {
		w.ui[i] = hold(w.along.spread(rows(w.u), i), i)
		w.vi[i] = hold(w.along.spread(rows(w.v), i), layout.Panel+i)
	}
	for i := range layout.Panel {
		w.pi[i], w.qi[i] = w.along.spread(rows(w.p), i), w.zero()
	}
}

// squareOnDiagonal keeps the square symmetric to the bit, because u[i] u[j] is u[j] u[i].
func (w *walker) squareOnDiagonal(top index) {
	const columns = layout.Strip / layout.Quad
	w.prefetchMatrix(columns * layout.Panel)
	for number := range columns {
		c := column{number: number, first: number * layout.Panel, at: quadAt(top, number)}
		pj := w.load(c.at(w.p))
		w.visit(c, func(i int, element vec) { w.addProduct(w.qi[i], element, pj) })
	}
	w.advance(w.r, columns*layout.Panel*w.lanes())
}

// takeColumnSums adds up the parts of each column's sum as far as end, and leaves zeros for the next band.
func (w *walker) takeColumnSums(to pointer, end index) {
	const parts = layout.Strip / layout.Quad
	sums, zero := w.past(w.scratch, "ColumnSums"), w.zero()
	w.each(end, w.lanes(), func(i index) {
		pair := func(first int) vec {
			return w.along.addQuads(w.load(w.whole(sums, first)), w.load(w.whole(sums, first+1)))
		}
		w.store(w.whole(to, 0).plus(i), w.along.addQuads(pair(0), pair(2)))
		for part := range parts {
			w.store(w.whole(sums, part), zero)
		}
		w.advance(sums, parts*w.lanes())
	})
}

func (w *walker) addBandSums() {
	q, sums := w.q(), w.past(w.scratch, "BandSums")
	w.repeat("Bands", func() {
		w.eachWhole("Padded", func(i index) {
			total := w.whole(q, 0).plus(i)
			w.store(total, w.add(w.whole(sums, 0), total))
			w.advance(sums, w.lanes())
		})
	})
}

// totalOfStrip adds up the lanes of a sum, in the same order whatever their number, and gives each the total.
func (k *kernel) totalOfStrip(s sum) vec {
	// Each round halves the quads that differ: four, two, one.
	for range 2 {
		var halved sum
		for i := 0; i < len(s); i += 2 {
			halved = append(halved, k.along.addQuads(s[i], s.part(i+1)))
		}
		s = halved
	}
	v := k.along.addPairs(s[0], s[0])
	return k.along.addPairs(v, v)
}
