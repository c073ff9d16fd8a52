package hum

const (
	repeatMemory = 4096 // samples
	rarestRepeat = 1e-6 // the chance below which a run of equal samples is no accident
)

// blanks finds the stretches in which a channel stands still: zeros for lost data, a held value, a rail.
// They have no hum, so none may be subtracted. A coarse converter repeats values by accident, so a run counts once it is
// longer than accident makes it in this channel.
type blanks struct {
	last    float32
	repeats int     // of last, so far
	chance  float64 // of so many by accident
	rate    float64 // the share of runs that repeat at all, running
	runs    int     // how many that has seen, up to repeatMemory
}

// holds takes the next sample, and reports whether it lies in a blank stretch.
func (b *blanks) holds(x float32, cycleRows int) bool {
	if x == b.last && b.runs > 0 {
		b.repeats = min(b.repeats+1, longestAccident(cycleRows))
		if b.chance >= rarestRepeat {
			b.chance *= max(b.rate, 1/float64(b.runs))
		}
		return b.chance < rarestRepeat || b.repeats == longestAccident(cycleRows)
	}
	weight := 1.0 / repeatMemory
	if b.runs < repeatMemory {
		b.runs++
		weight = 1 / float64(b.runs)
	}
	// The offset keeps the rate from decaying into subnormal numbers, which are slow.
	b.rate += (float64(min(b.repeats, 1))-b.rate)*weight + 1e-100
	b.last, b.repeats, b.chance = x, 0, 1
	return false
}

// longestAccident is two cycles of the mains. Any hum would have shown by then.
func longestAccident(cycleRows int) int { return 2 * cycleRows }
