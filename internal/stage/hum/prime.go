package hum

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// leadFrames, about ten seconds, are enough to lock on to the hum.
const leadFrames = 160

// prime readies a new channel for a recording that can be read twice, by running backwards through its first samples,
// which it overwrites. It returns the mains frequency that it found there, in radians a sample.
func (c *channel) prime(d *design, lead []float32) float64 {
	lead = lead[:len(lead)-len(lead)%d.frameRows]
	slices.Reverse(lead)
	detunings := []float64{0}
	c.measured = func(float64) { detunings = append(detunings, c.detuning) }
	c.run(d, lead, lead, 1, len(lead))
	c.measured = nil
	c.bound.Rewind(bound.Slight)
	c.reverse(d)
	return d.frequency + robust.Median(detunings[len(detunings)/3:])
}

// reverse turns time around between two frames, so that the last sample comes again, and then the one before it.
// Re(A exp(ikφ)) = Re(conj(A) exp(−ikφ)), and −φ rises in the new direction.
func (c *channel) reverse(d *design) {
	c.phase = math.Mod(-c.phase-(d.frequency+c.detuning), 2*math.Pi)
	c.highPass, c.blanks = highPass{}, blanks{}
	for k := range c.harmonics {
		h := &c.harmonics[k]
		h.estimate.reverse()
		for j := range h.trackers {
			h.trackers[j].reverse()
		}
		h.restartForecasts()
	}
	c.startFrame(d)
}

// reverse moves a line from the frame that would have come next to the one that has just ended.
func (l *line) reverse() {
	l.level = cmplx.Conj(l.level - l.slope)
	l.slope = -cmplx.Conj(l.slope)
}
