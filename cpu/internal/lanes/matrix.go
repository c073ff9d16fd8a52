package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// updateAndMultiply does R += weight z zᵀ and q = R p in one pass over the lower triangle.
func updateAndMultiply(r []float32, weight float32, z, p, q []float32) {
	for top := 0; top < len(z); top += layout.Panel {
		zi, pi := (*[layout.Panel]float32)(z[top:]), (*[layout.Panel]float32)(p[top:])
		z0, z1, z2, z3 := weight*zi[0], weight*zi[1], weight*zi[2], weight*zi[3]
		var q0, q1, q2, q3 float32
		left, pLeft, qLeft := z[:top], p[:top], q[:top]
		for j, zj := range left {
			column, pj := (*[layout.Panel]float32)(r[layout.Panel*j:]), pLeft[j]
			r0, r1, r2, r3 := column[0]+z0*zj, column[1]+z1*zj, column[2]+z2*zj, column[3]+z3*zj
			column[0], column[1], column[2], column[3] = r0, r1, r2, r3
			q0, q1, q2, q3 = q0+r0*pj, q1+r1*pj, q2+r2*pj, q3+r3*pj
			qLeft[j] += (r0*pi[0] + r1*pi[1]) + (r2*pi[2] + r3*pi[3])
		}
		r = r[layout.Panel*top:]

		// The panel's triangle on the diagonal.
		qi := (*[layout.Panel]float32)(q[top:])
		*qi = [layout.Panel]float32{q0, q1, q2, q3}
		for j := range layout.Panel {
			for i := j; i < layout.Panel; i, r = i+1, r[1:] {
				r[0] += weight * zi[i] * zi[j]
				if qi[i] += r[0] * pi[j]; i != j {
					qi[j] += r[0] * pi[i]
				}
			}
		}
	}
}

// fold multiplies Decay into R once it has become small.
func (c *portable) fold() {
	if decay := c.Group[layout.Decay]; decay < backend.FoldBelow {
		r := c.Group[c.Matrix:]
		for i, v := range r {
			r[i] = flush(decay * v)
		}
		c.Group[layout.Decay] = 1
	}
}
