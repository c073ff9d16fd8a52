package twosided

// dot returns Σ a[i] b[i] over a. Four sums keep the processor from waiting on one.
func dot(a, b []float64) float64 {
	b = b[:len(a)]
	var s0, s1, s2, s3 float64
	i := 0
	for ; i+4 <= len(a); i += 4 {
		x, y := a[i:i+4:i+4], b[i:i+4:i+4]
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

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
		out[t] = dot(taps, x[t:])
	}
}

func scale(a []float64, by float64) {
	for i := range a {
		a[i] *= by
	}
}
