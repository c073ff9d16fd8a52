package forecasts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A smoother follows a level, a slope and up to two seasons, each of which moves by a share of every error.
// It has few numbers to learn, and so suits a short series.

// trend is how a smoother follows the level and the slope.
type trend struct {
	// level and slope are the gains. The slope's is a share of the level's.
	level, slope float64
	// drift is the share of the series' fitted slope that the level gains at every row.
	drift float64
	prior float64
}

// seasonal has the gains of the short and the long season, as shares of what the level leaves of an error.
type seasonal struct{ short, long float64 }

// thetaDrift is that of the Theta method.
const thetaDrift = 0.5

// All of the drift suits a counter, but most trends break, and so it has a low prior.
var trends = []trend{
	{level: 0.01, prior: 1},
	{level: 0.05, prior: 1},
	{level: 0.2, prior: 1},
	{level: 0.5, prior: 1},
	{level: 0.95, prior: 1},
	{level: 0.05, slope: 0.05, prior: 1},
	{level: 0.2, slope: 0.05, prior: 1},
	{level: 0.5, slope: 0.05, prior: 1},
	{level: 0.95, slope: 0.05, prior: 1},
	{level: 0.2, drift: thetaDrift, prior: 1},
	{level: 0.5, drift: thetaDrift, prior: 1},
	{level: 0.95, drift: thetaDrift, prior: 1},
	{level: 0.2, drift: 1, prior: 0.2},
	{level: 0.95, drift: 1, prior: 0.2},
}

// seasonals has those for a series with no season, with one, and with more.
var seasonals = [...][]seasonal{
	{{}},
	{{0.03, 0}, {0.2, 0}},
	{{0.03, 0}, {0.03, 0.2}, {0.2, 0.3}},
}

// An error counts as at most errorCap times the usual size, in which the newest has the weight sizeRate.
const (
	errorCap = 4
	sizeRate = 0.1
	// creepShare is of the mean change from row to row.
	creepShare = 1e-3
)

// After a row, damping is what is left of the slope, and fading of the part of the last error that nothing took up.
const (
	damping = 0.98
	fading  = 0.4
)

type smoother struct {
	gains       trend
	seasonGains seasonal
	// rest is the part of the last error that nothing took up.
	level, slope, drift, rest float64
	// usual is the running size of the errors. It gains creep at every row, so that it recovers from a stuck reading.
	usual, creep float64
	// short and long have the effect of each phase of the two seasons.
	short, long []float64
}

// smootherCandidates runs every smoother over a scale of the series.
func (s *series) smootherCandidates(sc *scale) []candidate {
	smoothers, drifts := s.newSmoothers(sc)
	candidates, carries := make([]candidate, len(smoothers)), newCarries(s.ahead)
	for i := range smoothers {
		m := &smoothers[i]
		candidates[i] = candidate{scale: sc, prior: m.gains.prior, tried: make([]float64, len(s.leads)), forecast: func(path []float64) {
			for lead := range path {
				path[lead] = m.forecast(carries[lead], s.phasesOf(len(sc.values)+lead))
			}
		}}
	}
	from := 0
	learn := func(to int) {
		for t := from; t < to; t++ {
			stepSmoothers(smoothers, sc.values[t], drifts[t], s.phasesOf(t))
		}
		from = to
	}
	for _, tr := range s.list {
		learn(tr.origin)
		for probe := tr.from; probe < tr.to; probe++ {
			ahead, at := carries[s.leads[probe]], s.phasesOf(tr.origin+s.leads[probe])
			for i := range smoothers {
				candidates[i].tried[probe] = smoothers[i].forecast(ahead, at)
			}
		}
	}
	learn(len(sc.values))
	return candidates
}

