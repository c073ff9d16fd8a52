package main

import "github.com/rffbank/rffbank/internal/engine/leak"

// The twins of reference.Algebra. The lanes lie along a row of a matrix.

// multiply does To = Keep·To + Gain·A·B for one row or for four, a few registers of each at a time.
func multiply(m machine, rows int) {
	k := &kernel{machine: m}
	// Eight sums hide a multiply-add's latency.
	across := min(leak.RunRows/k.lanes(), 8/rows)
	var aStride index
	if rows > 1 {
		aStride = k.distance("ADown", 1)
	}
	aStep, bStride := k.distance("AAcross", 1), k.distance("BStride", 1)
	k.each(k.distance("Columns", 1), across*k.lanes(), func(column index) {
		sums, b := k.newSum(rows*across), k.pointTo(memory{base: k.slice("B"), index: column})
		// A pointer for each pair of rows leaves registers for the rest.
		pairs := []pointer{k.slice("A")}
		if rows > 2 {
			pairs = append(pairs, k.pointTo(memory{base: k.pointTo(memory{base: pairs[0], index: aStride}), index: aStride}))
		}
		k.each(k.distance("Depth", 1), 1, func(index) {
			k.addOuterProduct(sums, pairs, aStride, b, across)
			k.advanceBy(b, bStride)
			for _, p := range pairs {
				k.advanceBy(p, aStep)
			}
		})
		factors, to := k.slice("Factors"), k.pointTo(memory{base: k.slice("To"), index: column})
		keep, gain := k.load(scalar(factors, 0)), k.load(scalar(factors, 1))
		for row := range rows {
			for u, s := range sums[row*across:][:across] {
				k.store(k.whole(to, u), k.flush(k.fma(keep, k.whole(to, u), k.mul(gain, s))))
			}
			k.advanceBy(to, k.distance("ToStride", 1))
		}
	})
}

// addOuterProduct adds a column of A times some registers of a row of B.
func (k *kernel) addOuterProduct(sums sum, pairs []pointer, aStride index, b pointer, across int) {
	row := make([]value, across)
	for u := range row {
		if row[u] = k.whole(b, u); len(sums) > across {
			row[u] = k.load(row[u])
		}
	}
	for i := range len(sums) / across {
		element := scalar(pairs[i/2], 0)
		if i%2 == 1 {
			element = element.plus(aStride)
		}
		factor := k.load(element)
		for u, v := range row {
			k.addProduct(sums[i*across+u], factor, v)
		}
	}
}

// dots sets To from Columns float32s of A and B.
func dots(m machine) {
	k := &kernel{machine: m}
	a, b, to := k.slice("A"), k.slice("B"), k.slice("To")
	sums := k.newSum(leak.RunRows / k.lanes())
	k.each(k.distance("Columns", 1), leak.RunRows, func(i index) {
		for u, s := range sums {
			k.addProduct(s, k.load(k.whole(a, u).plus(i)), k.whole(b, u).plus(i))
		}
	})
	for u, s := range sums {
		k.store(k.whole(to, u), s)
	}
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
