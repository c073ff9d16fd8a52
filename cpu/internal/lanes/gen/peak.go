package main

import "github.com/rffbank/rffbank/cpu/internal/lanes/layout"

// spin does Call.Left rounds of nothing but independent multiply-adds, to measure the processor's ceiling.
func spin(m machine) {
	k := &kernel{machine: m, scratch: m.slice("Scratch")}
	half := k.constant(0.5)
	sums := make([]vec, layout.SpinProducts/2)
	if k.roomy() {
		sums = make([]vec, layout.SpinProducts)
	}
	for i := range sums {
		sums[i] = k.load(k.local(i))
	}
	k.repeat("Left", func() {
		for i := range layout.SpinProducts {
			k.addProduct(sums[i%len(sums)], half, half)
		}
	})
	for i, sum := range sums {
		k.store(k.local(i), sum)
	}
}
