package neighbours

import "math"

// stretch is a run of damage in progress. Its Kind is Good if there is none.
type stretch struct {
	Kind Mark
	// Age counts the rows so far.
	Age int32
	// Late is the number of rows before them that were damaged already, and passed for good.
	Late int32
	// Fit estimates the channel from the neighbours that are good. It is out of date unless Fresh.
	Fit   subset
	Fresh bool

	// Distance is the last sample less its estimate, and Offset is its slow mean.
	Distance, Offset float64
	// Height is how far the channel has jumped From its last good sample.
	Height, From float64
	// Jumps counts abrupt changes of Distance, and Steady the rows that it has stayed near Offset.
	Jumps, Steady int32
	// Surprise is that of the first jump.
	Surprise float64
	// Fading counts the rows since a pop was taken for a new level.
	Fading int32
	// Departures are the latest values of Distance − Offset, Innovation is the latest of their
	// innovations, and Power is the mean square of those.
	Departures        [residualOrder]float64
	Innovation, Power float64
	// Changes is the mean square of the change from each sample to the next.
	Changes float64
	// Calm is the evidence that noise is over, gathered in CalmRows.
	Calm     float64
	CalmRows int32
	// Gain is by how much the estimate has explained the samples over those rows, in squares.
	Gain float64
}

// What an estimate must be worth to stand for a sample depends on how long the damage has lasted:
//
//	up to forecastRows   nothing: the channel's own past carries it
//	up to shortRows      the neighbours that are good leave at most uselessShare of its power unexplained
//	longer               they leave at most lastingShare, on rows that they had not seen
const (
	forecastRows = 8
	shortRows    = 256
	uselessShare = 0.9
	lastingShare = 0.5
)

func (s *subset) trusted(rows int) bool {
	return rows <= forecastRows || rows <= shortRows && s.Fitted < uselessShare || s.Unexplained < lastingShare
}

// begin starts a stretch, or gives the one in progress a new kind.
func (ch *channel) begin(kind Mark) {
	ch.Stretch.Kind = kind
}

// beginLate begins a stretch that should have begun so many rows before the given one.
func (r *Repairer) beginLate(c int, kind Mark, rows int32, row int64) {
	ch := &r.channels[c]
	rows = int32(min(int64(rows), row))
	if ch.Stretch.Kind == Good {
		ch.Stretch.Late = rows
	}
	ch.begin(kind)
	ch.Strays = 0
	if kind != Impulse {
		ch.Roughness = roughness{}
	}
	r.views[c].revision = revision{rows, kind}
}

// catchUp replaces the rows that passed for good with estimates, in the channel's state and in history.
// So the repair starts from the last good sample, and nothing is learned from the others.
func (r *Repairer) catchUp(c int) {
	ch, m, s := &r.channels[c], &r.channels[c].Model, &r.channels[c].Stretch
	from := r.rows - int64(s.Late)
	for row := from; row < r.rows; row++ {
		ch.Level -= levelRate * r.history.at(c, row)
	}
	ch.Residuals = r.history.residuals(c, m.taps(), &s.Fit.Weights, from)
	for row := from; row < r.rows; row++ {
		residual := dot(m.ResidualAR[:], ch.Residuals[:])
		swing := r.history.fromNeighbours(m.taps(), &s.Fit.Weights, row) + residual
		r.history.set(c, row, swing, true)
		ch.advance(swing, residual)
	}
}

// resume ends a stretch. After a long one or a fade the channel may be at any level, and the sample gives it.
func (ch *channel) resume(sample float32) {
	if ch.Stretch.Age > shortRows || ch.Stretch.Fading == fadeRows {
		ch.Level = float64(sample) - ch.Swings[0]
	}
	// Noise is a series of jumps, and may seem to end between them.
	ch.Jumps = 0
	if ch.Stretch.Kind == Impulse || ch.Stretch.Kind == Pop && ch.Stretch.Age < settlingRows {
		ch.Jumps = max(ch.Stretch.Jumps, 1)
	}
	ch.Stretch, ch.Activity.Peak = stretch{}, 0
	ch.Settling = settlingRows
}

