package twosided_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

func TestTheScoreboardsCases(t *testing.T) {
	const n = 20000
	for seed := range uint64(4) {
		for name, truth := range map[string][]float64{
			"ECG at 128 Hz": synth.ECG(n, 128, seed),
			"ECG at 250 Hz": synth.ECG(n, 250, seed),
			"ECG at 360 Hz": synth.ECG(n, 360, seed),
			"speech":        speech(n, seed),
		} {
			sizes := generate(n, func(i int) float64 { return math.Abs(truth[i]) })
			slices.Sort(sizes)
			rng := rand.New(rand.NewPCG(seed, 1))
			damaged := slices.Clone(truth)
			for range n / 500 {
				damaged[rng.IntN(n)] += math.Copysign(sizes[n-n/1000]*(1+3*rng.Float64()), rng.Float64()-0.5)
			}
			assert.Less(t, errorDB(clean(t, truth), truth), -40.0, "%s, undamaged, seed %d", name, seed)
			assert.Less(t, errorDB(clean(t, damaged), truth), -28.0, "%s, impulses, seed %d", name, seed)
		}
	}
}

func TestDenseImpulsesAndGaps(t *testing.T) {
	const n = 20000
	for _, c := range []struct {
		name   string
		truth  []float64
		damage synth.Damage
		goal   float64
	}{
		{"ECG", synth.ECG(n, 1000, 1), synth.Damage{Impulses: 0.02, Gaps: 0.005, GapLength: 4}, -40},
		{"EEG", synth.EEG(n, 500, 1), synth.Damage{Impulses: 0.02, Gaps: 0.005, GapLength: 4}, -35},
		{"ECG, small impulses", synth.ECG(n, 500, 2), synth.Damage{Impulses: 0.02, Size: 0.2}, -30},
	} {
		assert.Less(t, errorDB(clean(t, c.damage.Apply(c.truth, 1)), c.truth), c.goal, c.name)
	}
}

func TestEveryGrossImpulseInACrowdIsRemoved(t *testing.T) {
	truth := synth.ECG(20000, 1000, 1)
	width := floats.Max(truth) - floats.Min(truth)
	damaged := slices.Clone(truth)
	for k, crowd := range [][]float64{{2, -2, -1.5, 3}, {2, 0, 0, 0, -2, -3, 0, 2}, {-2, 0, 0, 0, -3, 0, 0, -3, 0, 2}} {
		floats.AddScaled(damaged[5000*(k+1):][:len(crowd)], width, crowd)
	}
	assert.InDeltaSlice(t, truth, clean(t, damaged), width/10)
}

func TestCrowdedImpulsesAreRemovedBetterThanByAHampelFilter(t *testing.T) {
	truth := synth.ECG(20000, 500, 3)
	damaged := synth.Damage{Impulses: 0.05}.Apply(truth, 1)
	hampel := baseline.Hampel{HalfWidth: 3, Threshold: 3}.Clean(damaged)
	assert.Less(t, errorDB(clean(t, damaged), truth), errorDB(hampel, truth))
}

func TestRealFeaturesAreLeftAlone(t *testing.T) {
	const n = 10000
	white := noise(n, 1)
	for name, sample := range map[string]func(i int) float64{
		"a step":                func(i int) float64 { return float64(5*(i/5000)) + 0.1*white[i] },
		"a noiseless step":      func(i int) float64 { return float64(i / 5000) },
		"steps in smooth noise": func(i int) float64 { return white[i] + 2*white[(i+1)%n] + white[(i+2)%n] + 10*white[i/1000] },
		"steps that dip first, in smooth noise": func(i int) float64 {
			return white[i] + 2*white[(i+1)%n] + white[(i+2)%n] + 3*white[i/500] - 0.6*white[(i+1)/500]
		},
		"a square wave":      func(i int) float64 { return float64(i/100%2) + 0.01*white[i] },
		"a sawtooth":         func(i int) float64 { return float64(i % 101) },
		"a pulse of 4 rows":  func(i int) float64 { return 50*float64(1-min(max(i/4-700, 700-i/4), 1)) + white[i] },
		"narrow waves":       func(i int) float64 { return math.Exp(-math.Pow(math.Mod(float64(i), 97.3)-50, 2)) + 0.005*white[i] },
		"triangles":          func(i int) float64 { return max(2-math.Abs(float64(i%300-50)), 0) + 0.01*white[i] },
		"a rare sharp wave":  func(i int) float64 { return white[i] + map[int]float64{7000: 10, 7001: 12}[i] },
		"whole degrees":      func(i int) float64 { return math.Round(20 + 3*math.Sin(float64(i)/400)) },
		"flickering degrees": func(i int) float64 { return math.Round(20 + 3*math.Sin(float64(i)/400) + 0.1*white[i]) },
		"a flickering level": func(i int) float64 { return math.Round(20.1 + 0.2*white[i]) },
		"a pure tone":        func(i int) float64 { return math.Sin(float64(i) / 9) },
		"white noise":        func(i int) float64 { return white[i] },
		"a change of gain":   func(i int) float64 { return white[i] * math.Pow(1000, float64(i/1500%2)) },
	} {
		assert.Empty(t, changedRows(t, generate(n, sample)), name)
	}
}

