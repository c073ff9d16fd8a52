package twosided

import "github.com/rffbank/rffbank/internal/stage/robust"

// correlate sets out[t] = Σ taps[k] x[t+k].
func correlate(out, x, taps []float64) {
	t := 0
	for ; t+4 <= len(out); t += 4 {
		var s0, s1, s2, s3 float64
		x0, x1, x2 := x[t], x[t+1], x[t+2]
		ahead := x[t+3:][:len(taps)]
		for k, tap := range taps {
			x3 := ahead[k]
			s0 += tap * x0
			s1 += tap * x1
			s2 += tap * x2
			s3 += tap * x3
			x0, x1, x2 = x1, x2, x3
		}
		out[t], out[t+1], out[t+2], out[t+3] = s0, s1, s2, s3
	}
	for ; t < len(out); t++ {
		out[t] = robust.Dot(taps, x[t:])
	}
}

func scale(a []float64, by float64) {
	for i := range a {
		a[i] *= by
	}
}
