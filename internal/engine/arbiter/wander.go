package arbiter

// Candidates learn from a reference's faster parts, and are judged on them. Its slow parts may be its own, as when
// its electrode drifts, and subtracting those would add them to the target. So the slow part of the estimate is
// split into an upper and a lower band, and each is given back if taking it has made the target louder there.

// restore returns what to give back of an estimate. level is the running mean of what the whole of it leaves.
func (w *Wander) restore(estimate, level float64, learning bool) float64 {
	follow(&w.Slow, LevelRate, estimate-w.Slow)
	follow(&w.Slower, SlowerRate, w.Slow-w.Slower)
	w.Rows++
	if int64(w.Rows)%ReviewRows == 0 {
		w.review(level, learning)
	}
	return float64(w.Upper.fade()*(w.Slow-w.Slower)) + float64(w.Lower.fade()*w.Slower)
}

func (w *Wander) review(level float64, learning bool) {
	youth := ReviewRows / w.Rows
	upperBefore, lowerBefore := w.Before.split(level+w.Slow, youth)
	upperAfter, lowerAfter := w.After.split(level, youth)
	if learning {
		rate := greater(2*ReviewRows/(w.Rows+ReviewRows), ReviewRows*LoudnessRate)
		w.Upper.judge(upperBefore, upperAfter, rate)
		w.Lower.judge(lowerBefore, lowerAfter, rate)
	}
}

// split takes a level at a review, and returns its part in each band. No mean moves at less than the given rate.
func (m *Means) split(level, least float64) (upper, lower float64) {
	follow(&m.Slower, greater(least, ReviewRows*SlowerRate), level-m.Slower)
	follow(&m.Slowest, greater(least, ReviewRows*SlowestRate), m.Slower-m.Slowest)
	return level - m.Slower, m.Slower - m.Slowest
}

func (b *Band) judge(before, after, rate float64) {
	follow(&b.Before, rate, float64(before*before)-b.Before)
	follow(&b.After, rate, float64(after*after)-b.After)
	b.Due = clamp((b.After/(b.Before+Negligible)-HarmlessRatio)/HarmfulRise, 0, 1)
}

func (b *Band) fade() float64 {
	if b.Share != b.Due {
		follow(&b.Share, RestoreRate, b.Due-b.Share)
	}
	return b.Share
}

// Settle takes the last row to have stood for ever. So a return to a recording's start is not taken for wander.
func (c *Choice) Settle() {
	w, before := &c.Wander, c.Level+c.Taken
	w.Slow, w.Slower = c.Taken, c.Taken
	w.Before, w.After = Means{before, before}, Means{c.Level, c.Level}
}
