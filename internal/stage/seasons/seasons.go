// Package seasons finds the periods with which a series repeats.
//
// The series is whitened, so that neither a trend nor a slow wander passes for a season. A period is then a season if the
// means at its phases explain more than chance would, by the F test of an analysis of variance.
package seasons

import (
	"cmp"
	"math"
	"slices"
)

// The evidence that a period needs, in deviations of a normal distribution. The more are tried, the more each needs.
const (
	customaryEvidence = 2.5
	unusualEvidence   = 4.5
	// An unusual period needs so much more, over the times that it fits. A chaotic swing can look like a few long seasons.
	fewRepeatsEvidence = 20
)

const (
	// A likely period must fit so many times in the series, and any other so many.
	likelyRepeats  = 2
	unusualRepeats = 3
	day, week      = 24, 7
)

// customary are tried on a series with no likely periods: quarters, days of the week, months, weeks, and days of
// rows that are 60, 30, 15, 10 or 5 minutes apart.
var customary = []int{4, week, 12, 52, day, 2 * day, 4 * day, 6 * day, 12 * day}

// trial is a period, and the evidence that it needs.
type trial struct {
	period int
	needs  float64
}

// season is a period that has passed its trial. Its strength is the sum of squares that it explains, beyond chance.
type season struct {
	period   int
	strength float64
}

// Find returns up to two periods, in rows and rising. Samples that are NaN are gaps. The likely periods, such as those
// of a calendar, need little evidence.
func Find(series []float64, likely []int) []int {
	white, strongest := whiten(series)
	if white == nil {
		return nil
	}
	var found []season
	trials := listTrials(len(series), likely, strongest)
	for len(trials) > 0 {
		t := slices.MinFunc(trials, func(a, b trial) int {
			return cmp.Or(cmp.Compare(a.period, b.period), cmp.Compare(a.needs, b.needs))
		})
		trials = slices.DeleteFunc(trials, func(other trial) bool { return other.period == t.period })
		s, passed := t.run(white, found)
		if !passed {
			continue
		}
		found = append(found, s)
		// Rows of an hour or a part of one make a day a multiple of 24, and seven days make a week.
		if t.period%day == 0 && likelyRepeats*week*t.period < len(series) {
			trials = append(trials, trial{week * t.period, likelyEvidence(len(series))})
		}
	}
	return chief(withoutHarmonics(found), likely)
}

func listTrials(rows int, likely []int, strongest int) (trials []trial) {
	for _, period := range likely {
		if likelyRepeats*period < rows {
			trials = append(trials, trial{period, likelyEvidence(rows)})
		}
	}
	for _, period := range customary {
		if len(likely) == 0 && unusualRepeats*period <= rows {
			trials = append(trials, trial{period, customaryEvidence + likelyEvidence(rows)/2})
		}
	}
	// A period cannot be told from one that it drifts from by a small part of a season in all the rows.
	const smallPart = 1.0 / 8
	for _, t := range trials {
		if drift := math.Abs(float64(t.period-strongest)) * float64(rows) / float64(t.period); drift < smallPart*float64(t.period) {
			strongest = t.period
		}
	}
	for period := 2; period <= strongest; period++ {
		if strongest%period == 0 {
			trials = append(trials, trial{period, unusualEvidence + fewRepeatsEvidence*float64(period)/float64(rows)})
		}
	}
	return trials
}

// run tests the period on what the shorter seasons have left. If it passes, its means are taken from that too.
func (t trial) run(rest []float64, shorter []season) (s season, passed bool) {
	means, counts := make([]float64, t.period), make([]float64, t.period)
	total := 0.0
	for cycle := range slices.Chunk(rest, t.period) {
		for phase, v := range cycle {
			means[phase] += v
			counts[phase]++
			total += v * v
		}
	}
	explained := 0.0
	for phase := range means {
		means[phase] /= counts[phase]
		explained += counts[phase] * means[phase] * means[phase]
	}

	// Each shorter season has already fitted the phases that the two have in common.
	fitted := 1
	for _, other := range shorter {
		fitted = max(fitted, greatestCommonDivisor(t.period, other.period))
	}
	free, left := float64(t.period-fitted), float64(len(rest)-t.period)
	noise := max((total-explained)/left, leastNoise)
	if evidence(explained/free/noise, free, left) < t.needs {
		return s, false
	}
	for i := range rest {
		rest[i] -= means[i%t.period]
	}
	return season{t.period, explained - free*noise}, true
}

// leastNoise is far under a whitened series' background of 1. It keeps rounding errors from being tested.
const leastNoise = 0.01

// evidence turns a ratio of variances with these degrees of freedom into a normal deviate, by Paulson's approximation.
func evidence(ratio, free, left float64) float64 {
	a, b, root := 2/(9*free), 2/(9*left), math.Cbrt(ratio)
	return ((1-b)*root - (1 - a)) / math.Sqrt(b*root*root+a)
}

// withoutHarmonics gives each season the strength of those that divide it too. It leaves out one that divides a short
// multiple, or one nearly as strong for each phase. Half a day is part of a day, but a day stands out from a week.
func withoutHarmonics(found []season) []season {
	const leastMultiple, standsOut = 5, 2
	wholes := slices.Clone(found)
	for i := range wholes {
		for _, shorter := range found[:i] {
			if wholes[i].period%shorter.period == 0 {
				wholes[i].strength += shorter.strength
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(wholes), func(s season) bool {
		return slices.ContainsFunc(wholes, func(longer season) bool {
			multiple := longer.period / s.period
			return multiple > 1 && longer.period%s.period == 0 && (multiple < leastMultiple || float64(multiple)*s.strength < standsOut*longer.strength)
		})
	})
}

// chief returns the strongest season, and the next that is likely or fits it. Any other is the strongest's leakage.
func chief(found []season, likely []int) []int {
	if len(found) == 0 {
		return nil
	}
	slices.SortStableFunc(found, func(a, b season) int { return cmp.Compare(b.strength, a.strength) })
	first := found[0].period
	for _, s := range found[1:] {
		if s.period%first == 0 || first%s.period == 0 || slices.Contains(likely, s.period) {
			return []int{min(first, s.period), max(first, s.period)}
		}
	}
	return []int{first}
}

func greatestCommonDivisor(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// likelyEvidence is next to none in a short series, where even a strong season can show little.
func likelyEvidence(rows int) float64 {
	const most, rowsPerDeviation = 2, 400
	return min(float64(rows)/rowsPerDeviation, most)
}
