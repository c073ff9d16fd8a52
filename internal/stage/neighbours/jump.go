package neighbours

import "math"

const (
	// impulseRows is the longest impulse.
	impulseRows = 3
	// settlingRows is how long a guess stays among the inputs of a prediction.
	settlingRows = residualOrder + maxLag

	// A sample is suspect if its surprise is over this share of the threshold.
	suspectShare = 0.75
	// A jump is large from popSwings usual swings. A smaller one needs smallFactor times the threshold, and can be
	// only an impulse.
	popSwings   = 2.5
	smallFactor = 1.5
	// A row whose innovation and surprise are both over strayDeviations may be the foot of a jump.
	strayDeviations = 3
	// A jump's surprise must be about sharedFactor times its neighbours', and buildUpFactor times that of just before.
	sharedFactor  = 6
	buildUpFactor = 3
	// It must also be beyond those that have proved real on its channel, up to mostReach times the threshold.
	mostReach = 2
)

// standsOut reports whether a channel's surprise is its own, and came at once.
// A blink or a heartbeat reaches several channels, and builds up over several rows.
func (r *Repairer) standsOut(c int) bool {
	ch, v := &r.channels[c], &r.views[c]
	// What is taken off each peak is about its size in a quiet signal.
	alone := v.surprise > sharedFactor*(r.sharedPeak(&ch.Model)-2)
	sudden := v.surprise > buildUpFactor*(v.before-1)
	if !alone && v.surprise > ch.Reach && r.medianPeak(&ch.Model) > 2 {
		ch.Reach = min(v.surprise, mostReach*ch.Threshold)
	}
	// Noise need not come at once, but it swings to and fro.
	change, last := float64(r.in[c])-ch.Level-ch.Swings[0], ch.Swings[0]-ch.Swings[1]
	zigzag := change*last < 0 && min(math.Abs(change), math.Abs(last)) > popSwings*ch.Model.Swing
	return alone && (ch.Jumps > 0 || zigzag || sudden && v.surprise > ch.Reach)
}

// jumped reports whether a suspect sample is damage, and if so begins a stretch.
func (r *Repairer) jumped(c int) bool {
	ch, m := &r.channels[c], &r.channels[c].Model
	lost := r.lostTaps(m)
	if !m.seasoned() || m.cutOff(lost) || !r.standsOut(c) {
		return false
	}
	fit := m.without(lost)
	past := r.history.residuals(c, m.taps(), &fit.Weights, r.rows)
	swing := float64(r.in[c]) - ch.Level
	residual := swing - r.history.fromNeighbours(m.taps(), &fit.Weights, r.rows)
	innovation := residual - dot(m.ResidualAR[:], past[:])
	if math.Abs(innovation+ch.Shift) < math.Abs(ch.Shift)/4 {
		// The channel has gone back to the level that it had before.
		ch.Level -= ch.Shift
		ch.Shift = 0
		r.history.set(c, r.rows, float64(r.in[c])-ch.Level, false)
		return false
	}

	size, bound := math.Abs(innovation), ch.Threshold*max(m.innovationWith(&fit), m.spread())
	own := math.Abs(swing - dot(m.OwnAR[:], ch.Swings[:]))
	height := min(math.Abs(residual-past[ch.Strays]), math.Abs(swing-r.history.at(c, r.rows-1-int64(ch.Strays))))
	large := max(min(size, own), height) > popSwings*m.Swing
	again := ch.Jumps > 0
	switch {
	case size < bound:
		return false
	case !large && !again && (size < smallFactor*bound || own < ch.Threshold*m.Own || ch.Settling > 0):
		return false
	case size < own/2:
		// The neighbours explain most of it.
		return false
	case large && math.Abs(residual) < strayDeviations*m.Residual*fit.Widening,
		!again && math.Abs(residual) < math.Abs(past[0])/2:
		// It is a jump towards the neighbours, and so the end of damage that went unseen.
		return false
	}
	if !again {
		ch.Spikes++
	}
	r.beginLate(c, Impulse, ch.Strays, r.rows)
	ch.Stretch.Jumps, ch.Stretch.Surprise = ch.Jumps, r.views[c].surprise
	return true
}
