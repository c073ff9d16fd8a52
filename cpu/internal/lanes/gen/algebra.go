package main

import "github.com/rffbank/rffbank/internal/engine/leak"

// The twins of reference.Algebra. The lanes lie along a row of a matrix.

// multiply does To = Keep·To + Gain·A·B, for a few registers of one row at a time.
func multiply(m machine) {
	k := &kernel{machine: m}
	together := min(leak.RunRows/k.lanes(), 8)
	factors := k.slice("Factors")
	keep, gain := k.load(scalar(factors, 0)), k.load(scalar(factors, 1))
	to, a, stride := k.slice("To"), k.slice("A"), k.distance("BStride", 1)
	k.each(k.distance("ToRows", 1), 1, func(index) {
		k.each(k.distance("Columns", 1), together*k.lanes(), func(column index) {
			sums, b := k.newSum(together), k.pointTo(memory{base: k.slice("B"), index: column})
			k.each(k.distance("Depth", 1), 1, func(i index) {
				factor := k.load(scalar(a, 0).plus(i))
				for u, s := range sums {
					k.addProduct(s, factor, k.whole(b, u))
				}
				k.advanceBy(b, stride)
			})
			for u, s := range sums {
				at := k.whole(to, u).plus(column)
				k.store(at, k.flush(k.fma(keep, at, k.mul(gain, s))))
			}
		})
		k.advanceBy(to, k.distance("ToStride", 1))
		k.advanceBy(a, k.distance("AStride", 1))
	})
}

// cosinesInPlace works on Columns float32s of To.
func cosinesInPlace(m machine) {
	k := &kernel{machine: m, scratch: m.slice("Scratch")}
	turns := make([]vec, min(leak.RunRows/k.lanes(), 4))
	to := k.slice("To")
	k.each(k.distance("Columns", 1), len(turns)*k.lanes(), func(i index) {
		for u := range turns {
			turns[u] = k.load(k.whole(to, u).plus(i))
		}
		for u, v := range k.cosine(turns) {
			k.store(k.whole(to, u).plus(i), v)
		}
	})
}

// scalar is one float32, which all lanes load alike.
func scalar(base pointer, i int) memory { return memory{base: base, floats: i, repeats: 1} }
