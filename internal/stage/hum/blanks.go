package hum

const (
	repeatMemory = 4096 // samples
	rarestRepeat = 1e-6 // the chance below which a run of equal samples is no accident
	// impulseChance is about that of an impulse in a channel without its hum. An ECG has more, and an EEG fewer.
	impulseChance = 1e-3
)

// blanks finds the stretches in which a channel stands still: zeros for lost data, a held value, a rail.
// They have no hum, so none may be subtracted. A coarse converter gives zeros and repeats by accident, so a run counts once it is
// less likely than accident makes it in this channel. That is sooner if subtracting the hum would leave an impulse.
type blanks struct {
	last    float32
	repeats int     // of last, so far
	chance  float64 // of the run so far, by accident
	rate    float64 // the share of runs that repeat at all, running
	runs    int     // how many that has seen, up to repeatMemory
}

// holds takes the next sample, and reports whether it lies in a blank stretch.
func (b *blanks) holds(x float32, isImpulse bool, cycleRows int) bool {
	if x == b.last && b.runs > 0 {
		b.repeats = min(b.repeats+1, longestAccident(cycleRows))
	} else if b.startRun(x, cycleRows); x != 0 {
		return false
	}
	if b.chance >= rarestRepeat {
		if b.chance *= max(b.rate, 1/float64(b.runs)); isImpulse {
			b.chance *= impulseChance
		}
	}
	return b.chance < rarestRepeat || b.repeats == longestAccident(cycleRows)
}

// startRun counts the run that has ended, and begins one with x.
func (b *blanks) startRun(x float32, cycleRows int) {
	weight := 1.0 / repeatMemory
	if b.runs < repeatMemory {
		b.runs++
		weight = 1 / float64(b.runs)
	}
	// The offset keeps the rate from decaying into subnormal numbers, which are slow.
	b.rate += 1e-100 - weight*b.rate
	if b.repeats > 0 && b.repeats < longestAccident(cycleRows) {
		b.rate += weight
	}
	b.last, b.repeats, b.chance = x, 0, 1
}

// longestAccident is two cycles of the mains. Any hum would have shown by then.
func longestAccident(cycleRows int) int { return 2 * cycleRows }