// newSmoothers also returns the slope that is fitted at each row, once the short season is taken out.
func (s *series) newSmoothers(sc *scale) (smoothers []smoother, drifts []float64) {
	y, short := sc.filled, s.shortSeason()
	first := smoother{short: meanSeason(y, short)}
	adjusted := make([]float64, len(y))
	for t := range y {
		adjusted[t] = y[t] - first.short[t%short]
		first.usual += math.Abs(y[t]-y[max(t-1, 0)]) / float64(len(y))
	}
	first.creep = creepShare * first.usual
	first.long = make([]float64, s.longSeason())
	first.level = stat.Mean(adjusted[:min(max(short, 3), len(y))], nil)

	for _, gains := range trends {
		// On the log scale a passing slope would compound, so growth is either steady or none.
		if sc.logged && (gains.slope > 0 || gains.drift == thetaDrift) {
			continue
		}
		for _, seasonGains := range seasonals[min(len(s.seasons), len(seasonals)-1)] {
			m := first
			m.gains, m.seasonGains = gains, seasonGains
			m.short, m.long = slices.Clone(m.short), slices.Clone(m.long)
			smoothers = append(smoothers, m)
		}
	}
	return smoothers, fittedSlopes(adjusted)
}

// stepSmoothers gives each a sample, or NaN, and the slope that has been fitted so far.
func stepSmoothers(smoothers []smoother, sample, drift float64, at phases) {
	for i := range smoothers {
		m := &smoothers[i]
		level := m.level + m.slope + m.drift
		m.drift = drift * m.gains.drift
		if math.IsNaN(sample) {
			m.level, m.slope, m.rest = level, damping*m.slope, fading*m.rest
			continue
		}
		e := hold(sample-level-m.short[at.short]-m.long[at.long], -errorCap*m.usual, errorCap*m.usual)
		m.usual += sizeRate*(math.Abs(e)-m.usual) + m.creep
		taken := m.gains.level * e
		m.level, m.slope = level+taken, damping*m.slope+m.gains.slope*taken
		e -= taken
		m.short[at.short] += m.seasonGains.short * e
		m.long[at.long] += m.seasonGains.long * e
		m.rest = e * (1 - m.seasonGains.short - m.seasonGains.long)
	}
}

// phases are those of a row in the two seasons.
type phases struct{ short, long int }

func (s *series) phasesOf(row int) phases { return phases{row % s.shortSeason(), row % s.longSeason()} }

// carry is how much a smoother's drift, slope and rest each add to the level at some row ahead.
type carry struct{ drift, slope, rest float64 }

// newCarries returns that of each lead.
func newCarries(rows int) []carry {
	carries, last := make([]carry, rows), carry{rest: 1}
	for lead := range carries {
		last = carry{last.drift + 1, 1 + damping*last.slope, fading * last.rest}
		carries[lead] = last
	}
	return carries
}

func (m *smoother) forecast(c carry, at phases) float64 {
	return m.level + c.drift*m.drift + c.slope*m.slope + c.rest*m.rest + m.short[at.short] + m.long[at.long]
}

// meanSeason returns the mean at each phase of a series less its running mean over one period, shrunk by its noise.
func meanSeason(y []float64, period int) []float64 {
	profile, counts := make([]float64, period), make([]float64, period)
	half := period / 2
	if period == 1 || len(y) < period+2*half {
		return profile
	}
	sums := floats.CumSum(make([]float64, len(y)), y)
	squares := 0.0
	for t := half; t < len(y)-half; t++ {
		sum := sums[t+half] - sums[t-half] + y[t-half]
		if period%2 == 0 {
			sum -= (y[t-half] + y[t+half]) / 2
		}
		rest := y[t] - sum/float64(period)
		profile[t%period] += rest
		counts[t%period]++
		squares += rest * rest
	}
	floats.Div(profile, counts)
	for phase, mean := range profile {
		squares -= counts[phase] * mean * mean
	}
	rows := floats.Sum(counts)
	noise := squares / max(rows-float64(period), 1) * float64(period) / rows
	mean, variance := stat.PopMeanVariance(profile, nil)
	floats.AddConst(-mean, profile)
	if variance > 0 {
		floats.Scale(max(1-noise/variance, 0), profile)
	}
	return profile
}

// fittedSlopes returns for each row the slope of the least-squares line through the rows up to it.
// A trial must not know the slope of the rows that it forecasts.
func fittedSlopes(y []float64) []float64 {
	slopes := make([]float64, len(y))
	sum, moment := 0.0, 0.0
	for t := 1; t < len(y); t++ {
		sum, moment = sum+y[t]-y[0], moment+float64(t)*(y[t]-y[0])
		n := float64(t + 1)
		slopes[t] = 12 * (moment - sum*(n-1)/2) / (n * (n*n - 1))
	}
	return slopes
}
