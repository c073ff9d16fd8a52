package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// conjugateGradient is the update of the rules with a matrix, which holds R/Decay.
func (c *portable) conjugateGradient(e float32) {
	const tiny = backend.Tiny
	w, s, p, z, q := c.vector(c.W), c.vector(c.S), c.vector(c.P), c.z(), c.Scratch[c.Q:][:c.Padded]
	lambda, theta := c.Group[layout.Forget], float32(1)
	if backend.Rule(c.Rule) == backend.Cauchy {
		theta = 2 / (c.Group[layout.Gamma] + e*e)
	}
	decay := lambda * c.Group[layout.Decay]
	updateAndMultiply(c.Group[c.Matrix:], theta/decay, z, p, q)

	pRp, pp, ss := decay*dot(p, q), dot(p, p), dot(s, s)
	delta, a := lambda*c.Group[layout.Delta], theta*c.Group[layout.Ridge]
	if bend := max(-2*pRp, backend.RidgeShare*c.Group[layout.Ridge]*pRp)/pp - delta; pp > tiny && bend > a {
		a = bend
	}
	delta = flush(delta + a)
	c.Group[layout.Decay], c.Group[layout.Delta] = decay, delta

	var alpha, beta, next, turn float32
	pq := pRp + delta*pp
	if pq > tiny {
		alpha = dot(s, p) / pq
	}
	ofQ, ofP, pull := alpha*decay, alpha*delta, theta*flush(e)
	for i, old := range s {
		si := flush(lambda*old - ofQ*q[i] - ofP*p[i] + pull*z[i] - a*w[i])
		s[i], w[i] = si, flush(w[i]+alpha*p[i])
		next, turn = next+si*si, turn+si*(si-old)
	}
	c.Scratch[layout.Health] += next - next

	if b := turn / ss; ss > tiny && pq > tiny && b*b*pp <= backend.RestartRatio*next {
		beta = b
	}
	for i, si := range s {
		p[i] = flush(si + beta*p[i])
	}
	c.fold()
}
