package synth

// MackeyGlass returns n samples, 6 time units apart, of the chaotic series
//
//	u′(t) = −0.1 u(t) + 0.2 u(t−30) / (1 + u(t−30)¹⁰)
//
// from a history of 1.2, after the first 500 samples have been dropped. There is only one such
// series: for independent channels, take different stretches of a long one.
func MackeyGlass(n int) []float64 {
	const (
		h         = 0.1 // the Runge-Kutta step
		delay     = 300 // in steps
		perSample = 60
		transient = 500 // in samples
	)
	// A conversion keeps the compiler from fusing a product with a sum, as it does on some processors.
	// Chaos would make that one rounding into another series.
	times := func(a, b float64) float64 { return float64(a * b) }
	drive := func(past float64) float64 {
		square := past * past
		fourth := square * square
		return 0.2 * past / (1 + times(fourth*fourth, square))
	}
	var history [delay + 1]float64 // a ring whose oldest element is u(t−30)
	u, oldest := 1.2, 0
	for i := range history {
		history[i] = u
	}
	series := make([]float64, transient+n)
	for i := range series {
		for range perSample {
			next := (oldest + 1) % len(history)
			a, b := history[oldest], history[next]
			middle := drive((a + b) / 2)
			k1 := drive(a) - times(0.1, u)
			k2 := middle - times(0.1, u+times(h/2, k1))
			k3 := middle - times(0.1, u+times(h/2, k2))
			k4 := drive(b) - times(0.1, u+times(h, k3))
			u += times(h/6, k1+times(2, k2)+times(2, k3)+k4)
			history[oldest], oldest = u, next
		}
		series[i] = u
	}
	return series[transient:]
}
