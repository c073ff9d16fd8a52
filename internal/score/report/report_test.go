package report

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/synth"
)

func configOf(job bank.Job, channels int) Config {
	names := make([]string, channels)
	for c := range names {
		names[c] = fmt.Sprint("ch", c)
	}
	return Config{Config: summary.Config{Job: job, Names: names}}
}

func collect(t require.TestingT, config Config, in, out []float32) *Collector {
	c, err := New(config)
	require.NoError(t, err)
	require.NoError(t, c.Add(in, out))
	return c
}

func render(t require.TestingT, c *Collector, run Run) string {
	var b strings.Builder
	require.NoError(t, c.WriteHTML(&b, run))
	return b.String()
}

func dataOf(t require.TestingT, page string) (data pageData) {
	_, text, _ := strings.Cut(page, `type="application/json">`)
	text, _, _ = strings.Cut(text, "</script>")
	require.NoError(t, json.Unmarshal([]byte(text), &data))
	return data
}

func unpack(p packed) []float64 {
	var values []float64
	for bytes := range slices.Chunk(p.Codes, p.Size) {
		code := 0
		for i, b := range bytes {
			code |= int(b) << (8 * i)
		}
		if code == 0 {
			values = append(values, math.NaN())
		} else {
			values = append(values, p.Low+p.Step*float64(code-1))
		}
	}
	return values
}

func noise(n int, sigma float64, seed uint64) []float64 {
	return synth.Noise{Sigma: sigma}.Series(n, seed)
}

func TestNamesStayText(t *testing.T) {
	config := configOf(bank.Predict, 4)
	config.Names = []string{"<script>", "</script><img src=x>", "<!--", "\"'&\u2028"}
	config.Units = config.Names
	block := make([]float32, 4*200)
	page := render(t, collect(t, config, block, block), Run{Title: "</title><script>", Settings: []Setting{{"<img>", "<script>"}}})
	assert.Equal(t, 4, strings.Count(page, "<script"))
	assert.Equal(t, 4, strings.Count(page, "</script"))
	assert.NotContains(t, page, "<img")
	assert.NotContains(t, page, "<!--")
	assert.NotRegexp(t, `innerHTML|insertAdjacentHTML|document\.write`, page)
	for i, e := range dataOf(t, page).Channels {
		assert.Equal(t, config.Names[i], e.Name)
	}
}

func TestPageLoadsNothing(t *testing.T) {
	page := render(t, collect(t, configOf(bank.Clean, 1), nil, nil), Run{})
	assert.Equal(t, []string{"http://www.w3.org/2000/svg"}, regexp.MustCompile(`https?://[^"]*|src=|href=|url\(`).FindAllString(page, -1))
}

func TestSpectraAreDensitiesInTheChannelsUnits(t *testing.T) {
	const n, rate = 100_000, 512
	for _, unit := range []float64{1e-15, 1e30} {
		residue, in := noise(n, unit, 1), make([]float64, n)
		for i := range in {
			in[i] = residue[i] + 10*unit*(5+math.Sin(2*math.Pi*50*float64(i)/rate))
		}
		config := configOf(bank.Cancel, 1)
		config.SampleRate = rate
		spectra := collect(t, config, synth.Interleave(in), synth.Interleave(residue)).plots(0).Spectrum
		before, after := unpack(spectra.Before), unpack(spectra.After)
		assert.Equal(t, 50, (floats.MaxIdx(before)+1)*rate/(2*len(before)))
		assert.InDelta(t, 10*math.Log10(unit*unit/(rate/2)), stat.Mean(after, nil), 0.3)
	}
}

func TestEachSeriesShowsItsOwnEnd(t *testing.T) {
	config := configOf(bank.Identify, 4)
	config.Lengths = []int{3, 1024, 2500, 9000}
	var in, out [][]float64
	for _, n := range config.Lengths {
		ramp := slices.Repeat([]float64{math.NaN()}, 9000)
		floats.Span(ramp[:n], 1, float64(n))
		in, out = append(in, ramp), append(out, floats.ScaleTo(make([]float64, 9000), 0.75, ramp))
	}
	c := collect(t, config, synth.Interleave(in...), synth.Interleave(out...))
	for i, n := range config.Lengths {
		p, last := c.plots(i), in[i][max(n-1024, 0):n]
		assert.InDeltaSlice(t, last, unpack(p.Excerpt.Before), 0.01)
		assert.InDeltaSlice(t, floats.ScaleTo(make([]float64, len(last)), 0.25, last), unpack(p.Excerpt.After), 0.01)

		var ends []float64
		for span := range slices.Chunk(in[i][:n], p.EnvelopeWidth) {
			ends = append(ends, span[0], span[len(span)-1])
		}
		require.Len(t, unpack(p.Envelope.Before), len(ends))
		assert.InDeltaSlice(t, ends, unpack(p.Envelope.Before), float64(n)/500)
	}
}

