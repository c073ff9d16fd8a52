package main

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// kernel adds to a machine the layout of a call, and the expressions that the step is written in.
type kernel struct {
	machine
	group, scratch pointer
}

func newKernel(m machine) *kernel { return &kernel{m, m.slice("Group"), m.slice("Scratch")} }

// roomy reports whether the machine has registers to spare.
func (k *kernel) roomy() bool { return k.registers() >= 32 }

func (k *kernel) slot(base pointer, i int) memory { return memory{base: base, floats: i * k.lanes()} }

// state is a slot of the group, and local one of the scratch.
func (k *kernel) state(i int) memory { return k.slot(k.group, i) }
func (k *kernel) local(i int) memory { return k.slot(k.scratch, i) }

// past points the number of slots in a field past base.
func (k *kernel) past(base pointer, field string) pointer {
	return k.pointTo(k.slot(base, 0).plus(k.slots(field)))
}

func (k *kernel) skip(p pointer, slots int) { k.advance(p, slots*k.lanes()) }

// row points to the current row of the tile, and column is a column from there.
func (k *kernel) row() pointer                     { return k.past(k.slice("Tile"), "Row") }
func (k *kernel) column(row pointer, i int) memory { return k.slot(row, i*layout.TileStride) }

func (k *kernel) history() pointer { return k.past(k.scratch, "Newest") }

// target points to the slots of the target source.
func (k *kernel) target() pointer { return k.pointTo(k.local(layout.Sources).plus(k.slots("Past"))) }

func (k *kernel) zero() vec { return k.constant(0) }
func (k *kernel) one() vec  { return k.constant(1) }

func (k *kernel) add(a, b value) vec { return k.binary(plus, a, b) }
func (k *kernel) sub(a, b value) vec { return k.binary(minus, a, b) }
func (k *kernel) mul(a, b value) vec { return k.binary(times, a, b) }
func (k *kernel) div(a, b value) vec { return k.binary(over, a, b) }
func (k *kernel) min(a, b value) vec { return k.binary(least, a, b) }
func (k *kernel) max(a, b value) vec { return k.binary(greatest, a, b) }

// fma is a b + c.
func (k *kernel) fma(a, b, c value) vec {
	v := k.load(c)
	k.addProduct(v, a, b)
	return v
}

// clamp never gives NaN.
func (k *kernel) clamp(a, low, high value) vec { return k.min(k.max(a, low), high) }

func (k *kernel) within(a value, limit float32) vec {
	return k.clamp(a, k.constant(-limit), k.constant(limit))
}

func (k *kernel) limited(a value) vec {
	return k.clamp(a, k.local(layout.MinusLimit), k.local(layout.Limit))
}

// keep is a in the lanes of m, and 0 in the others.
func (k *kernel) keep(m mask, a value) vec { return k.choose(m, a, k.zero()) }

func (k *kernel) finite(a value) mask {
	return k.compare(k.abs(a), atMost, k.constant(math.MaxFloat32))
}

func (k *kernel) when(c condition, body func()) { k.branch(c, body, nil) }

// repeat runs body as many times as a field says.
func (k *kernel) repeat(field string, body func()) { k.each(k.slots(field), 1, func(index) { body() }) }

// element addresses the current feature of a vector.
type element func(vector pointer) memory

// eachFeature runs body for each of the padded features, a panel of them in each pass of the loop.
// u is the feature's place in its panel.
func (k *kernel) eachFeature(body func(u int, at element)) {
	k.each(k.slots("Padded"), layout.Panel, func(i index) {
		for u := range layout.Panel {
			body(u, func(vector pointer) memory { return k.slot(vector, u).plus(i) })
		}
	})
}

// sum is an inner product in several parts, so that a multiply-add need not wait for the one before.
type sum []vec

func (k *kernel) newSum(parts int) sum {
	s := make(sum, parts)
	for i := range s {
		s[i] = k.zero()
	}
	return s
}

func (s sum) part(u int) vec { return s[u%len(s)] }

func (k *kernel) total(s sum) vec {
	if len(s) == 1 {
		return s[0]
	}
	return k.add(k.total(s[:len(s)/2]), k.total(s[len(s)/2:]))
}

func (k *kernel) dot(a, b pointer) vec {
	s := k.newSum(layout.Panel)
	k.eachFeature(func(u int, at element) { k.addProduct(s.part(u), at(a), at(b)) })
	return k.total(s)
}
