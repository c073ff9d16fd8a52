package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// conjugateGradient is the update of the rules with a matrix. A lane with no target gets λ = 1 and
// θ = a = α = 0, which changes nothing, and keeps its p.
//
// The pass over R takes all sixteen registers of AVX2, so what outlives it waits in the scratch.
func (k *kernel) conjugateGradient() {
	theta, weight := k.local(layout.Theta), k.local(layout.Weight)
	t := k.one()
	k.when(is("Rule", int(backend.Cauchy)), func() {
		// θ = 2u/(γ²u + e²), where u = max(1, K v/γ²).
		e, gamma2 := k.error(), k.local(layout.GammaNow)
		u := k.max(k.div(k.mul(k.local(layout.Widening), k.slot(k.target(), layout.Variance)), gamma2), k.one())
		k.assign(t, k.div(k.add(u, u), k.fma(e, e, k.mul(u, gamma2))))
	})
	t = k.keep(k.present(), t)
	decay := k.mul(k.lambda(), k.state(layout.Decay))
	k.store(k.state(layout.Decay), decay)
	k.store(theta, t)
	k.store(weight, k.div(t, decay))

	k.updateAndMultiply()
	next, turn := k.descend(k.stepLength())
	k.store(k.local(layout.Health), k.add(k.sub(next, next), k.local(layout.Health)))
	k.redirect(next, turn)
	k.fold()
}

func (k *kernel) lambda() vec {
	return k.choose(k.present(), k.local(layout.ForgetNow), k.one())
}

// stepLength raises the ridge δ by a, and returns α and a.
func (k *kernel) stepLength() (alpha, a vec) {
	k.comment("The ridge and the step length")
	s, p, q := k.past(k.group, "S"), k.past(k.group, "P"), k.past(k.scratch, "Q")
	sums := [4]sum{k.newSum(2), k.newSum(2), k.newSum(2), k.newSum(2)}
	k.eachFeature(func(u int, at element) {
		si, pi := k.load(at(s)), k.load(at(p))
		for i, pair := range [][2]value{{pi, at(q)}, {pi, pi}, {si, pi}, {si, si}} {
			k.addProduct(sums[i].part(u), pair[0], pair[1])
		}
	})
	pRp, pp, sp, ss := k.mul(k.total(sums[0]), k.state(layout.Decay)), k.total(sums[1]), k.total(sums[2]), k.total(sums[3])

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
	// β has the conditions of α and one on s·s, so one test of this will do for all.
	k.store(k.local(layout.SS), k.keep(curved, ss))
	return k.keep(k.both(present, curved), k.div(sp, pq)), a
}

// descend does s' = λs − α(Decay q + δp) + θe z − a w and w += αp. It returns s'·s' and s'·(s' − s).
func (k *kernel) descend(alpha, a vec) (next, turn vec) {
	k.comment("The weights and the residual")
	w, s, p := k.past(k.group, "W"), k.past(k.group, "S"), k.past(k.group, "P")
	z, q := k.pointTo(k.local(layout.Z)), k.past(k.scratch, "Q")
	lambda, pull := k.lambda(), k.mul(k.flush(k.error()), k.local(layout.Theta))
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

	present, s, p := k.present(), k.past(k.group, "S"), k.past(k.group, "P")
	k.eachFeature(func(_ int, at element) {
		pi := k.load(at(p))
		k.store(at(p), k.choose(present, k.flush(k.fma(beta, pi, at(s))), pi))
	})
}
