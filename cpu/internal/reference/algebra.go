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
	down, across := p.Distances()
	for i := range p.Rows {
		to := p.To.From(i, 0).Data[:p.Columns]
		floats.Scale(p.Keep, to)
		for k := range p.Depth {
			floats.AddScaled(to, p.Gain*p.A.Data[i*down+k*across], p.B.From(k, 0).Data[:p.Columns])
		}
	}
}

// Dots is that of leak.Algebra.
func (Algebra) Dots(to *[leak.RunRows]float64, a, b []float64) {
	clear(to[:])
	for i, v := range a {
		to[i%leak.RunRows] += v * b[i]
	}
}

// Cosines takes angles in turns.
func (Algebra) Cosines(turns []float64) {
	for i, t := range turns {
		turns[i] = math.Cos(2 * math.Pi * t)
	}
}
