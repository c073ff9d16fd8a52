package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// The Kalman rule. Its twin is kalman.go in the reference.
//
// The pass over the matrix multiplies it by P, and adds an update that it makes from Z. This rule multiplies by z
// and adds p pᵀ, so z and p change places for the pass. A lane with no target changes nothing, and gets its p back.

// beforeKalmanPass lets the weights wander, and readies the pass to do R = λ(R + p pᵀ).
func (k *kernel) beforeKalmanPass() {
	k.comment("The weights wander.")
	present := k.present()
	lambda := k.choose(present, k.state(layout.Forget), k.one())
	k.store(k.local(layout.Theta), k.keep(present, lambda))
	k.store(k.local(layout.ForgetNow), lambda)

	floor := k.mul(k.mul(k.state(layout.Rate), k.state(layout.Ridge)), k.constant(backend.WanderFloor))
	k.addProduct(floor, k.state(layout.Gamma), k.min(k.noiseBefore(), k.one()))
	floor, rate := k.keep(present, floor), k.keep(present, k.state(layout.Rate))
	rounding := k.keep(present, k.constant(backend.RoundingWander))
	w, s := k.past(k.group, "W"), k.past(k.group, "S")
	grow := func(at element, wander vec) {
		si := k.load(at(s))
		k.store(at(s), k.fma(lambda, si, k.max(wander, k.mul(rounding, si))))
	}
	square := func(at element) vec {
		wi := k.load(at(w))
		return k.mul(wi, wi)
	}
	singly := func() {
		k.eachFeature(func(_ int, at element) { grow(at, k.fma(square(at), rate, floor)) })
	}
	inPairs := func() {
		half := k.mul(rate, k.constant(0.5))
		var even element
		k.eachFeature(func(u int, at element) {
			if u%2 == 0 {
				even = at
				return
			}
			wander := k.fma(k.add(square(even), square(at)), half, floor)
			grow(even, wander)
			grow(at, wander)
		})
	}
	if k.along != nil {
		singly()
	} else {
		k.branch(is("Paired", 1), inPairs, singly)
	}

	first := k.both(k.present(), k.compare(k.state(layout.Delta), equal, k.zero()))
	k.when(anyOf(first), func() {
		k.eachFeature(func(_ int, at element) { k.store(at(s), k.choose(first, k.state(layout.Ridge), at(s))) })
	})

	z, p, zp := k.pointTo(k.local(layout.Z)), k.past(k.group, "P"), k.newSum(2)
	k.eachFeature(func(u int, at element) {
		zi, pi := k.load(at(z)), k.load(at(p))
		k.store(at(z), pi)
		k.store(at(p), zi)
		k.addProduct(zp.part(u), zi, pi)
	})
	k.store(k.local(layout.ZP), k.total(zp))
}

// noiseBefore is v, which is 1 at the first sample.
func (k *kernel) noiseBefore() vec {
	v := k.load(k.state(layout.Delta))
	return k.choose(k.compare(v, equal, k.zero()), k.one(), v)
}

// afterKalmanPass moves the weights, and leaves in P what the next pass is to add.
func (k *kernel) afterKalmanPass() {
	k.comment("The gain, the noise and the weights")
	z, oldP, g := k.past(k.group, "P"), k.pointTo(k.local(layout.Z)), k.past(k.scratch, "Q")

	// g = s z − Decay q − λ (z·p) p
	s, decay, ofP := k.past(k.group, "S"), k.load(k.state(layout.Decay)), k.mul(k.local(layout.Theta), k.local(layout.ZP))
	doubts, mosts := k.newSum(2), k.newSum(2)
	k.eachFeature(func(u int, at element) {
		zi := k.load(at(z))
		gi := k.mul(zi, at(s))
		k.addProduct(mosts.part(u), zi, gi)
		k.subProduct(gi, decay, at(g))
		k.subProduct(gi, ofP, at(oldP))
		k.addProduct(doubts.part(u), zi, gi)
		k.store(at(g), gi)
	})
	doubt, least := k.total(doubts), k.mul(k.total(mosts), k.constant(backend.RoundingWander))
	present := k.present()
	k.store(k.local(layout.Health), k.add(k.keep(present, k.sub(doubt, doubt)), k.local(layout.Health)))

	e, v := k.error(), k.noiseBefore()
	noise := k.max(k.fma(k.sub(k.mul(e, e), v), k.constant(backend.NoiseRate), v), k.constant(backend.NoiseFloor))
	k.store(k.state(layout.Delta), k.choose(present, k.min(noise, k.mul(v, k.constant(backend.NoiseRise))), k.state(layout.Delta)))
	perR := k.div(k.one(), k.add(k.max(doubt, least), noise))
	step, perRoot := k.flush(k.mul(e, perR)), k.sqrt(perR)

	w, p := k.past(k.group, "W"), z
	k.eachFeature(func(_ int, at element) {
		gi, wi := k.load(at(g)), k.load(at(w))
		k.store(at(w), k.choose(present, k.flush(k.fma(step, gi, wi)), wi))
		k.store(at(p), k.choose(present, k.flush(k.mul(perRoot, gi)), at(oldP)))
	})
}
