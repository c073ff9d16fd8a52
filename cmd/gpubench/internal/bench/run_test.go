package bench

import (
	"context"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/gpu"
)

var onCPU = Options{Lags: 8, Signal: Live, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1}}

func text(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func TestRunCountsEveryFilterStep(t *testing.T) {
	r, err := Run(t.Context(), Point{128, 64, 100}, onCPU)
	require.NoError(t, err)
	require.Equal(t, leastBlocks, r.Blocks)
	// Of three blocks, the latencies are all of them.
	assert.InEpsilon(t, 3*128*100/(r.Latency.Least+r.Latency.Median+r.Latency.P99), r.StepsPerSecond, 1e-9)
	assert.Greater(t, r.BytesPerFilter, 4*64*65/2.0)
	assert.LessOrEqual(t, r.BytesPerFilter, 24*1024.0)
	assert.Greater(t, r.Gain, 15.0)
	assert.Zero(t, r.KernelStepsPerSecond)
}

func TestEveryAlgorithmLearnsEverySignal(t *testing.T) {
	for _, algorithm := range bank.Algorithms() {
		for i, signal := range []Signal{Live, Silent, Fading} {
			o := onCPU
			o.Algorithm, o.Signal, o.Lags = algorithm, signal, []int{8, 2, 1}[i]
			r, err := Run(t.Context(), Point{3, 40, []int{1, 7, 300}[i]}, o)
			require.NoError(t, err, "%s, %s", algorithm, signal)
			assert.Equal(t, algorithm, r.Algorithm)
			assert.GreaterOrEqual(t, r.Blocks*r.Block, leastRows)
		}
	}
}

func warmTrack(t *testing.T, p Point, signal Signal) *track {
	t.Helper()
	b, err := bank.New(bank.Config{Channels: p.Filters, Settings: bank.Settings{Features: p.Features}, Runtime: onCPU.Runtime})
	require.NoError(t, err)
	t.Cleanup(func() { b.Close() })
	track, err := newTrack(b, predicting, p.Block, signal)
	require.NoError(t, err)
	require.NoError(t, track.warmUp(t.Context()))
	return track
}

func TestBadOutputIsNoticed(t *testing.T) {
	track := warmTrack(t, Point{3 * judgedFilters, 16, 16}, Live)
	require.NoError(t, track.checkFinite(warmRows))

	for name, predict := range map[string]func(n int) []float32{
		"the last sample": func(n int) []float32 { return track.back(track.in, n+1) },
		"zero":            func(int) []float32 { return make([]float32, track.filters) },
	} {
		for n := 1; n <= judgedRows; n++ {
			copy(track.back(track.out, n)[2*judgedFilters:], predict(n)[2*judgedFilters:])
		}
		_, err := track.checkLearned(judgedRows)
		assert.ErrorContains(t, err, "filters 512 to 767 have not learned", name)
	}

	for _, v := range []float64{math.NaN(), math.Inf(-1)} {
		track.back(track.out, warmRows)[5] = float32(v)
		assert.ErrorContains(t, track.checkFinite(warmRows), "filter 5 gave")
	}
	track.spoilOutput()
	assert.Error(t, track.checkFinite(1))
}

func TestChannelsGoQuietAfterTheWarmUp(t *testing.T) {
	denormal := func(v float32) bool { return v != 0 && math.Abs(float64(v)) < 0x1p-126 }
	for signal, wantDenormals := range map[Signal]bool{Silent: false, Fading: true} {
		track := warmTrack(t, Point{32, 16, 256}, signal)
		for range 4 {
			_, err := track.step(t.Context(), 256)
			require.NoError(t, err)
		}
		assert.Contains(t, track.back(track.in, 1), float32(0), signal)
		assert.Equal(t, wantDenormals, slices.ContainsFunc(track.in, denormal), signal)
		assert.Equal(t, signal == Fading, slices.Max(track.in) > 0, signal)
	}
}

func TestRooflineIsTheLowestCeiling(t *testing.T) {
	card := gpu.Ceilings{MultiplyAdds: 33e12, MemoryBytes: 3e12, LinkBytes: 50e9}
	const triangle, vectors = 64 * 65 / 2, 3*64 + 8
	for _, c := range []struct {
		algorithm       bank.Algorithm
		features, block int
		bound           string
		steps           float64
	}{
		{bank.RFFCCG, 64, 256, "arithmetic", 33e12 / 9984},
		{bank.RFFCCG, 64, 1, "memory", 3e12 / (8 * (triangle + vectors + 1))},
		{bank.RFFCCG, 256, 256, "memory", 3e12 / (8 * (256*257/2 + (3*256+8)/256.0 + 1))},
		{bank.RFFKLMS, 64, 256, "link", 50e9 / 4},
	} {
		r := Result{Algorithm: c.algorithm, Lags: 8, Point: Point{1, c.features, c.block}, Timing: Timing{StepsPerSecond: c.steps / 4}}
		line := r.gpuRoofline(card)
		assert.Equal(t, c.bound, line.Bound)
		assert.InEpsilon(t, 0.25, line.Share, 1e-12, "%+v", c)
	}
}

func TestSimulatedSpeedsAreMarked(t *testing.T) {
	require.True(t, simulated(gpu.Device{Name: "A Simulated GPU"}))
	require.False(t, simulated(gpu.Device{Name: "NVIDIA H100 80GB HBM3"}))
	for _, is := range []bool{false, true} {
		r := Result{Simulated: is}
		for _, said := range []string{
			text(t, r.WriteText),
			text(t, Sweep{Results: []Result{r}}.WriteText),
			text(t, Hardware{GPUs: []GPU{{Simulated: is}}}.WriteText),
		} {
			assert.Equal(t, is, strings.Contains(said, "meaningless"), said)
		}
	}
}

func TestSweepGoesOnPastAFailure(t *testing.T) {
	s, err := RunSweep(t.Context(), Grid([]int{4, 4}, []int{2000, 16}, []int{1, 8}), onCPU, func(string) {})
	require.NoError(t, err)
	assert.Len(t, s.Results, 2)
	assert.ErrorContains(t, s.Err(), "2 of 4 points failed")
	assert.Contains(t, text(t, s.WriteText), "FAILED 4 filters, 2000 features, blocks of 8: ")

	path := filepath.Join(t.TempDir(), "sweep.png")
	require.NoError(t, s.SaveChart(path))
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	_, err = png.Decode(file)
	assert.NoError(t, err)
}

func TestSweepStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := RunSweep(ctx, Grid([]int{4}, []int{16}, []int{1, 8}), onCPU, func(string) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestMetricKeepsThreeFigures(t *testing.T) {
	for v, want := range map[float64]string{0: "0 s", 4.254e6: "4.25 Ms", 999_999: "1 Ms", 1.5e-4: "150 µs", 12: "12 s"} {
		assert.Equal(t, want, metric(v, "s"))
	}
}
