package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// spin does Call.Left rounds of nothing but independent multiply-adds, to measure the processor's ceiling.
func spin(m machine) {
	k := &kernel{machine: m, scratch: m.slice("Scratch")}
	half := k.constant(0.5)
	var sums [layout.SpinSums]vec
	for i := range sums {
		sums[i] = k.load(k.local(i))
	}
	k.repeat("Left", func() {
		for _, sum := range sums {
			k.horner(sum, half, half)
		}
	})
	for i, sum := range sums {
		k.store(k.local(i), sum)
	}
}
