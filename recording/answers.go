package recording

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/place"
)

// answers turns the results of steps into those of the source's rows.
type answers struct {
	rows []float32
	// last has the results of the latest row that was stepped, and steps counts them all, for each series of a live table.
	last  []float32
	steps []int64
}

func (a *answers) stepsOf(series int) int64 {
	if series < len(a.steps) {
		return a.steps[series]
	}
	return 0
}

func (a *answers) toRows(b *Block, results []float32, width int) []float32 {
	live := len(b.held.Series)+len(b.absentSeries) > 0
	for step := 0; live && step < b.Rows; step++ {
		series, _ := b.Series(step)
		a.steps = grown(a.steps, series+1)
		a.steps[series]++
	}
	if !live && !b.isRearranged() {
		a.last = append(a.last[:0], results[max(len(results)-width, 0):]...)
		return results
	}
	a.rows = a.rows[:0]
	for row := range b.held.Rows {
		step, series := row, 0
		if b.isRearranged() {
			step = int(b.stepOf[row])
		}
		if live {
			series = b.held.Series[row].Index
		}
		a.last = grown(a.last, (series+1)*width)
		last := a.last[series*width:][:width]
		if step >= 0 {
			copy(last, results[step*width:])
		}
		a.rows = append(a.rows, last...)
		for i := len(a.rows) - width; step == place.Stale && i < len(a.rows); i++ {
			a.rows[i] = float32(math.NaN())
		}
	}
	return a.rows
}

// grown returns a slice of at least n elements.
func grown[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:max(n, len(s))] }

// writeTail writes the skipped rows that end the source, which no block had a step to go with.
func (w *Writer) writeTail() error {
	if tail := w.source.steps.tailAfter(w.steps); tail != nil {
		return w.Write(tail, nil)
	}
	return nil
}
