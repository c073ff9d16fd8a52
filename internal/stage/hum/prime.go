package hum

import (
	"math"
	"math/cmplx"
)

// leadFrames is enough to lock on to a hum that is 2% off its nominal frequency.
const leadFrames = 160

// LeadRows returns how many of a recording's first rows Prime can use. It is about ten seconds.
func (c *Canceller) LeadRows() int { return leadFrames * c.design.frameRows }

// Prime readies the channels from … to−1 for a recording that can be read twice, so that its first rows are as
// good as the rest. The block holds the first LeadRows rows, or all if there are fewer, and needs no Out.
// Prime replaces the channels' state by running backwards through those rows. Step then starts at row 0.
func (c *Canceller) Prime(lead Block, from, to int) {
	d := &c.design
	width := len(c.channels)
	reversed := make([]float32, min(len(lead.In)/width, c.LeadRows()))
	for i := from; i < to; i++ {
		length := min(lead.length(i, len(lead.In)/width), c.LeadRows())
		length -= length % d.frameRows
		for row := range length {
			reversed[length-1-row] = lead.In[row*width+i]
		}
		c.channels[i] = newChannel(d)
		c.channels[i].run(d, reversed, reversed, 1, length)
		c.channels[i].reverse(d)
	}
}

// reverse turns time around between two frames, so that the last sample comes again, and then the one before it.
// Re(A exp(ikφ)) = Re(conj(A) exp(−ikφ)), and −φ rises in the new direction.
func (c *channel) reverse(d *design) {
	c.phase = math.Mod(-c.phase-(d.frequency+c.detuning), 2*math.Pi)
	c.highPass = highPass{}
	for k := range c.harmonics {
		h := &c.harmonics[k]
		h.estimate.reverse()
		for j := range h.trackers {
			h.trackers[j].reverse()
		}
	}
	c.startFrame(d)
}

// reverse moves a line from the frame that would have come next to the one that has just ended.
func (l *line) reverse() {
	l.level = cmplx.Conj(l.level - l.slope)
	l.slope = -cmplx.Conj(l.slope)
}
