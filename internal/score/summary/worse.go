package summary

import (
	"math"

	"github.com/rffbank/rffbank/bank"
)

// isWorse judges the output as written, impulses and all. Predict and Identify are judged over the second half,
// because every filter starts behind its baseline. Cancel is judged over the whole run too, because a burst at any
// time spoils the signal.
func isWorse(job bank.Job, all, late tally) bool {
	baseline, _ := all.powers(job)
	lateBaseline, lateError := late.powers(job)
	switch {
	case job == bank.Clean:
		return false
	case job != bank.Cancel:
		// Nothing keeps up with a baseline that makes no error, as on a channel that has stopped.
		return lateBaseline > 0 && late.loses(job)
	case lateBaseline == 0:
		// Anything is louder than silence, so this takes a hundredth of the amplitude that the channel had.
		return all.loses(job) || lateError > 1e-4*baseline
	}
	return all.loses(job) || late.loses(job)
}

// loses reports whether the job's error is above the baseline's by more than chance explains: by 1 dB, or by
// 20/√n dB if that is more. A variance of n Gaussian samples has a deviation of 6.1/√n dB.
func (t tally) loses(job bank.Job) bool {
	if t.n == 0 {
		return false
	}
	marginDB := max(1, 20/math.Sqrt(t.n))
	before, after := t.powers(job)
	return after > before*math.Pow(10, marginDB/10)
}

// Harm returns a warning that names the channels which came out worse, if any did.
func (s Summary) Harm() []string {
	list, count := s.list(func(c Channel) bool { return c.Worse })
	if count == 0 {
		return nil
	}
	harm := "behind " + s.Baseline
	if s.Job == bank.Cancel {
		harm = "louder than the input"
	}
	return []string{quantity(count, "channel") + " came out " + harm + ": " + list + "; try rffbank tune"}
}