func TestAnySamplesInAnyBlocksGiveTheSamePage(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	faults := []float32{0, 1e-45, math.MaxFloat32, -math.MaxFloat32, float32(math.NaN()), float32(math.Inf(1))}
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SampledFrom([]int{0, 1, 2, 300, 1024, 2500}).Draw(t, "rows")
		in, out := synth.Interleave(noise(2*rows, 1, 1)), synth.Interleave(noise(2*rows, 1, 2))
		for _, block := range [][]float32{in, out, in} {
			start, v := rapid.IntRange(0, 2*rows).Draw(t, "start"), rapid.SampledFrom(faults).Draw(t, "fault")
			for i := range rapid.IntRange(0, 2*rows-start).Draw(t, "length") {
				block[start+i] = v
			}
		}
		config := configOf(rapid.SampledFrom([]bank.Job{bank.Predict, bank.Cancel, bank.Identify, bank.Clean}).Draw(t, "job"), 2)
		want := render(t, collect(t, config, in, out), Run{})
		require.Len(t, dataOf(t, want).Channels, 2)

		pieces, size := collect(t, config, nil, nil), 2*rapid.IntRange(1, 1500).Draw(t, "block")
		for i := 0; i < len(in); i += size {
			require.NoError(t, pieces.Add(in[i:min(i+size, len(in))], out[i:min(i+size, len(in))]))
			if i == 0 {
				render(t, pieces, Run{})
			}
		}
		require.Equal(t, want, render(t, pieces, Run{}))
	})
}

func TestManyChannelsMakeAPageOfBoundedSizeWithTheWorstFirst(t *testing.T) {
	const channels, rows = 6000, 256
	in, out := synth.Interleave(noise(channels*rows, 1, 1)), synth.Interleave(noise(channels*rows, 0.1, 2))
	for row := range rows {
		in[row*channels+5000] = 0
		out[row*channels+4000] *= 100
	}
	page := render(t, collect(t, configOf(bank.Cancel, channels), in, out), Run{})
	assert.Less(t, len(page), 10<<20)
	listed := dataOf(t, page).Channels
	require.Len(t, listed, channels)
	assert.Equal(t, []string{"ch5000", "ch4000"}, []string{listed[0].Name, listed[1].Name})
	assert.NotNil(t, listed[1].Plots)
	assert.NotNil(t, listed[channels-1].Plots)
}

func TestPlotsAreLimitedOnlyBeyondTheLimit(t *testing.T) {
	for _, channels := range []int{1, 2049, 4096, 4097, 6000, 1_000_000} {
		plotted := 0
		for rank := range channels {
			if isPlotted(rank, channels) {
				plotted++
			}
		}
		assert.LessOrEqual(t, plotted, maxPlotted)
		assert.Equal(t, channels <= maxPlotted, plotted == channels)
	}
}

func TestAddDoesNotAllocateOnceWarm(t *testing.T) {
	block := synth.Interleave(noise(5000, 1, 1))
	c := collect(t, configOf(bank.Predict, 2), block, block)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 100 {
			_ = c.Add(block, block)
		}
	}))
}

func TestMistakesAreNamed(t *testing.T) {
	config := configOf(bank.Clean, 2)
	_, err := New(Config{Config: config.Config, Units: []string{"V"}})
	assert.ErrorContains(t, err, "1 units for 2 channels")
	_, err = New(Config{Config: config.Config, SampleRate: math.Inf(1)})
	assert.ErrorContains(t, err, "sample rate is +Inf")

	c := collect(t, config, nil, nil)
	assert.ErrorContains(t, c.Add(make([]float32, 3), make([]float32, 3)), "2 channels")
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, c.WriteHTML(closed, Run{}), io.ErrClosedPipe)
}

func BenchmarkAdd(b *testing.B) {
	const samples = 1 << 20
	in, out := synth.Interleave(noise(samples, 1, 1)), synth.Interleave(noise(samples, 0.1, 2))
	for _, channels := range []int{8, 128, 4096} {
		b.Run(fmt.Sprint(channels), func(b *testing.B) {
			c := collect(b, configOf(bank.Cancel, channels), in, out)
			for b.Loop() {
				require.NoError(b, c.Add(in, out))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/samples, "ns/sample")
		})
	}
}
