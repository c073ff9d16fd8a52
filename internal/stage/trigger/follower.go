package trigger

import "fmt"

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

const (
	lineFormat    = "%v %d %d %d %t"
	counterFormat = "%v %t %d"
)

// Progress spells what the follower has seen, or returns "" if it stands as it began.
func (f *Follower) Progress() string {
	switch l, c := f.line, f.counter; {
	case c != Counter{}:
		return fmt.Sprintf(counterFormat, c.last, c.started, c.skipping)
	case l != Line{}:
		return fmt.Sprintf(lineFormat, l.last, l.changing, l.active, l.unitSteps, l.fired)
	}
	return ""
}

// Resume returns the follower that had this verdict and Progress.
func Resume(verdict Verdict, progress string) (f Follower, err error) {
	f.Verdict = verdict
	switch l, c := &f.line, &f.counter; {
	case progress == "":
	case verdict == Counts:
		_, err = fmt.Sscanf(progress, counterFormat, &c.last, &c.started, &c.skipping)
	default:
		_, err = fmt.Sscanf(progress, lineFormat, &l.last, &l.changing, &l.active, &l.unitSteps, &l.fired)
	}
	return f, err
}
