package neighbours

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
)

const (
	rate        = 250
	calibration = 1000
	threshold   = 6
)

var nan = math.NaN()

// signals has a slice for each channel.
type signals [][]float64

func generate(channels, rows int, seed uint64) signals {
	return synth.Array(channels, rows, rate, seed)
}

func (s signals) clone() signals {
	s = slices.Clone(s)
	for c := range s {
		s[c] = slices.Clone(s[c])
	}
	return s
}

func (s signals) deviation(c int) float64 { return stat.StdDev(s[c], nil) }

// block returns the signals, with a stand-in for plain clean that only holds the last sample through a gap.
func (s signals) block() stage.Frame {
	in, n := synth.Interleave(s...), len(s)
	b := stage.Frame{In: in, Out: slices.Clone(in), Scores: make([]float32, len(in)), Damage: make([]stage.Mark, len(in)), Next: []float32{}}
	for i := n; i < len(in); i++ {
		if missing(in[i]) {
			b.Out[i] = b.Out[i-n]
		}
	}
	return b
}

// part returns the rows from … to−1 of a block.
func part(b stage.Frame, channels, from, to int) stage.Frame {
	from, to = from*channels, to*channels
	return stage.Frame{In: b.In[from:to], Out: b.Out[from:to], Scores: b.Scores[from:to], Damage: b.Damage[from:to], Next: b.In[to:]}
}

func open(t testing.TB, channels []Channel, threads int) *Stage {
	s, err := New(channels, threads)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// ordinary describes so many channels with default settings.
func ordinary(channels int) []Channel {
	return slices.Repeat([]Channel{{Threshold: threshold}}, channels)
}

func calibrated(t testing.TB, b stage.Frame, channels []Channel) *Stage {
	s := open(t, channels, 1)
	require.NoError(t, s.Calibrate(&stage.Frame{In: b.In[:min(len(b.In), calibration*len(channels))]}))
	return s
}

func step(t testing.TB, s *Stage, b stage.Frame) { require.NoError(t, s.Step(&b)) }

// result is a repaired frame.
type result struct {
	stage.Frame
	channels int
	isolated []int
	// ordered says which channels ended up dead, and rebuilt by order.
	ordered []bool
}

// ended notes how a stage left its channels.
func (r result) ended(s *Stage) result {
	r.isolated = s.Isolated()
	for _, ch := range s.channels {
		r.ordered = append(r.ordered, ch.model.basis == fromOrder && !ch.faulty)
	}
	return r
}

// repaired steps a whole frame through a calibrated stage.
func repaired(t testing.TB, b stage.Frame, channels []Channel) result {
	s := calibrated(t, b, channels)
	step(t, s, b)
	return result{Frame: b, channels: len(channels)}.ended(s)
}

// onFile waits for the following rows.
func onFile(t testing.TB, s signals) result { return repaired(t, s.block(), ordinary(len(s))) }

func live(t testing.TB, s signals) result {
	b := s.block()
	b.Next = nil
	return repaired(t, b, ordinary(len(s)))
}

func offline(t testing.TB, s signals) result { return offlineIn(t, len(s), s.block()) }

// offlineIn repairs consecutive frames, and joins the results.
func offlineIn(t testing.TB, channels int, frames ...stage.Frame) result {
	s, r := calibrated(t, frames[0], ordinary(channels)), result{channels: channels}
	source := func(_ context.Context, _ int64, visit func(*stage.Frame) error) (err error) {
		for _, f := range frames {
			err = errors.Join(err, visit(&f))
		}
		return err
	}
	require.NoError(t, s.Offline(source)(t.Context(), math.MaxInt64, func(f *stage.Frame) error {
		r.In, r.Out = append(r.In, f.In...), append(r.Out, f.Out...)
		r.Scores, r.Damage = append(r.Scores, f.Scores...), append(r.Damage, f.Damage...)
		return nil
	}))
	return r.ended(s)
}

func bothWays(t *testing.T, test func(t *testing.T, repair func(testing.TB, signals) result)) {
	t.Run("on a file", func(t *testing.T) { test(t, onFile) })
	t.Run("offline", func(t *testing.T) { test(t, offline) })
}

func (r result) channel(c int) []float64 { return synth.Channel(r.Out, r.channels, c) }

// share is that of a channel's rows from … to−1 that have a mark.
func (r result) share(mark stage.Mark, c, from, to int) float64 {
	count := 0
	for row := from; row < to; row++ {
		if r.Damage[row*r.channels+c] == mark {
			count++
		}
	}
	return float64(count) / float64(to-from)
}

// changed counts the samples of a channel that are not as they came.
func (r result) changed(c int) (count int) {
	for i := c; i < len(r.In); i += r.channels {
		if math.Float32bits(r.In[i]) != math.Float32bits(r.Out[i]) {
			count++
		}
	}
	return count
}

// errorDB is the error over the rows from … to−1, in dB of the truth's variance.
func errorDB(truth, estimate []float64, from, to int) float64 {
	sum := 0.0
	for t := from; t < to; t++ {
		sum += (estimate[t] - truth[t]) * (estimate[t] - truth[t])
	}
	return 10 * math.Log10(sum/float64(to-from)/stat.Variance(truth, nil))
}
