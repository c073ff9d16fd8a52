package tune

import (
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// target is the search for one filter.
type target struct {
	*space
	channel int
	// inputChannels is nil if the filter reads its channel's own past.
	inputChannels []int
	taps          []bank.Tap
	// candidates is nil, or the settings as they were given of a filter that chooses among candidates.
	candidates *bank.Settings
	// seasonless is nil, or the settings as they were given of a filter that may be given a Season.
	seasonless *bank.Settings
	// rows are the rows of the channel that are scored. With none, the filter is not tuned.
	rows []int32
	// credit is the work that may still be done, in the units of space.cost.
	credit float64

	// original is the filter as it was given.
	original entry
	// The linear and the nonlinear candidates climb apart, since their best settings are far apart.
	linear, nonlinear *hillClimb
}

// length is how many rows a candidate must step.
func (t *target) length() int { return int(t.rows[len(t.rows)-1]) + 1 }

// lead returns by how much an entry deserves to replace another, in decibels.
func (t *target) lead(holder entry, p point, errors []float32) float64 {
	return holder.judge(errors).sure - (t.toll(p) - t.toll(holder.point))
}

func (t *target) choice() Choice {
	if t.rows == nil {
		return Choice{Settings: t.settings(t.origin)}
	}
	best := t.nonlinear.best
	if t.linear != nil && t.lead(t.linear.best, best.point, best.errors) <= 0 {
		best = t.linear.best
	}
	return Choice{Settings: t.settings(best.point), Tuned: true, Gain: t.original.judge(best.errors).gain}
}

// afford returns those of the points, in their order, that the credit pays for without falling below a
// reserve. A shape costs no less than the given number of filters, since vector lanes run empty or full.
func (t *target) afford(points []point, reserve, leastFilters float64) []point {
	if t.hasDictionary() {
		leastFilters = 1
	}
	filters := map[shape]float64{}
	return slices.DeleteFunc(points, func(p point) bool {
		key := t.shape(p)
		paid := filters[key]
		if paid > 0 {
			paid = max(paid, leastFilters)
		}
		price := (max(filters[key]+1, leastFilters) - paid) * t.cost(p) * float64(t.length())
		if price > 0 && price > t.credit-reserve {
			return true
		}
		t.credit -= price
		filters[key]++
		return false
	})
}

// shape is what filters must share to run together.
type shape struct {
	algorithm               bank.Algorithm
	features, lags, sources int
}

func (t *target) shape(p point) shape {
	s := shape{t.given.Algorithm, t.features(p), int(p[lags]), len(t.inputChannels)}
	if p.linear() {
		s.algorithm = bank.Linear
	}
	return s
}
