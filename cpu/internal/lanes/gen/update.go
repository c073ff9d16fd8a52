package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// updateWithMatrix is the update of the rules with a matrix, which share one pass over it. Each sets ForgetNow and
// Theta for the pass, to 1 and 0 in a lane with no target.
//
// The matrix is R/Decay, and the pass over it gives q = R p/Decay from before the row's update. So the updated matrix
// times p is Decay q + θ (z·p) z. The pass takes all sixteen registers of AVX2, and what outlives it waits in
// the scratch.
func (k *kernel) updateWithMatrix() {
	isKalman := is("Rule", int(backend.Kalman))
	k.branch(isKalman, k.beforeKalmanPass, k.weighSample)
	decay := k.mul(k.local(layout.ForgetNow), k.state(layout.Decay))
	k.store(k.state(layout.Decay), decay)
	k.store(k.local(layout.Root), k.sqrt(k.div(k.local(layout.Theta), decay)))

	k.multiplyAndUpdate()
	k.branch(isKalman, k.afterKalmanPass, k.conjugateGradient)
	k.fold()
}

func (k *kernel) weighSample() {
	t := k.one()
	k.when(is("Rule", int(backend.Cauchy)), func() {
		// θ = 2u/(γ²u + e²), where u = max(1, K v/γ²).
		e, gamma2 := k.error(), k.local(layout.GammaNow)
		u := k.max(k.div(k.mul(k.local(layout.Widening), k.slot(k.target(), layout.Variance)), gamma2), k.one())
		k.assign(t, k.div(k.add(u, u), k.fma(e, e, k.mul(u, gamma2))))
	})
	present := k.present()
	k.store(k.local(layout.Theta), k.keep(present, t))
	k.store(k.local(layout.ForgetNow), k.choose(present, k.local(layout.ForgetNow), k.one()))
}

// conjugateGradient takes its step once the pass is made. A lane with no target gets a = α = 0, which changes nothing,
// and keeps its p.
func (k *kernel) conjugateGradient() {
	next, turn := k.descend(k.stepLength())
	k.store(k.local(layout.Health), k.add(k.sub(next, next), k.local(layout.Health)))
	k.redirect(next, turn)
}

func (k *kernel) lambda() vec { return k.load(k.local(layout.ForgetNow)) }

// stepLength raises the ridge δ by a, and returns α and a.
func (k *kernel) stepLength() (alpha, a vec) {
	k.comment("The ridge and the step length")
	s, p, q := k.past(k.group, "S"), k.past(k.group, "P"), k.past(k.scratch, "Q")
	ofP := k.dots(p, p, q, k.pointTo(k.local(layout.Z)))
	pp, zp := ofP[0], ofP[2]
	k.store(k.local(layout.ZP), zp)
	pRp := k.fma(k.mul(zp, k.local(layout.Theta)), zp, k.mul(ofP[1], k.state(layout.Decay)))

	// a = max(θρ, max(−2c, ρc/4) − λδ) for the curvature c = p·Rp/p·p
	tiny, present := k.constant(backend.Tiny), k.present()
	delta := k.mul(k.lambda(), k.state(layout.Delta))
	c := k.div(pRp, pp)
	share := k.mul(k.state(layout.Ridge), k.constant(backend.RidgeShare))
	bend := k.sub(k.max(k.mul(c, k.constant(-2)), k.mul(c, share)), delta)
	a = k.max(k.keep(k.both(present, k.compare(pp, greater, tiny)), bend), k.mul(k.local(layout.Theta), k.local(layout.RidgeNow)))
	delta = k.flush(k.add(delta, a))
	k.store(k.state(layout.Delta), delta)

	pq := k.fma(delta, pp, pRp)
	curved := k.compare(pq, greater, tiny)
	k.store(k.local(layout.PP), pp)
	// These come last, so that the processor has work while it waits for the division above.
	ofS := k.dots(s, s, p)
	ss, sp := ofS[0], ofS[1]
	// β has the conditions of α and one on s·s, so one test of this will do for all.
	k.store(k.local(layout.SS), k.keep(curved, ss))
	return k.keep(k.both(present, curved), k.div(sp, pq)), a
}

// descend does s' = λs − α(Decay q + δp) + θ(e − α z·p) z − a w and w += αp. It returns s'·s' and s'·(s' − s).
func (k *kernel) descend(alpha, a vec) (next, turn vec) {
	k.comment("The weights and the residual")
	w, s, p := k.past(k.group, "W"), k.past(k.group, "S"), k.past(k.group, "P")
	z, q := k.pointTo(k.local(layout.Z)), k.past(k.scratch, "Q")
	left := k.error()
	k.subProduct(left, alpha, k.local(layout.ZP))
	lambda, pull := k.lambda(), k.mul(k.flush(left), k.local(layout.Theta))
	ofQ, ofP := k.mul(alpha, k.state(layout.Decay)), k.mul(alpha, k.state(layout.Delta))
	nexts, turns := k.newSum(2), k.newSum(2)
	k.eachFeature(func(u int, at element) {
		old, wi, pi := k.load(at(s)), k.load(at(w)), k.load(at(p))
		si := k.mul(lambda, old)
		k.subProduct(si, ofQ, at(q))
		k.subProduct(si, ofP, pi)
		k.addProduct(si, pull, at(z))
		k.subProduct(si, a, wi)
		si = k.flush(si)
		k.store(at(s), si)
		k.addProduct(wi, alpha, pi)
		k.store(at(w), k.flush(wi))
		k.addProduct(nexts.part(u), si, si)
		k.addProduct(turns.part(u), si, k.sub(si, old))
	})
	return k.total(nexts), k.total(turns)
}

// redirect does p = s + βp, with β = 0 where the old direction would swamp s.
func (k *kernel) redirect(next, turn vec) {
	k.comment("The next direction")
	ss := k.local(layout.SS)
	beta := k.div(turn, ss)
	modest := k.compare(k.mul(k.mul(beta, beta), k.local(layout.PP)), atMost, k.mul(next, k.constant(backend.RestartRatio)))
	beta = k.keep(k.both(modest, k.compare(ss, greater, k.constant(backend.Tiny))), beta)

	s, p := k.past(k.group, "S"), k.past(k.group, "P")
	turned := func(at element) vec { return k.flush(k.horner(k.load(at(p)), beta, at(s))) }
	k.branch(anyOf(k.missing()), func() {
		present := k.present()
		k.eachFeature(func(_ int, at element) { k.store(at(p), k.choose(present, turned(at), at(p))) })
	}, func() {
		k.eachFeature(func(_ int, at element) { k.store(at(p), turned(at)) })
	})
}
