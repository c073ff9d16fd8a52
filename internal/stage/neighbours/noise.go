package neighbours

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// roughness is a cumulative sum (CUSUM) test for innovations that stay too large.
type roughness struct {
	Evidence float64
	// Rows counts the rows since Evidence was last 0, and Power is their mean squared innovation, in deviations.
	Rows  int32
	Power float64
	// Swing and Residual are mean squares over about 64 rows.
	Swing, Residual float64
}

// spanRows is the most rows over which a channel is compared with its neighbours.
const spanRows = 2 * blockRows

const (
	// Each row adds to the evidence its squared innovation in deviations, at most roughCap, less roughPower.
	roughPower = 1.8
	roughCap   = 12
	// grossPower is five times the usual deviation.
	grossPower = 25
	// roughEvidence is the sum at which the channel is compared with its neighbours.
	roughEvidence = 60
	// A channel is unrelated when its best correlation has fallen below unrelatedShare of the usual one.
	// A correlation of beyondChance times chance is real.
	unrelatedShare = 0.5
	beyondChance   = 4

	// A channel that is good again has about calmPower times its usual innovations' power.
	// calmEvidence is the log-likelihood ratio at which noise is over.
	calmPower    = 1.3
	calmEvidence = 10
	// Noise that is not loud is over only once the estimate has explained this many usual residuals' squares.
	calmGain = 16
)

// watchRoughness begins a stretch of noise, from the next row, on a channel that has stayed rough, is rougher than
// its neighbours, and no longer resembles any of them.
func (r *Repairer) watchRoughness(c int, swing, residual, innovation float64, s *scratch) {
	ch, m, g := &r.channels[c], &r.channels[c].Model, &r.channels[c].Roughness
	spread := m.spread()
	size := math.Abs(innovation) / spread
	if surprise := r.views[c].surprise; surprise > max(size, 2) && r.lostTaps(m) != 0 {
		// A damaged neighbour is filled in from this channel, and so explains its noise away.
		size = surprise
	}
	g.add(size * size)
	g.Swing += (swing*swing - g.Swing) / 64
	g.Residual += (residual*residual - g.Residual) / 64

	// The residual over so many rows must be at least this large, or the repair would do more harm than good.
	var rows int32
	var least float64
	switch {
	case r.rows%16 == 0 && r.rows > blockRows && g.lacking(m) && r.sharedMean(m) < loudMean:
		rows, least = blockRows, 0.5*m.Swing
	case r.rows%4 == 0 && g.Evidence > roughEvidence && r.rougherThanArray(c):
		rows, least = g.Rows, min(max(0.7*m.Swing, 2*m.Residual), 0.9*m.Swing)
	default:
		return
	}
	if !r.blamesNeighbour(c, rows) && r.unrelated(c, int(rows), least, s) {
		ch.Stretch.Power = g.Power * spread * spread
		r.beginLate(c, Noise, rows, r.rows+1)
	}
}

// rougherThanArray reports whether a channel's roughness is its own. When the whole array is loud, the channel
// must be louder still by its own past too.
func (r *Repairer) rougherThanArray(c int) bool {
	ch := &r.channels[c]
	shared := max(r.sharedMean(&ch.Model), 1)
	return ch.Roughness.Power > roughPower*shared && (shared < loudMean || ch.Activity.Mean > 4*shared)
}

// lacking reports whether a channel fails to show what its neighbours say that it should.
// An estimate far beyond the usual swing is not believed.
func (g *roughness) lacking(m *model) bool {
	return m.unexplained() < lastingShare &&
		g.Residual > 1.25*g.Swing &&
		g.Residual > 2.5*m.Residual*m.Residual &&
		g.Residual-g.Swing < 4*m.Swing*m.Swing
}

// add takes a squared innovation, in deviations.
func (g *roughness) add(power float64) {
	if power < roughCap {
		g.Evidence += power - roughPower
	} else {
		g.Evidence += roughCap - roughPower
	}
	if !(g.Evidence > 0) {
		g.Evidence, g.Rows, g.Power = 0, 0, 0
		return
	}
	g.Rows = min(g.Rows+1, spanRows)
	g.Power += (power - g.Power) / float64(min(g.Rows, 32))
	g.Evidence = min(g.Evidence, 2*roughEvidence)
}

