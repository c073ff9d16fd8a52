package filters

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// Forecast writes the next rows of the listed filters to out, with a column for each, and changes nothing.
func (s *Stage) Forecast(out []float32, filters []int) error {
	rows, width := len(out)/len(filters), len(s.Filters)
	block := backend.Block{
		Rows: rows, Mode: backend.Ahead, Lengths: make([]int, len(s.Spec.Filters)),
		In: make([]float32, rows*s.Spec.Channels), Out: make([]float32, rows*width),
	}
	for _, i := range filters {
		for k := range s.Filters[i].Count {
			block.Lengths[s.Filters[i].First+k] = rows
		}
	}
	if err := s.stepAhead(block, filters); err != nil {
		return err
	}
	stage.CopyColumns(out, block.Out, width, filters)
	return nil
}

// Spreads visits the listed filters with the size of the error of each of so many rows ahead, over that of the first.
func (s *Stage) Spreads(filters []int, rows int, visit func(filter int, spreads []float64)) error {
	return s.Each(filters, func(i int, states []backend.State) { visit(i, spreads(s.slopes(i, states), rows)) })
}

// slope is how much a prediction moves with the sample that is lag rows before it.
type slope struct {
	lag   int
	value float64
}

// slopes linearises a filter that reads only its own past, about its newest samples.
func (s *Stage) slopes(filter int, states []backend.State) []slope {
	f := s.Formula(filter, states)
	if f.Fallback != nil && f.Fallback.WhenClose {
		return []slope{{1, 1}}
	}
	var slopes []slope
	for k, part := range f.Parts {
		x := make([]float64, len(part.Taps))
		for j, tap := range part.Taps {
			x[j] = states[k].Sources[backend.Target].Line[tap.Lag-s.Spec.ShapeOf(s.Filters[filter].First).Horizon]
		}
		for j, value := range part.Slopes(x) {
			slopes = append(slopes, slope{part.Taps[j].Lag, part.Share * value})
		}
	}
	return slopes
}

// spreads returns the size of each row's error, over that of the first. Row h inherits ψₖ times the error that
// was made k rows before it, so that is √(ψ₀² + … + ψₕ²).
func spreads(slopes []slope, rows int) []float64 {
	// Beyond this an unstable model's band says nothing more.
	const greatest = 1e6
	psi, sizes := make([]float64, rows), make([]float64, rows)
	psi[0], sizes[0] = 1, 1
	for h := 1; h < rows; h++ {
		for _, s := range slopes {
			if s.lag <= h {
				psi[h] += s.value * psi[h-s.lag]
			}
		}
		psi[h] = min(max(psi[h], -greatest), greatest)
		sizes[h] = min(math.Hypot(sizes[h-1], psi[h]), greatest)
	}
	return sizes
}
