package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// features sets Z to the cosines, the linear terms and the padding. Each part may run past its end, where the
// next overwrites it.
func (k *kernel) features(x pointer) {
	k.comment("Features")
	if k.along != nil {
		k.cosines(x, layout.AlongBatch/k.lanes(), false)
	} else {
		k.branch(is("SharedTable", 1), func() { k.cosines(x, layout.Batch, true) }, func() { k.cosines(x, layout.Batch, false) })
	}

	z := k.past(k.pointTo(k.local(layout.Z)), "Cosines")
	k.when(is("Linear", 1), func() {
		gain := k.load(k.local(layout.LinearGain))
		k.eachWhole("Taps", func(j index) { k.store(k.whole(z, 0).plus(j), k.mul(gain, k.whole(x, 0).plus(j))) })
		last := k.past(z, "Taps")
		k.store(k.slot(last, 0), k.one())
		k.when(is("Paired", 1), func() { k.store(k.slot(last, 0), k.zero()) })
		k.pad(last, 1)
	})
	k.when(is("Linear", 0), func() { k.pad(z, 0) })
}

// pad writes zeros from a slot on, at least as far as the padded features go.
func (k *kernel) pad(z pointer, slot int) {
	zero, first := k.zero(), k.pointTo(k.slot(z, slot))
	for i := range k.unrolled() {
		k.store(k.whole(first, i), zero)
	}
}

// cosines works in batches of some registers. An entry of a shared table is one float32 for all lanes.
func (k *kernel) cosines(x pointer, batch int, shared bool) {
	table, z := k.slice("Table"), k.pointTo(k.local(layout.Z))
	entry := func(i int) memory {
		if shared {
			return memory{base: table, floats: i, repeats: 1}
		}
		return k.whole(table, i)
	}

	k.repeat("Batches", func() {
		turns := make([]vec, batch)
		for i := range turns {
			turns[i] = k.load(entry(i))
		}
		k.advance(table, entry(batch).floats)
		k.eachSlot("Taps", func(j index) {
			tap := k.load(k.slot(x, 0).plus(j))
			for i, t := range turns {
				k.addProduct(t, tap, entry(i))
			}
			k.advance(table, entry(batch).floats)
		})
		// Each cosine needs three registers.
		together := min(k.registers()/4, batch)
		for first := 0; first < batch; first += together {
			for i, v := range k.cosine(turns[first : first+together]) {
				k.store(k.whole(z, first+i), v)
			}
		}
		k.advance(z, batch*k.lanes())
	})
}

// cosine returns gain · cos 2πt = gain · sin 2π(¼ − |t − round t|) for each angle t, in turns.
// It takes several, stage by stage, so that their latencies overlap.
func (k *kernel) cosine(turns []vec) []vec {
	angles, squares, sums := make([]vec, len(turns)), make([]vec, len(turns)), make([]vec, len(turns))
	quarter := k.constant(0.25)
	for i, t := range turns {
		angles[i] = k.sub(quarter, k.abs(k.fraction(t)))
		squares[i] = k.mul(angles[i], angles[i])
	}
	for i := range sums {
		sums[i] = k.load(k.local(layout.Sine + layout.SineTerms - 1))
	}
	for term := layout.SineTerms - 2; term >= 0; term-- {
		var coefficient value = k.local(layout.Sine + term)
		if k.roomy() {
			coefficient = k.load(coefficient)
		}
		for i, sum := range sums {
			sums[i] = k.horner(sum, squares[i], coefficient)
		}
	}
	for i, angle := range angles {
		sums[i] = k.mul(angle, sums[i])
	}
	return sums
}
