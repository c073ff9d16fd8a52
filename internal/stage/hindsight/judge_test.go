package hindsight

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsBorneOut(t *testing.T) {
	const threshold, weak, plain = 6, 8, 40
	for name, c := range map[string]struct {
		offsets []float64
		score   float64
		want    int
	}{
		"an impulse":                      {[]float64{9, 1, -1, 0, 1, 2, 0, -1, 1}, weak, 1},
		"an impulse before another":       {[]float64{9, 0, -30, 1, 20, 0, 0, 1, 0}, weak, 1},
		"an impulse on a steep slope":     {[]float64{9, 4, 8, 11, 13, 14, 13, 11, 8}, weak, 1},
		"an impulse in the last row":      {[]float64{9}, weak, 1},
		"three impulses":                  {[]float64{40, 60, 50, 3, -4, 2, 5, 3, -3}, plain, 3},
		"two impulses between heartbeats": {[]float64{40, 30, 1, 0, -1, 0, 1, 0, 0}, weak, 2},
		"a burst":                         {[]float64{40, -60, 50, 70, -40, 50, 1, 0, 1}, plain, 6},
		"a step":                          {[]float64{9, 9, 9, 9, 9, 9, 9, 9, 9}, plain, 0},
		"a step that overshoots":          {[]float64{12, 8, 9, 9, 9, 9, 9, 9, 9}, plain, 0},
		"a step in the last two rows":     {[]float64{9, 9}, plain, 0},
		"an onset":                        {[]float64{5, 14, 29, 45, 50, 40, 10, -30, -50}, plain, 0},
		"a pulse of four rows":            {[]float64{50, 50, 50, 50, 0, 1, 0, 0, 1}, plain, 0},
		"an action potential":             {[]float64{-12, -18, -9, -1, 2, 3, 4, 3, 3}, weak, 0},
	} {
		s := suspect{offsets: c.offsets, score: c.score, threshold: threshold, usualSpan: 30}
		assert.Equal(t, c.want, s.impulses(), name)
	}
}

func TestOnlyAPlainImpulseIsBorneOutAfterALull(t *testing.T) {
	for name, c := range map[string]struct {
		offsets []float64
		want    int
	}{
		"loud noise":                 {[]float64{900, 200, -300, 500, -100, 400, -600, 300, 100}, 0},
		"an impulse on a loud wave":  {[]float64{900, 50, 100, 140, 170, 190, 200, 190, 170}, 1},
		"an impulse in a loud hiss":  {[]float64{900, -100, 120, -90, 140, -80, 110, -130, 70}, 1},
		"a crowd of impulses":        {[]float64{900, -900, 1, 900, -900, 900, -900, -1, 900}, 2},
		"an impulse on a quiet wave": {[]float64{40, 5, 6, -30, 7, 6, 25, 5, 6}, 1},
	} {
		s := suspect{offsets: c.offsets, score: 500, threshold: 6, usualSpan: 10}
		assert.Equal(t, c.want, s.impulses(), name)
	}
}