func TestImpulsesAreCaughtWhereverTheyFall(t *testing.T) {
	const n = 9000
	white := noise(n, 2)
	for name, truth := range map[string][]float64{
		"a constant": generate(n, func(int) float64 { return 20 }),
		"a tone":     generate(n, func(i int) float64 { return math.Sin(float64(i)/9) + 0.02*white[i] }),
		"noise":      generate(n, func(i int) float64 { return 0.2 * white[i] }),
		"an ECG":     synth.ECG(n, 360, 1),
		"a change of level and character": generate(n, func(i int) float64 {
			if i < 3000 {
				return 0.1 * white[i]
			}
			return 100 + math.Sin(float64(i)/3) + 0.01*white[i]
		}),
	} {
		for _, rows := range [][]int{
			{4000}, {0, n - 1}, {1, n - 2}, {0, 1, n - 2, n - 1}, {0, 1, 2, n - 3, n - 2, n - 1},
			{2000, 2001, 5000, 5001, 5002}, {2000, 2002, 2005}, {3711, 3712, 3713},
		} {
			for _, sizes := range [][]float64{{10, 10, 10}, {8, -12, 15}} {
				damaged := slices.Clone(truth)
				for i, row := range rows {
					damaged[row] += sizes[i%3]
				}
				assert.Equal(t, rows, changedRows(t, damaged), "%s, %v", name, sizes)
				assert.Less(t, floats.Distance(clean(t, damaged), truth, math.Inf(1)), 1.0, "%s, %v, %v", name, rows, sizes)
			}
		}
	}
}

func TestACorruptSampleHidesNoOtherImpulse(t *testing.T) {
	truth := synth.ECG(5000, 360, 1)
	damaged := slices.Clone(truth)
	damaged[1000] = 3e38
	damaged[2000] += 3
	assert.Less(t, errorDB(clean(t, damaged), truth), -50.0)
}

func TestTheThresholdIsTheLeastScore(t *testing.T) {
	signal := noise(3000, 3)
	signal[1000] = 20
	signal[2000] = math.NaN()
	for threshold, isReplaced := range map[float64]bool{6: true, 10: true, 40: false, math.Inf(1): false} {
		out, scores := cleanWith(t, threshold, signal)
		assert.Equal(t, isReplaced, out[1000] != 20)
		assert.False(t, floats.HasNaN(out))
		if isReplaced {
			assert.InDelta(t, 20, scores[1000], 7)
			scores[1000] = 0
		}
		assert.Zero(t, floats.Norm(scores, 1))
	}
}

func TestGapsAreFilledAsWellAsByAStraightLine(t *testing.T) {
	const n = 30000
	for name, truth := range map[string][]float64{
		"ECG":    synth.ECG(n, 360, 1),
		"EEG":    synth.EEG(n, 250, 1),
		"speech": speech(n, 1),
		"a ramp": generate(n, func(i int) float64 { return float64(i) }),
	} {
		for _, length := range []int{1, 5, 40, 256, 257, 9000} {
			gappy, line := slices.Clone(truth), slices.Clone(truth)
			for from := 500; from+length < n; from += 2*length + 301 {
				floats.Span(line[from-1:from+length+1], truth[from-1], truth[from+length])
				floats.AddConst(math.NaN(), gappy[from:from+length])
			}
			assert.Less(t, errorDB(clean(t, gappy), truth), max(errorDB(line, truth)+0.2, -80), "%s, %d rows", name, length)
		}
	}
}

func TestGapsAreFilledWithinTheRangeOfTheGoodSamples(t *testing.T) {
	white := noise(10000, 1)
	percent := generate(10000, func(i int) float64 {
		switch {
		case i < 300 || i > 9900 || i%333 < 12 || i/1000 == 5:
			return math.NaN()
		case i == 4999 || i == 7005:
			return 1000
		}
		return min(max(50+70*math.Sin(float64(i)/30)+white[i], 0), 100)
	})
	out := clean(t, percent)
	assert.False(t, floats.HasNaN(out))
	assert.Equal(t, []float64{0, 100}, []float64{floats.Min(out), floats.Max(out)})
}

func BenchmarkClean(b *testing.B) {
	signal := synth.EEG(100000, 500, 1)
	for b.Loop() {
		clean(b, signal)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(signal)), "ns/sample")
}
