package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// gradient is the update of the rules with no matrix: w += c z, where each rule has its own c.
func (k *kernel) gradient() {
	Comment("w += c z")
	e := k.error()
	c := k.mul(e, k.state(layout.Rate))
	under := func(rule backend.Rule, factor func() vec) {
		k.when("Rule", int(rule), func() { VMOVAPS(factor(), c) })
	}
	under(backend.Correntropy, func() vec { return k.mul(c, k.exp2(k.mul(k.mul(e, e), k.state(layout.Gamma)))) })
	under(backend.ControlRegress, func() vec {
		return k.control(k.clamp(e, k.local(layout.MinusControlCap), k.local(layout.ControlCap)))
	})
	under(backend.ControlClassify, func() vec {
		d, zero, one := k.local(layout.Target), k.local(layout.Zero), k.local(layout.One)
		label := k.sub(k.keep(k.compare(d, greater, zero), one), k.keep(k.compare(d, less, zero), one))
		hinge := k.clamp(k.sub(one, k.mul(label, k.local(layout.Prediction))), zero, one)
		return k.control(k.mul(label, hinge))
	})

	w, z := k.past(k.group, "W"), k.address(k.local(layout.Z))
	k.eachFeature(func(_ int, at element) { k.store(at(w), k.fma(c, at(z), at(w))) })
}

// control is 2E/(G + √(G² + 4γG)) for G = z·z and a loss E that has the sign of the step.
func (k *kernel) control(loss vec) vec {
	z := k.address(k.local(layout.Z))
	g := k.dot(z, z)
	cost := k.add(g, k.sqrt(k.mul(g, k.add(g, k.state(layout.Gamma)))))
	return k.keep(k.compare(g, greater, k.local(layout.Tiny)), k.div(k.add(loss, loss), cost))
}

// exp2 is 2ˣ for x ≤ 0: a polynomial in x − round x, with round x added to its exponent.
func (k *kernel) exp2(x vec) vec {
	x, whole := k.max(x, k.local(layout.LeastExponent)), k.vec()
	VCVTPS2DQ(x, whole)
	k.fraction(x)
	v := k.load(k.local(layout.Exp2 + layout.Exp2Terms - 1))
	for term := layout.Exp2Terms - 2; term >= 0; term-- {
		VFMADD213PS(k.local(layout.Exp2+term), x, v)
	}
	const mantissaBits = 23
	VPSLLD(U8(mantissaBits), whole, whole)
	VPADDD(whole, v, v)
	return v
}
