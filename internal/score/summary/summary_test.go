package summary

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

var jobs = []bank.Job{bank.Predict, bank.Cancel, bank.Identify, bank.Clean}

func names(n int) []string {
	list := make([]string, n)
	for c := range list {
		list[c] = fmt.Sprint("ch", c)
	}
	return list
}

func scorerOf(t require.TestingT, config Config, in, out []float32) *Scorer {
	s, err := New(config)
	require.NoError(t, err)
	require.NoError(t, s.Add(in, out))
	return s
}

func scoreOne(t *testing.T, config Config, in, out []float64) Channel {
	config.Names = names(1)
	return scorerOf(t, config, synth.Interleave(in), synth.Interleave(out)).Summary(nil).Channels[0]
}

func noise(n int, sigma float64, seed uint64) []float64 {
	return synth.Noise{Sigma: sigma}.Series(n, seed)
}

func plus(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

func constant(n int, v float64) []float64 { return slices.Repeat([]float64{v}, n) }

func TestGainsInAnyUnitsAndAtAnyOffset(t *testing.T) {
	const n = 20_000
	for _, unit := range []float64{1e-15, 1, 1e30} {
		in, residue := plus(noise(n, unit, 1), constant(n, 1e4*unit)), noise(n, unit/10, 2)
		for job, want := range map[bank.Job]float64{bank.Predict: 23, bank.Identify: 20, bank.Cancel: 20} {
			out := plus(in, residue)
			if job == bank.Cancel {
				out = plus(residue, constant(n, 300*unit))
			}
			got := scoreOne(t, Config{Job: job}, in, out)
			for _, g := range []*float64{got.Overall, got.SecondHalf, got.RawOverall, got.RawSecondHalf} {
				assert.InDelta(t, want, *g, 0.25, "%s at %g", job, unit)
			}
			assert.Zero(t, got.Impulses)
		}
	}
}

func TestRawGainIsThePlainRatioAtAnyHorizon(t *testing.T) {
	clean := synth.ECG(5000, 250, 1)
	in := synth.Damage{Impulses: 0.02, Gaps: 0.01, GapLength: 4}.Apply(clean, 1)
	for _, horizon := range []int{1, 7, 300} {
		var before, after float64
		for i := horizon; i < len(in); i++ {
			if d := in[i] - in[i-horizon]; Finite(d) {
				before += d * d
				after += (in[i] - clean[i]) * (in[i] - clean[i])
			}
		}
		got := scoreOne(t, Config{Job: bank.Predict, Horizon: horizon}, in, clean)
		assert.InDelta(t, 10*math.Log10(before/after), *got.RawOverall, 1e-4)
	}
}

func TestImpulsesInTheInputBarelyMoveTheGain(t *testing.T) {
	const n = 20_000
	clean := synth.EEG(n, 256, 1)
	residue := noise(n, 1, 2)
	out := plus(clean, residue)
	for _, size := range []float64{10, 1e3, 1e9} {
		in := synth.Damage{Impulses: 0.02, Size: size}.Apply(clean, 3)
		for _, config := range []Config{{Job: bank.Predict}, {Job: bank.Predict, Horizon: 5}, {Job: bank.Identify}} {
			want, got := scoreOne(t, config, clean, out), scoreOne(t, config, in, out)
			assert.InDelta(t, *want.SecondHalf, *got.SecondHalf, 0.3, "%+v, size %g", config, size)
			assert.Less(t, *got.RawSecondHalf, 3.5)
			assert.InEpsilon(t, 0.02*n, got.Impulses, 0.15)
		}
	}
}

func TestSpikesOfTheJobsOwnCountInFull(t *testing.T) {
	in := synth.EEG(5000, 256, 1)
	got := scoreOne(t, Config{Job: bank.Predict}, in, synth.Damage{Impulses: 0.01, Size: 100}.Apply(in, 1))
	assert.Less(t, *got.SecondHalf, -30.0)
	assert.Equal(t, *got.RawSecondHalf, *got.SecondHalf)
}

func TestAJumpInGainIsNotTakenForImpulses(t *testing.T) {
	in, residue := noise(8000, 1, 1), noise(8000, 0.1, 2)
	floats.Scale(1000, in[2048:])
	floats.Scale(1000, residue[2048:])
	got := scoreOne(t, Config{Job: bank.Identify}, in, plus(in, residue))
	assert.InDelta(t, 20, *got.SecondHalf, 0.3)
	assert.Zero(t, got.Impulses)
}

func TestEachSeriesHasItsOwnSecondHalf(t *testing.T) {
	lengths := []int{400, 3001, 50_000}
	var in, out [][]float64
	for _, n := range lengths {
		signal, residue := noise(n, 1, 1), noise(n, 0.01, 2)
		floats.Scale(100, residue[:n*45/100])
		padding := constant(50_000-n, math.NaN())
		in, out = append(in, slices.Concat(signal, padding)), append(out, slices.Concat(plus(signal, residue), padding))
	}
	s := scorerOf(t, Config{Job: bank.Identify, Names: names(3), Lengths: lengths}, synth.Interleave(in...), synth.Interleave(out...))
	for c, got := range s.Summary(nil).Channels {
		assert.InDelta(t, 40, *got.SecondHalf, 1)
		assert.InDelta(t, 3.5, *got.Overall, 1.5)
		assert.Equal(t, Counts{Samples: lengths[c]}, got.Counts)
		curve := s.Curve(c)
		assert.Len(t, curve.After, (lengths[c]+curve.Width-1)/curve.Width)
		assert.LessOrEqual(t, len(curve.After), maxSpans)
		assert.InEpsilon(t, 1, curve.After[1], 0.3)
		assert.InEpsilon(t, 0.01, curve.After[len(curve.After)-2], 0.3)
	}
}

func TestCleanCountsRepairsButNotPadding(t *testing.T) {
	out := noise(300, 1, 1)
	in := slices.Concat(out[:200], constant(100, math.NaN()))
	in[3], in[150], in[10], in[11] = 50, -50, math.NaN(), math.Inf(1)
	in[199], out[199] = math.Inf(1), math.Inf(1)
	got := scoreOne(t, Config{Job: bank.Clean, Lengths: []int{200}}, in, out)
	assert.Equal(t, Channel{Name: "ch0", Status: OK, Counts: Counts{Samples: 200, Missing: 3, Filled: 2, Replaced: 2}}, got)
}

func TestChannelsThatNeedAttentionAreNamed(t *testing.T) {
	const n = 1000
	live, nan := noise(n, 1, 1), constant(n, math.NaN())
	in := synth.Interleave(live, nan, constant(n, 0.1), slices.Concat(live[:3], nan[3:]), slices.Concat(live[:300], constant(700, 2)))
	for _, job := range []bank.Job{bank.Predict, bank.Cancel, bank.Identify} {
		config := Config{Job: job, Names: []string{"live", "unplugged", "stuck", "tiny", "died"}, Lengths: []int{n, n, n, 3, n}}
		sum := scorerOf(t, config, in, make([]float32, len(in))).Summary([]Restarts{{Resets: 1}, {}, {}, {}, {Recalibrations: 2}})
		assert.Equal(t, []string{
			"Dead, every sample missing: unplugged", "Dead, flat: stuck", "Flat or missing over the second half: died",
			"Too short to learn: tiny", "Reset after a numerical failure: live", "Recalibrated: died",
		}, sum.Remarks(), job)
		assert.Equal(t, sum.Channels[0].Gains, sum.Median)
		assert.Equal(t, "live", sum.WorstFirst()[4].Name)
	}
}

func TestATriggerIsNamedAndNotScored(t *testing.T) {
	in, out := noise(200, 1, 1), noise(200, 0.1, 2)
	s := scorerOf(t, Config{Job: bank.Cancel, Names: []string{"Cz", "Status"}}, synth.Interleave(in, in), synth.Interleave(out, in))
	s.MarkPassed(1, Trigger)
	sum := s.Summary([]Restarts{{}, {Recalibrations: 3}})
	assert.Equal(t, []string{"Passed through as a trigger: Status"}, sum.Remarks())
	assert.Equal(t, sum.Channels[0].Gains, sum.Median)
}

func TestTable(t *testing.T) {
	in := noise(2000, 1, 1)
	config := Config{Job: bank.Identify, Names: []string{"脳波", "a\x1b[2J\n\u202eb", ""}}
	out := synth.Interleave(floats.ScaleTo(make([]float64, 2000), 0.9, in), in, floats.ScaleTo(make([]float64, 2000), -1, in))
	assert.Equal(t, `identify: 3 channels, 2,000 rows
Median gain against the target's variance: +20.0 dB over the second half, +20.0 dB overall.

  channel    second half     overall   impulses   missing
  脳波          +20.0 dB    +20.0 dB          0         0
  a�[2J��b     +200.0 dB   +200.0 dB          0         0
  #2             -6.0 dB     -6.0 dB          0         0
`, scorerOf(t, config, synth.Interleave(in, in, in), out).Summary(nil).Table())
}

func TestTableStaysShortAtThousandsOfChannels(t *testing.T) {
	const channels = 4096
	in := synth.Interleave(noise(128*channels, 1, 1))
	out := synth.Interleave(noise(128*channels, 0.1, 2))
	for row := range 128 {
		clear(in[row*channels:][:100])
		out[row*channels+2345] *= 100
	}
	table := scorerOf(t, Config{Job: bank.Cancel, Names: names(channels)}, in, out).Summary(nil).Table()
	assert.Less(t, strings.Count(table, "\n"), 20)
	assert.Regexp(t, `missing\n  ch2345 +-`, table)
	assert.Contains(t, table, "Dead, flat: ch0, ch1, ch2, ch3, ch4, ch5 and 94 more")
}

func TestAnySamplesInAnyBlocksGiveTheSameValidJSON(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	extremes := []float32{0, 1e-45, 1e-15, 1e30, math.MaxFloat32, -math.MaxFloat32, float32(math.NaN()), float32(math.Inf(-1))}
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SampledFrom([]int{0, 1, 33, 128, 700, 2500}).Draw(t, "rows")
		block := func(seed uint64) []float32 {
			values := synth.Interleave(noise(2*rows, 1, seed))
			for range rapid.IntRange(0, 6).Draw(t, "faults") {
				start, v := rapid.IntRange(0, 2*rows).Draw(t, "start"), rapid.SampledFrom(extremes).Draw(t, "value")
				for i := range rapid.IntRange(0, 2*rows-start).Draw(t, "length") {
					values[start+i] = v
				}
			}
			return values
		}
		in, out := block(1), block(2)
		config := Config{
			Job: rapid.SampledFrom(jobs).Draw(t, "job"), Names: names(2), Horizon: rapid.IntRange(0, 200).Draw(t, "horizon"),
			Lengths: []int{rows, rapid.IntRange(0, rows).Draw(t, "rows of the second")},
		}
		for row := config.Lengths[1]; row < rows; row++ {
			in[2*row+1] = float32(math.NaN())
		}
		want := scorerOf(t, config, in, out).Summary(nil)
		_, err := json.Marshal(want)
		require.NoError(t, err)
		require.NotContains(t, want.Table(), "NaN")

		pieces, size := scorerOf(t, config, nil, nil), 2*rapid.IntRange(1, 300).Draw(t, "block")
		for i := 0; i < len(in); i += size {
			require.NoError(t, pieces.Add(in[i:min(i+size, len(in))], out[i:min(i+size, len(in))]))
		}
		require.Equal(t, want, pieces.Summary(nil))
	})
}

