package summary

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
)

// Alone, a channel takes the plain Go path on one thread. In a crowd it is in a vector, in one of several tiles.
func TestAChannelScoresTheSameAloneAsAmongThousands(t *testing.T) {
	const rows, kinds, channels = 300, 7, 2*tileChannels + 3
	var in, out [][]float64
	var lengths []int
	for k := range uint64(kinds) {
		truth, length := synth.EEG(rows, 250, k), rows-20*int(k)
		damaged := synth.Damage{Impulses: 0.02, Gaps: 0.01, GapLength: 2}.Apply(truth, k)
		answer := plus(truth, noise(rows, 1, k))
		answer[100+k] = math.Inf(1)
		in = append(in, slices.Concat(damaged[:length], constant(rows-length, math.NaN())))
		out, lengths = append(out, answer), append(lengths, length)
	}
	crowd := func(of [][]float64) []float32 { return synth.Interleave(slices.Repeat(of, channels)[:channels]...) }
	for _, job := range jobs {
		config := Config{Job: job, Names: make([]string, channels), Lengths: slices.Repeat(lengths, channels)[:channels]}
		together := scorerOf(t, config, crowd(in), crowd(out)).Summary(nil).Channels
		for k := range kinds {
			want := scoreOne(t, Config{Job: job, Lengths: lengths[k : k+1]}, in[k], out[k])
			require.Equal(t, OK, want.Status)
			for c := k; c < channels; c += kinds {
				want.Index, want.Name = c, ""
				require.Equal(t, want, together[c], job)
			}
		}
	}
}
