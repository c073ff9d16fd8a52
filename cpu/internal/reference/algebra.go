package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/leak"
)

// Algebra is the definition of leak.Algebra.
type Algebra struct{}

// Multiply does To = Keep·To + Gain·A·B.
func (Algebra) Multiply(p *leak.Product[float64]) {
	for i := range p.Rows {
		to := p.To.From(i, 0).Data[:p.Columns]
		floats.Scale(p.Keep, to)
		for k, a := range p.A.From(i, 0).Data[:p.Depth] {
			floats.AddScaled(to, p.Gain*a, p.B.From(k, 0).Data[:p.Columns])
		}
	}
}

// Cosines takes angles in turns.
func (Algebra) Cosines(turns []float64) {
	for i, t := range turns {
		turns[i] = math.Cos(2 * math.Pi * t)
	}
}