// AllocsPerRun counts for the whole process, so one attempt may include an allocation by the runtime's own
// goroutines. Add is deterministic: one of its own would be in every attempt.
func TestAddDoesNotAllocateOnceWarm(t *testing.T) {
	block := synth.Interleave(noise(4000, 1, 1))
	attempt := func(job bank.Job) float64 {
		s := scorerOf(t, Config{Job: job, Names: names(4)}, block, block)
		return testing.AllocsPerRun(1, func() {
			for range 100 {
				_ = s.Add(block, block)
			}
		})
	}
	for _, job := range jobs {
		assert.Zero(t, min(attempt(job), attempt(job), attempt(job)), job)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, config := range map[string]Config{
		`job "guess"`:              {Job: "guess", Names: names(1)},
		"no channels":              {Job: bank.Clean},
		"horizon is -1":            {Job: bank.Predict, Names: names(1), Horizon: -1},
		"1 lengths for 2 channels": {Job: bank.Clean, Names: names(2), Lengths: []int{1}},
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, want)
	}
	s := scorerOf(t, Config{Job: bank.Clean, Names: names(2)}, nil, nil)
	assert.ErrorContains(t, s.Add(make([]float32, 3), make([]float32, 3)), "multiple of the 2 channels")
	assert.ErrorContains(t, s.Add(make([]float32, 4), make([]float32, 2)), "4 input and 2 output")
}

func BenchmarkAdd(b *testing.B) {
	const samples = 1 << 20
	signal := noise(samples, 1, 1)
	in, out := synth.Interleave(signal), synth.Interleave(plus(signal, noise(samples, 0.1, 2)))
	for _, job := range jobs {
		for _, channels := range []int{1, 8, 128, 4096} {
			b.Run(fmt.Sprintf("%s/%d", job, channels), func(b *testing.B) {
				out := out
				if job == bank.Clean {
					out = in
				}
				s := scorerOf(b, Config{Job: job, Names: names(channels)}, in, out)
				for b.Loop() {
					require.NoError(b, s.Add(in, out))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/samples, "ns/sample")
			})
		}
	}
}
