package lanes

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// features sets z to the cosines, the linear terms and the padding.
func (c *portable) features(x []float32) {
	z, sine := c.Scratch[layout.Z:], (*[layout.SineTerms]float32)(c.Scratch[layout.Sine:])
	for tile := range c.Tiles {
		table := c.Table[tile*(len(x)+1)*layout.Tile:]
		t0, t1, t2, t3, t4, t5, t6, t7 := table[0], table[1], table[2], table[3], table[4], table[5], table[6], table[7]
		for j, v := range x {
			f := (*[layout.Tile]float32)(table[(j+1)*layout.Tile:])
			t0, t1, t2, t3, t4, t5, t6, t7 = t0+f[0]*v, t1+f[1]*v, t2+f[2]*v, t3+f[3]*v, t4+f[4]*v, t5+f[5]*v, t6+f[6]*v, t7+f[7]*v
		}
		for i, turns := range [layout.Tile]float32{t0, t1, t2, t3, t4, t5, t6, t7} {
			// cos 2πt = sin 2π(¼ − |t − round t|)
			t := 0.25 - float32(math.Abs(float64(turns)-math.RoundToEven(float64(turns))))
			u := t * t
			z[tile*layout.Tile+i] = t * (sine[0] + u*(sine[1]+u*(sine[2]+u*(sine[3]+u*sine[4]))))
		}
	}
	z = z[c.Cosines:]
	if c.Linear == 1 {
		for j, v := range x {
			z[j] = v * c.Scratch[layout.LinearGain]
		}
		z[len(x)], z = 1, z[len(x)+1:]
	}
	clear(z[:layout.Panel-1])
}