// repair estimates a bad channel's sample from its good neighbours and its past, and decides what to write.
func (r *Repairer) repair(c int) {
	ch, m, s := &r.channels[c], &r.channels[c].Model, &r.channels[c].Stretch
	if lost := r.lostTaps(m); !s.Fresh || lost != s.Fit.Without {
		s.Fit, s.Fresh = m.without(lost), true
		ch.Residuals = r.history.residuals(c, m.taps(), &s.Fit.Weights, r.rows)
	}
	if s.Age == 0 && s.Late > 0 {
		r.catchUp(c)
	}
	spatial := r.history.fromNeighbours(m.taps(), &s.Fit.Weights, r.rows)
	estimate := ch.Level + spatial + dot(m.ResidualAR[:], ch.Residuals[:])
	sample := r.in[c]

	var distance, keep float64
	switch s.Kind {
	case Clipped:
		estimate, s.Kind = ch.beyondRail(estimate, sample)
	case Impulse, Pop, Noise:
		distance = float64(sample) - estimate
		keep = r.judgeDistance(c, distance, spatial)
	}
	if keep == 1 {
		ch.resume(sample)
		swing := float64(sample) - ch.Level
		r.history.set(c, r.rows, swing, false)
		ch.advance(swing, swing-spatial)
		r.write(c, sample, Good, 0)
		return
	}

	swing := float64(narrow(estimate)) - ch.Level
	r.history.set(c, r.rows, swing, true)
	ch.advance(swing, swing-spatial)
	ch.Activity.add(0, 1)
	s.Age = min(s.Age+1, math.MaxInt32-1)

	good := s.Fit.trusted(int(s.Age))
	switch {
	case !ch.Started:
		r.write(c, sample, Gap|Unrepaired, 0)
	case s.Kind == Gap && m.isolated() && s.Age <= forecastRows && !missing(r.out[c]):
		r.write(c, r.out[c], Gap, 0)
	case good && !m.isolated():
		r.write(c, narrow(estimate+keep*distance), s.Kind, math.Abs(distance)/m.Innovation)
	case (s.Kind == Gap || s.Kind == Pop) && s.Age <= shortRows && !r.blackout:
		r.write(c, ch.Written, s.Kind|Unrepaired, 0)
	default:
		r.write(c, sample, s.Kind|Unrepaired, 0)
	}
}

// beyondRail holds a clipped sample's estimate outside the range, where the truth must be. An estimate far inside
// it shows that the channel is stuck there instead.
func (ch *channel) beyondRail(estimate float64, sample float32) (float64, Mark) {
	inside := float64(sample) - estimate
	if sample == ch.Stillness.Low.Value {
		inside = -inside
	}
	switch {
	case inside > popSwings*ch.Model.Swing && !ch.Model.isolated():
		return estimate, Flat
	case inside > 0:
		return float64(sample), Clipped
	}
	return estimate, Clipped
}

// judgeDistance follows damage whose samples still say something. It returns the share of the sample's distance from
// its estimate to keep, which is 1 once the damage is over.
func (r *Repairer) judgeDistance(c int, distance, spatial float64) (keep float64) {
	m, s := &r.channels[c].Model, &r.channels[c].Stretch
	departure := distance - s.Offset
	innovation := departure - dot(m.ResidualAR[:], s.Departures[:])
	if s.Kind != Noise {
		keep = r.judgeJump(c, distance)
	} else if r.noiseEnded(c, innovation, departure, spatial) {
		keep = 1
	}
	push(s.Departures[:], departure)
	s.Power += (innovation*innovation - s.Power) / 32
	change := r.channels[c].Stillness.Change
	s.Changes += (change*change - s.Changes) / float64(min(s.Age+1, 32))
	s.Offset += levelRate * departure
	s.Distance, s.Innovation = distance, innovation
	return keep
}
