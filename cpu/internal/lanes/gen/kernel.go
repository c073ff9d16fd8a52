package main

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// kernel adds to a machine the layout of a call, and the expressions that the step is written in.
//
// It works in one of two ways. Across filters, each lane is a filter and a slot is a whole vector. Along one
// large filter, each lane is a feature and a slot is one float32, which all lanes load alike.
type kernel struct {
	machine
	// along is the machine again if vectors lie along one filter, and otherwise nil.
	along          shuffler
	group, scratch pointer
}

func across(m machine) *kernel {
	return &kernel{machine: m, group: m.slice("Group"), scratch: m.slice("Scratch")}
}

func along(m shuffler) *kernel {
	k := across(m)
	k.along = m
	return k
}

// roomy reports whether the machine has registers to spare.
func (k *kernel) roomy() bool { return k.registers() >= 32 }

// slotSize is in float32s.
func (k *kernel) slotSize() int {
	if k.along != nil {
		return 1
	}
	return k.lanes()
}

// slots reads a field that counts slots, and nextPlace an int of a slice that does.
func (k *kernel) slots(field string) index  { return k.distance(field, k.slotSize()) }
func (k *kernel) nextPlace(p pointer) index { return k.next(p, k.slotSize()) }

// slot is one value of each filter.
func (k *kernel) slot(base pointer, i int) memory {
	if k.along != nil {
		return memory{base: base, floats: i, repeats: 1}
	}
	return k.whole(base, i)
}

// whole is the ith register's worth of memory from base: a slot across filters, and several along one.
func (k *kernel) whole(base pointer, i int) memory { return memory{base: base, floats: i * k.lanes()} }

// state is a slot of the group, and local one of the scratch.
func (k *kernel) state(i int) memory { return k.slot(k.group, i) }
func (k *kernel) local(i int) memory { return k.slot(k.scratch, i) }

// past points the number of slots in a field past base.
func (k *kernel) past(base pointer, field string) pointer {
	return k.pointTo(k.slot(base, 0).plus(k.slots(field)))
}

func (k *kernel) skip(p pointer, slots int) { k.advance(p, slots*k.slotSize()) }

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

func (k *kernel) each(end index, step int, body func(index)) { k.between(0, end, step, body) }

// eachSlot runs body for as many slots as a field says, and eachWhole for as many registers as they fill.
func (k *kernel) eachSlot(field string, body func(index))  { k.each(k.slots(field), k.slotSize(), body) }
func (k *kernel) eachWhole(field string, body func(index)) { k.each(k.slots(field), k.lanes(), body) }

// repeat runs body as many times as a field says.
func (k *kernel) repeat(field string, body func()) { k.eachSlot(field, func(index) { body() }) }

// element addresses the current features of a vector.
type element func(vector pointer) memory

// unrolled is the number of registers that the features are padded to fill: a panel, or a strip along one filter.
func (k *kernel) unrolled() int {
	if k.along != nil {
		return layout.Strip / k.lanes()
	}
	return layout.Panel
}

// eachFeature runs body for each register's worth of the padded features. u is its place in the unrolled loop.
func (k *kernel) eachFeature(body func(u int, at element)) {
	k.each(k.slots("Padded"), k.unrolled()*k.lanes(), func(i index) {
		reach := k.reacher(i)
		for u := range k.unrolled() {
			body(u, func(vector pointer) memory { return reach(k.whole(vector, u)) })
		}
	})
}

// reacher returns a function that adds an index to memory. In a long round it makes a pointer for each vector,
// because arithmetic that reads memory through an index takes an Intel processor two issue slots.
func (k *kernel) reacher(i index) func(memory) memory {
	if k.unrolled() < layout.Panel || k.lanes() == 1 {
		return func(m memory) memory { return m.plus(i) }
	}
	moved := map[pointer]pointer{}
	return func(m memory) memory {
		if _, ok := moved[m.base]; !ok {
			moved[m.base] = k.pointTo(memory{base: m.base, index: i})
		}
		m.base = moved[m.base]
		return m
	}
}

// sum is an inner product in several parts, so that a multiply-add need not wait for the one before.
type sum []vec

// newSum has the given number of parts across filters. Along one, it has a part in each lane of a strip.
func (k *kernel) newSum(parts int) sum {
	if k.along != nil {
		parts = k.unrolled()
	}
	s := make(sum, parts)
	for i := range s {
		s[i] = k.zero()
	}
	return s
}

func (s sum) part(u int) vec { return s[u%len(s)] }

func (k *kernel) total(s sum) vec {
	if k.along != nil {
		return k.totalOfStrip(s)
	}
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

// dots returns the inner product of a with each of the others, from one pass over them.
func (k *kernel) dots(a pointer, others ...pointer) (products []vec) {
	sums := make([]sum, len(others))
	for i := range sums {
		sums[i] = k.newSum(layout.Panel)
	}
	k.eachFeature(func(u int, at element) {
		ai := k.load(at(a))
		for i, other := range others {
			var factor value = at(other)
			if other == a {
				factor = ai
			}
			k.addProduct(sums[i].part(u), ai, factor)
		}
	})
	for _, s := range sums {
		products = append(products, k.total(s))
	}
	return products
}
