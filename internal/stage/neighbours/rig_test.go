package neighbours

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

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
func (s signals) block() Block {
	in, n := synth.Interleave(s...), len(s)
	b := Block{In: in, Out: slices.Clone(in), Scores: make([]float32, len(in)), Marks: make([]Mark, len(in))}
	for i := n; i < len(in); i++ {
		if missing(in[i]) {
			b.Out[i] = b.Out[i-n]
		}
	}
	return b
}

// part returns the rows from … to−1 of a block.
func part(b Block, channels, from, to int) Block {
	from, to = from*channels, to*channels
	return Block{In: b.In[from:to], Out: b.Out[from:to], Scores: b.Scores[from:to], Marks: b.Marks[from:to]}
}

func open(t testing.TB, channels, threads int) *Repairer {
	r := New(slices.Repeat([]float64{threshold}, channels), threads)
	t.Cleanup(r.Close)
	return r
}

func calibrated(t testing.TB, b Block, channels int) *Repairer {
	r := open(t, channels, 1)
	r.Calibrate(b.In[:min(len(b.In), calibration*channels)])
	return r
}

// result is a repaired block.
type result struct {
	Block
	channels int
	isolated []int
}

func live(t testing.TB, s signals) result {
	b := s.block()
	r := calibrated(t, b, len(s))
	r.Step(b)
	return result{b, len(s), r.Isolated()}
}

func offline(t testing.TB, s signals) result {
	b, n, popped := s.block(), len(s), 0
	r := calibrated(t, b, n)
	o := NewOffline(r)
	pop := func() {
		o.Pop(part(b, n, popped, popped+1))
		popped++
	}
	for row := range len(s[0]) {
		if o.Ready() {
			pop()
		}
		o.Push(part(b, n, row, row+1))
	}
	for o.Held() > 0 {
		pop()
	}
	return result{b, n, r.Isolated()}
}

func bothWays(t *testing.T, test func(t *testing.T, repair func(testing.TB, signals) result)) {
	t.Run("live", func(t *testing.T) { test(t, live) })
	t.Run("offline", func(t *testing.T) { test(t, offline) })
}

func (r result) channel(c int) []float64 { return synth.Channel(r.Out, r.channels, c) }

// share is that of a channel's rows from … to−1 that have a mark.
func (r result) share(mark Mark, c, from, to int) float64 {
	count := 0
	for row := from; row < to; row++ {
		if r.Marks[row*r.channels+c] == mark {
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
