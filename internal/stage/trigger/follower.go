package trigger

// Follower follows a channel from the verdict on its first rows on. Its zero value is of a Signal.
type Follower struct {
	Verdict Verdict
	line    Line
	counter Counter
}

// Accepts takes the next sample, and reports whether it fits the verdict.
func (f *Follower) Accepts(v float32) bool {
	if f.Verdict == Counts {
		return f.counter.Accepts(v)
	}
	return f.line.Accepts(v)
}

// IsTrigger reports whether the channel was one from the start, or was silent and has since shown a code.
func (f *Follower) IsTrigger() bool {
	return f.Verdict == Codes || f.Verdict == Counts || f.line.Fired()
}
