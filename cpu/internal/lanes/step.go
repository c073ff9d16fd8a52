package lanes

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// portable is a call on a group of one, where a slot is a float32.
type portable layout.Call

// stepPortable steps from Call.Row until Call.Rows, or until the filter needs a reset.
func stepPortable(call *layout.Call) {
	c := (*portable)(call)
	for c.Scratch[layout.Health] = 0; c.Row < c.Rows && c.Scratch[layout.Health] == 0; c.Row++ {
		c.step(c.In[c.Row*(1+c.Sources):][:1+c.Sources])
	}
}

func (c *portable) step(in []float32) {
	for k, sample := range in[1:] {
		c.feedInput(k, sample)
	}
	target := c.channel(0)
	y := c.predict(c.Group[c.Line:][:c.Inputs])
	c.Out[c.Row] = clamp(y*target[layout.Scale]+target[layout.Centre], math.MaxFloat32)
	if older := c.Depth - c.Lags; older > 0 {
		y = c.predict(c.Group[c.Line+older:][:c.Inputs])
	}

	d, present := c.calibrate(in[0], target)
	if rule := backend.Rule(c.Rule); present && c.Frozen == 0 {
		if rule.HasMatrix() {
			c.conjugateGradient(d - y)
		} else {
			c.gradient(d, y)
		}
	}
	if c.Sources == 0 {
		c.Scores[c.Row] = c.feedTarget(d, y, present)
	}
}

// predict sets z and Health, and returns y.
func (c *portable) predict(x []float32) float32 {
	c.features(x)
	y := dot(c.vector(c.W), c.z())
	if c.Scratch[layout.Health] = y - y; !finite(y) {
		y = 0
	}
	if c.Change == 1 {
		y += x[0]
	}
	return clamp(y, c.Scratch[layout.Limit])
}

func (c *portable) vector(slot int) []float32 { return c.Group[slot:][:c.Padded] }

func (c *portable) z() []float32 { return c.Scratch[layout.Z:][:c.Padded] }

func (c *portable) channel(k int) channel {
	return channel(c.Group[layout.Channels+k*layout.ChannelSlots:])
}

func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	return (s0 + s1) + (s2 + s3)
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) & math.MaxInt32) }

func finite(v float32) bool { return abs(v) <= math.MaxFloat32 }

// clamp never gives NaN.
func clamp(v, limit float32) float32 {
	if v > -limit {
		return min(v, limit)
	}
	return -limit
}

// flush stands in for the processor's flush-to-zero mode, which Go cannot set. A silent channel's state
// would decay into denormals, and the product of two values that pass is never one.
func flush(v float32) float32 {
	if abs(v) < 1e-18 {
		return 0
	}
	return v
}
