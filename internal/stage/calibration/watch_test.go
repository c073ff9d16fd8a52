package calibration

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// observe feeds a watch blocks of the sizes that next returns, and lists its changes with rows counted from 0.
func observe(w *Watch, in []float32, next func() int) (all []Change) {
	for row, rows := 0, len(in)/w.width; row < rows; {
		n := min(next(), rows-row)
		changes := slices.Clone(w.Begin(in[row*w.width:(row+n)*w.width], nil, n%2 == 0))
		for _, c := range append(changes, w.End()...) {
			c.Row += row
			all = append(all, c)
		}
		row += n
	}
	slices.SortFunc(all, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Row, b.Row)) })
	return all
}

func newWatch(t *testing.T, roles []Role, threads int) *Watch {
	w := NewWatch(roles, Options{Threads: threads})
	t.Cleanup(w.Close)
	return w
}

func TestBlocksAndThreadsChangeNothing(t *testing.T) {
	const width, rows = stripeWidth + 50, 2100
	rng, in, roles := rand.New(rand.NewPCG(1, 1)), make([]float32, rows*width), make([]Role, width)
	for c := range width {
		// Each channel is flat but for rare pulses, live or missing, and at some row turns loud.
		turn, kind := rng.IntN(rows), rng.IntN(3)
		roles[c] = Role(rng.IntN(3))
		for row := range rows {
			v := []float32{float32(rng.IntN(100) / 99), rng.Float32(), float32(math.NaN())}[kind]
			if row >= turn {
				v = 1000 * rng.Float32()
			}
			in[row*width+c] = v
		}
	}
	whole, cut := newWatch(t, roles, 1), newWatch(t, roles, 3)
	want := observe(whole, in, func() int { return rows })
	require.Greater(t, len(want), width)
	require.Equal(t, want, observe(cut, in, func() int { return 1 + rng.IntN(1<<rng.IntN(9)) }))
	for c := range width {
		require.Equal(t, whole.Export(c).Channel, cut.Export(c).Channel)
	}
}

func TestOnePulseWakesAnInputAndALastingMoveAnyChannel(t *testing.T) {
	in := make([]float32, 3*200)
	w := newWatch(t, []Role{Input, Target, Target}, 1)
	w.Calibrate(in, 3)
	in[3*70], in[3*70+1] = 6, 6
	for row := 70; row < 200; row++ {
		in[3*row+2] = 6
	}
	woken := units(0, 3)
	assert.Equal(t, []Change{{96, 0, woken, 0}, {96, 2, woken, 0}}, observe(w, in, func() int { return 50 }))
}

func TestTheScreenPassesOnlyWhatAReviewWouldLeaveAlone(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(3, 3)), newStripe(0, slices.Repeat([]Role{Target}, stripeWidth), false)
	passed, changed := 0, 0
	for range 10 {
		for c := range s.channels {
			s.channels[c] = Channel{Calibration: units(5, 2), Stage: Settled}
			size, wild, outliers := math.Pow(10, 3*rng.Float64()-2.5), 12*rng.Float64(), rng.Float64()/2
			for k := range Probes {
				u := size * rng.NormFloat64()
				if rng.Float64() < outliers {
					u = wild
				}
				s.probeRow(k)[c] = float32(5 + 2*u)
			}
		}
		latest := s.probes[:len(s.probes)/2]
		s.run(s.channels, latest, stripeWidth)
		for c := range s.channels {
			require.False(t, s.centred(c) && s.strayed(c))
			if s.review(c, latest, false) != s.channels[c].Calibration {
				changed++
				require.False(t, s.passes(c))
			} else if s.passes(c) {
				passed++
			}
		}
	}
	assert.Greater(t, min(passed, changed), 500)
}
