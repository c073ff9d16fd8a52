package lanes

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// gradient is the update of the rules with no matrix: w += step · z, where each rule has its own step.
func (c *portable) gradient(d, y float32) {
	e := d - y
	step := c.Group[layout.Rate] * e
	switch backend.Rule(c.Rule) {
	case backend.Correntropy:
		step *= float32(math.Exp2(float64(e * e * c.Group[layout.Gamma])))
	case backend.ControlRegress:
		step = c.control(clamp(e, backend.ControlCap))
	case backend.ControlClassify:
		label := float32(layout.Flag(d > 0) - layout.Flag(d < 0))
		step = c.control(label * min(max(1-label*y, 0), 1))
	}
	step = flush(step)
	w := c.vector(c.W)
	for i, zi := range c.z() {
		w[i] += step * zi
	}
}

// control is 2E/(G + √(G² + 4γG)) for G = z·z and a loss E that has the sign of the step.
func (c *portable) control(loss float32) float32 {
	if g := dot(c.z(), c.z()); g > backend.Tiny {
		return 2 * loss / (g + float32(math.Sqrt(float64(g*(g+c.Group[layout.Gamma])))))
	}
	return 0
}
