package main

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// generateSpin writes a loop of nothing but independent multiply-adds, to measure the processor's ceiling.
func generateSpin(name string, set isa) {
	TEXT(name, NOSPLIT, "func(rounds int)")
	k := &kernel{isa: set}
	var sums [layout.SpinSums + 1]vec
	for i := range sums {
		sums[i] = k.vec()
		VXORPS(sums[i], sums[i], sums[i])
	}
	k.repeat(Load(Param("rounds"), GP64()), func() {
		for _, sum := range sums[1:] {
			k.addProduct(sum, sums[0], sums[0])
		}
	})
	VZEROUPPER()
	RET()
}
