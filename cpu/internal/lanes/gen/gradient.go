package main

import (
	"slices"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// gradient is the update of the rules with no matrix: w += c z, where each rule has its own c.
func (k *kernel) gradient() {
	k.comment("w += c z")
	e := k.error()
	c := k.mul(e, k.state(layout.Rate))
	k.when(is("Capped", 1), func() {
		z := k.pointTo(k.local(layout.Z))
		k.assign(c, k.div(c, k.max(k.mul(k.dot(z, z), k.state(layout.Rate)), k.one())))
	})
	under := func(rule backend.Rule, factor func() vec) {
		k.when(is("Rule", int(rule)), func() { k.assign(c, factor()) })
	}
	under(backend.Correntropy, func() vec { return k.mul(c, k.exp2(k.mul(k.mul(e, e), k.state(layout.Gamma)))) })
	under(backend.ControlRegress, func() vec { return k.control(k.within(e, backend.ControlCap)) })
	under(backend.ControlClassify, func() vec {
		d, zero, one := k.local(layout.Target), k.zero(), k.one()
		label := k.sub(k.keep(k.compare(d, greater, zero), one), k.keep(k.compare(d, less, zero), one))
		hinge := k.clamp(k.sub(one, k.mul(label, k.local(layout.Prediction))), zero, one)
		return k.control(k.mul(label, hinge))
	})

	c = k.flush(c)
	w, z := k.past(k.group, "W"), k.pointTo(k.local(layout.Z))
	k.eachFeature(func(_ int, at element) { k.store(at(w), k.fma(c, at(z), at(w))) })
}

// control is 2E/(G + √(G² + 4γG)) for G = z·z and a loss E that has the sign of the step.
func (k *kernel) control(loss vec) vec {
	z := k.pointTo(k.local(layout.Z))
	g := k.dot(z, z)
	cost := k.add(g, k.sqrt(k.mul(g, k.add(g, k.state(layout.Gamma)))))
	return k.keep(k.compare(g, greater, k.constant(backend.Tiny)), k.div(k.add(loss, loss), cost))
}

// exp2 is 2ˣ for x ≤ 0: a polynomial in x − round x, with round x added to its exponent.
func (k *kernel) exp2(x vec) vec {
	// This keeps the power of two normal.
	const leastExponent = -120
	// A minimax polynomial, lowest power first, within a relative 2e-9 from −½ to ½.
	coefficients := []float32{1, 0.693147206, 0.240226469, 0.0555032878, 0.00961848896, 0.00133999312, 0.000153458118}

	x = k.max(x, k.constant(leastExponent))
	fraction, last := k.fraction(x), len(coefficients)-1
	v := k.constant(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		v = k.horner(v, fraction, k.constant(c))
	}
	return k.timesPowerOfTwo(v, k.sub(x, fraction))
}