// unrelated reports whether a channel's latest rows are far from their estimate, and unlike every good neighbour.
func (r *Repairer) unrelated(c, rows int, least float64, s *scratch) bool {
	m, from := &r.channels[c].Model, r.rows+1-int64(rows)
	usual, chance := 0.0, 1/math.Sqrt(float64(rows))
	for k, t := range m.taps() {
		if !r.views[t.Channel].bad {
			usual = max(usual, m.correlation(k))
		}
	}
	// In too few rows, even the usual correlation could be missed by chance.
	if !(usual > beyondChance*chance) && !(usual > 0 && rows == spanRows) {
		return false
	}

	alike := max(unrelatedShare*usual, beyondChance/2*chance)
	if r.views[c].Mean > grossPower && r.channels[c].Roughness.Power > grossPower && r.sharedMean(m) < loudMean {
		// So rough a channel is not excused by a slow trend that it happens to share.
		alike = 1
	}

	s.reset()
	own, other := s.take(rows), s.take(rows)
	r.history.column(own, c, from)
	for _, t := range m.taps() {
		if r.views[t.Channel].bad {
			continue
		}
		r.history.column(other, int(t.Channel), from-int64(t.Lag))
		values, changes := correlations(own, other)
		if values > alike || changes > beyondChance*chance {
			return false
		}
	}
	fit := m.without(r.lostTaps(m))
	for k := range own {
		own[k] -= r.history.fromNeighbours(m.taps(), &fit.Weights, from+int64(k))
	}
	return stat.PopStdDev(own, nil) > least
}

// blamesNeighbour reports whether a neighbour is the likelier cause of a channel's errors over so many rows:
// one that is rougher and still passes for good, or one whose damage has begun or ended within them.
func (r *Repairer) blamesNeighbour(c int, rows int32) bool {
	own := r.views[c].Mean
	for _, t := range r.channels[c].Model.taps() {
		v := &r.views[t.Channel]
		rougher := !v.bad && v.Mean > 2*max(own, 2)
		lately := v.settling || v.bad && r.channels[t.Channel].Stretch.Age < rows
		if rougher || lately && own < 2 {
			return true
		}
	}
	return false
}

// correlations returns the size of the correlation between two series, and of that between their changes.
func correlations(a, b []float64) (values, changes float64) {
	var aa, bb, ab float64
	for k := 1; k < len(a); k++ {
		da, db := a[k]-a[k-1], b[k]-b[k-1]
		aa, bb, ab = aa+da*da, bb+db*db, ab+da*db
	}
	return math.Abs(stat.Correlation(a, b, nil)), math.Abs(ab) / math.Sqrt(aa*bb)
}

// noiseEnded weighs an innovation of the noisy channel's own samples. It is a CUSUM of the log-likelihood ratio
// between a good channel's variance and the noise's.
func (r *Repairer) noiseEnded(c int, innovation, departure, spatial float64) bool {
	m, s := &r.channels[c].Model, &r.channels[c].Stretch
	deviation, shared := m.innovationWith(&s.Fit), r.sharedMean(m)
	if s.Age < blockRows/2 && shared > 2*loudMean && s.Changes < 8*shared*m.Own*m.Own {
		// The neighbours have become as loud, as they do when a sound reaches them later.
		r.views[c].revision = revision{s.Age + s.Late, Good}
		return true
	}
	good := calmPower * deviation * deviation * max(shared, 1)
	noisy, power := max(s.Power, 2*good), innovation*innovation
	loud := s.Changes > max(m.Swing*m.Swing/2, 6*m.Own*m.Own)
	if loud {
		// Loud noise has moved Offset, and a difference is free of that.
		power = (innovation - s.Innovation) * (innovation - s.Innovation) / 2
	}
	s.Calm += (math.Log(noisy/good) - power/good + power/noisy) / 2
	s.CalmRows++
	s.Gain += (departure+spatial)*(departure+spatial) - departure*departure
	if !(s.Calm > 0) || s.CalmRows > spanRows {
		s.Calm, s.CalmRows, s.Gain = 0, 0, 0
	}
	// The longer the noise has lasted, the likelier it is that a calm is chance, or a channel that has died.
	if s.Calm < calmEvidence+min(float64(s.Age)/32, calmEvidence) ||
		!loud && !m.weak() && !(s.Gain > calmGain*m.Residual*m.Residual) {
		return false
	}
	r.views[c].revision = revision{min(s.CalmRows-1, s.Age-1), Good}
	return true
}
