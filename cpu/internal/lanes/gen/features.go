package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// features sets Z to the cosines, the linear terms and the padding.
func (k *kernel) features(x pointer) {
	k.comment("Features")
	k.branch(is("SharedTable", 1), func() { k.cosines(x, true) }, func() { k.cosines(x, false) })

	// The last batch ran past the cosines, and what follows overwrites that.
	z := k.past(k.pointTo(k.local(layout.Z)), "Cosines")
	k.when(is("Linear", 1), func() {
		gain := k.load(k.local(layout.LinearGain))
		k.each(k.slots("Taps"), 1, func(j index) {
			k.store(k.slot(z, 0), k.mul(gain, k.slot(x, 0).plus(j)))
			k.skip(z, 1)
		})
		k.store(k.slot(z, 0), k.one())
		k.skip(z, 1)
	})
	zero := k.zero()
	for i := range layout.Panel - 1 {
		k.store(k.slot(z, i), zero)
	}
}

func (k *kernel) cosines(x pointer, shared bool) {
	table, z, entrySize := k.slice("Table"), k.pointTo(k.local(layout.Z)), k.lanes()
	if shared {
		entrySize = 1
	}
	entry := func(i int) memory { return memory{base: table, floats: i * entrySize, shared: shared} }

	k.repeat("Batches", func() {
		turns := make([]vec, layout.Batch)
		for i := range turns {
			turns[i] = k.load(entry(i))
		}
		k.advance(table, layout.Batch*entrySize)
		k.each(k.slots("Taps"), 1, func(j index) {
			tap := k.load(k.slot(x, 0).plus(j))
			for i, t := range turns {
				k.addProduct(t, tap, entry(i))
			}
			k.advance(table, layout.Batch*entrySize)
		})
		// Each cosine needs three registers.
		together := k.registers() / 4
		for first := 0; first < layout.Batch; first += together {
			for i, v := range k.cosine(turns[first : first+together]) {
				k.store(k.slot(z, first+i), v)
			}
		}
		k.skip(z, layout.Batch)
	})
}

// cosine returns gain · cos 2πt = gain · sin 2π(¼ − |t − round t|) for each angle t, in turns.
// It takes several, stage by stage, so that their latencies overlap.
func (k *kernel) cosine(turns []vec) []vec {
	angles, squares, sums := make([]vec, len(turns)), make([]vec, len(turns)), make([]vec, len(turns))
	for i, t := range turns {
		distance := k.abs(k.fraction(t))
		angles[i] = k.sub(k.constant(0.25), distance)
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
			k.horner(sum, squares[i], coefficient)
		}
	}
	for i, angle := range angles {
		sums[i] = k.mul(angle, sums[i])
	}
	return sums
}
