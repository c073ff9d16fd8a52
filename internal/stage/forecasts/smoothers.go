package forecasts

import (
	"math"
	"slices"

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
}

// smoothers run side by side over one scale of a series.
type smoothers struct {
	each []smoother
	// short and long have a row for each phase of the two seasons, with its effect in each smoother.
	short, long [][]float64
	// drifts has the slope that is fitted at each row, once the short season is taken out.
	drifts []float64
}

// smootherCandidates runs every smoother over a scale of the series.
func (s *series) smootherCandidates(sc *scale) []candidate {
	all, carries := s.newSmoothers(sc), newCarries(s.ahead)
	candidates := make([]candidate, len(all.each))
	for i := range all.each {
		m := &all.each[i]
		candidates[i] = candidate{scale: sc, prior: m.gains.prior, tried: make([]float64, len(s.leads)), forecast: func(path []float64) {
			for lead := range path {
				short, long := all.effects(len(sc.values) + lead)
				path[lead] = m.forecast(carries[lead]) + short[i] + long[i]
			}
		}}
	}
	from := 0
	learn := func(to int) {
		for t := from; t < to; t++ {
			all.step(t, sc.values[t])
		}
		from = to
	}
	for _, tr := range s.list {
		learn(tr.origin)
		for probe := tr.from; probe < tr.to; probe++ {
			ahead := carries[s.leads[probe]]
			short, long := all.effects(tr.origin + s.leads[probe])
			for i := range all.each {
				candidates[i].tried[probe] = all.each[i].forecast(ahead) + short[i] + long[i]
			}
		}
	}
	learn(len(sc.values))
	return candidates
}

func (s *series) newSmoothers(sc *scale) *smoothers {
	y, short := sc.filled, s.shortSeason()
	first, profile := smoother{}, meanSeason(y, short)
	adjusted := make([]float64, len(y))
	for t := range y {
		adjusted[t] = y[t] - profile[t%short]
		first.usual += math.Abs(y[t]-y[max(t-1, 0)]) / float64(len(y))
	}
	first.creep = creepShare * first.usual
	first.level = stat.Mean(adjusted[:min(max(short, 3), len(y))], nil)

	all := &smoothers{drifts: fittedSlopes(adjusted)}
	for _, gains := range trends {
		// On the log scale a passing slope would compound, so growth is either steady or none.
		if sc.logged && (gains.slope > 0 || gains.drift == thetaDrift) {
			continue
		}
		for _, seasonGains := range seasonals[min(len(s.seasons), len(seasonals)-1)] {
			first.gains, first.seasonGains = gains, seasonGains
			all.each = append(all.each, first)
		}
	}
	for _, effect := range profile {
		all.short = append(all.short, slices.Repeat([]float64{effect}, len(all.each)))
	}
	all.long = slices.Collect(slices.Chunk(make([]float64, s.longSeason()*len(all.each)), len(all.each)))
	return all
}

// effects returns those of the two seasons at a row.
func (all *smoothers) effects(row int) (short, long []float64) {
	return all.short[row%len(all.short)], all.long[row%len(all.long)]
}

// step takes a row's sample, or NaN.
func (all *smoothers) step(row int, sample float64) {
	short, long := all.effects(row)
	drift := all.drifts[row]
	for i := range all.each {
		m := &all.each[i]
		level := m.level + m.slope + m.drift
		m.drift = drift * m.gains.drift
		if math.IsNaN(sample) {
			m.level, m.slope, m.rest = level, damping*m.slope, fading*m.rest
			continue
		}
		e := hold(sample-level-short[i]-long[i], -errorCap*m.usual, errorCap*m.usual)
		m.usual += sizeRate*(math.Abs(e)-m.usual) + m.creep
		taken := m.gains.level * e
		m.level, m.slope = level+taken, damping*m.slope+m.gains.slope*taken
		e -= taken
		short[i] += m.seasonGains.short * e
		long[i] += m.seasonGains.long * e
		m.rest = e * (1 - m.seasonGains.short - m.seasonGains.long)
	}
}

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

// forecast leaves out the seasons.
func (m *smoother) forecast(c carry) float64 {
	return m.level + c.drift*m.drift + c.slope*m.slope + c.rest*m.rest
}
