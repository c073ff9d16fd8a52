package reference

// klms makes every sample a centre, with the coefficient ηe, until the dictionary is full.
func (f *filter) klms(x []float64, e float64) {
	if !f.full() {
		f.addCentre(x, f.wiring.Rate*e)
	}
}
