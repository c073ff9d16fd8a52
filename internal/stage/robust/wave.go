package robust

// Recurrences is the number of separate times that a wave must be seen before it counts as signal.
// Damage strikes the same channel twice by chance, and seldom three times.
const Recurrences = 3

// RecurringRank says which of the peaks of so many blocks is the size that recurs, counting from 0 for the largest.
// Among a few blocks it is the middle one.
func RecurringRank(blocks int) int { return min(Recurrences-1, blocks/2) }

// twinDistance is the share of its size by which a wave may differ from its twin.
const twinDistance = 0.3

// AreTwins reports whether two waves have the same shape and size.
func AreTwins(a, b []float64) bool {
	distance := 0.0
	for i := range a {
		distance += (a[i] - b[i]) * (a[i] - b[i])
	}
	return distance < twinDistance*twinDistance*Dot(a, a)
}
