package bound

// StepPassing is Step for an estimate that passes, such as a hum or a blink. It has no slow part to doubt, and its swings
// are not taken for jumps of a reference.
func (s *State) StepPassing(sample, estimate float64) float64 {
	s.Doubt, s.Usual = LeastDoubt, Greatest
	return s.Step(sample, estimate)
}

// Expecting returns the state of a channel at the given level, from which estimates up to the given size are known to be
// safe from the first row on.
func Expecting(level, size float64) State {
	// The credit lets one row be a whole estimate worse, at any distance from the mean.
	const rows, credit = 1024, Loudest / (Loudest - 1) / SpendRate
	size = min(size, Greatest)
	return State{Rows: rows, Origin: within(level, Greatest), Envelope: 2 * size, Peak: size, Credit: credit}
}
