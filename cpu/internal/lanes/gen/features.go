package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// features sets Z to the cosines, the linear terms and the padding.
func (k *kernel) features(x reg.Register) {
	Comment("Features")
	k.when("SharedTable", 1, func() { k.cosines(x, true) })
	k.when("SharedTable", 0, func() { k.cosines(x, false) })

	// The last tile ran past the cosines, and what follows overwrites that.
	z := k.past(k.address(k.local(layout.Z)), "Cosines")
	k.when("Linear", 1, func() {
		from, gain := copyOf(x), k.load(k.local(layout.LinearGain))
		k.repeat(k.field("Inputs"), func() {
			k.store(k.slot(z, 0), k.mul(gain, k.slot(from, 0)))
			k.advance(from, 1)
			k.advance(z, 1)
		})
		k.store(k.slot(z, 0), k.local(layout.One))
		k.advance(z, 1)
	})
	zero := k.zero()
	for i := range layout.Panel - 1 {
		k.store(k.slot(z, i), zero)
	}
}

func (k *kernel) cosines(x reg.Register, shared bool) {
	table, z, entrySize := k.get("Table"), k.address(k.local(layout.Z)), k.size()
	if shared {
		entrySize = 4
	}
	at := func(i int) Mem { return Mem{Base: table, Disp: i * entrySize} }
	entry := func(i int) vec {
		if !shared {
			return k.load(at(i))
		}
		v := k.vec()
		VBROADCASTSS(at(i), v)
		return v
	}

	k.repeat(k.field("Tiles"), func() {
		turns := make([]vec, layout.Tile)
		for i := range turns {
			turns[i] = entry(i)
		}
		ADDQ(I32(layout.Tile*entrySize), table)
		from := copyOf(x)
		k.repeat(k.field("Inputs"), func() {
			input := k.load(k.slot(from, 0))
			for i, t := range turns {
				switch {
				case !shared:
					k.addProduct(t, input, at(i))
				case k.wide():
					VFMADD231PS_BCST(at(i), input, t)
				default:
					k.addProduct(t, input, entry(i))
				}
			}
			ADDQ(I32(layout.Tile*entrySize), table)
			k.advance(from, 1)
		})
		// Each cosine needs three registers, and AVX2 has sixteen.
		for first, n := 0, k.lanes/2; first < layout.Tile; first += n {
			k.cosine(turns[first : first+n])
			for i := first; i < first+n; i++ {
				k.store(k.slot(z, i), turns[i])
			}
		}
		k.advance(z, layout.Tile)
	})
}

// cosine replaces each angle t, in turns, with gain · cos 2πt = gain · sin 2π(¼ − |t − round t|).
// It takes several, stage by stage, so that their latencies overlap.
func (k *kernel) cosine(turns []vec) {
	squares, sums := make([]vec, len(turns)), make([]vec, len(turns))
	for i, t := range turns {
		k.fraction(t)
		VANDPS(k.local(layout.AbsMask), t, t)
		VSUBPS(t, k.load(k.local(layout.Quarter)), t)
		squares[i] = k.mul(t, t)
	}
	for i := range turns {
		sums[i] = k.load(k.local(layout.Sine + layout.SineTerms - 1))
	}
	for term := layout.SineTerms - 2; term >= 0; term-- {
		var coefficient Op = k.local(layout.Sine + term)
		if k.wide() {
			coefficient = k.load(coefficient)
		}
		for i := range turns {
			VFMADD213PS(coefficient, squares[i], sums[i])
		}
	}
	for i, t := range turns {
		VMULPS(sums[i], t, t)
	}
}
