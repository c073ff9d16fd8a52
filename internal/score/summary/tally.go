package summary

import "github.com/rffbank/rffbank/bank"

// A spread holds a mean and the sum of squares about it, which loses nothing to a large offset.
type spread struct{ mean, squares float64 }

// A tally describes the baseline's error (before) and the job's (after) over n samples.
type tally struct {
	n             float64
	before, after spread
}

// add takes in more samples, by the pairwise update of Chan, Golub and LeVeque.
func (t *tally) add(u *tally) {
	if u.n == 0 {
		return
	}
	share := u.n / (t.n + u.n)
	t.before.add(u.before, share, t.n)
	t.after.add(u.after, share, t.n)
	t.n += u.n
}

// add joins to a spread of n samples another, which has a share of all of them.
func (a *spread) add(b spread, share, n float64) {
	d := b.mean - a.mean
	a.mean += d * share
	a.squares += b.squares + d*d*n*share
}

// powers returns the two mean squared errors of a tally that is not empty. An offset counts as
// error only in a difference from the input: removing a channel's mean is no achievement.
func (t tally) powers(job bank.Job) (before, after float64) {
	before, after = t.before.squares/t.n, t.after.squares/t.n
	if job == bank.Predict {
		before += t.before.mean * t.before.mean
	}
	if job != bank.Cancel {
		after += t.after.mean * t.after.mean
	}
	return before, after
}

// A span is the score of one channel over a stretch of rows.
type span struct {
	kept, aside tally
	replaced    int
}

func (s *span) add(next *span) {
	s.kept.add(&next.kept)
	s.aside.add(&next.aside)
	s.replaced += next.replaced
}

func (s *span) raw() tally {
	all := s.kept
	all.add(&s.aside)
	return all
}

// trimmed leaves the impulses out, unless they are all that the signal has.
func (s *span) trimmed() tally {
	if s.kept.before.squares == 0 {
		return s.raw()
	}
	return s.kept
}

func mergeAll(spans []span) (all span) {
	for i := range spans {
		all.add(&spans[i])
	}
	return all
}
