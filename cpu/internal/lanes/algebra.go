package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// sine is the polynomial of the kernels' cosines, lowest power first.
var sine = [layout.SineTerms]float64{backend.Sine1, backend.Sine3, backend.Sine5, backend.Sine7, backend.Sine9}

// algebra is the float32 twin of reference.Algebra.
type algebra struct {
	leakRoutines
	call layout.Call
}

// NewAlgebra returns a leak.Algebra on the instruction set.
func (s InstructionSet) NewAlgebra() leak.Algebra[float32] {
	a := &algebra{leakRoutines: s.leaks}
	a.call.Factors, a.call.Scratch = make([]float32, 2), make([]float32, (layout.Sine+len(sine))*s.Lanes)
	for i, v := range sine {
		fillSlot(a.call.Scratch, layout.Sine+i, s.Lanes, v)
	}
	return a
}

func fillSlot(slots []float32, slot, lanes int, v float64) {
	for k := range lanes {
		slots[slot*lanes+k] = float32(v)
	}
}

func (a *algebra) Multiply(p *leak.Product[float32]) {
	c := &a.call
	c.B, c.Depth, c.Columns = p.B.Data, p.Depth, p.Columns
	c.ToStride, c.BStride = p.To.Stride, p.B.Stride
	c.ADown, c.AAcross = p.Distances()
	c.Factors[0], c.Factors[1] = p.Keep, p.Gain
	for row := 0; row < p.Rows; {
		c.To, c.A = p.To.Data[row*c.ToStride:], p.A.From(0, row*c.ADown).Data
		if p.Rows-row >= 4 {
			a.multiplyFour(c)
			row += 4
		} else {
			a.multiplyOne(c)
			row++
		}
	}
}

func (a *algebra) Dots(to *[leak.RunRows]float32, x, y []float32) {
	a.call.To, a.call.A, a.call.B, a.call.Columns = to[:], x, y, len(x)
	a.dots(&a.call)
}

func (a *algebra) Cosines(turns []float32) {
	a.call.To, a.call.Columns = turns, len(turns)
	a.cosines(&a.call)
}
