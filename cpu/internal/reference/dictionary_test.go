package reference

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

const (
	bandwidth   = 0.8
	regulariser = 0.1
	solveShare  = 1e-10
	// tightCap is reached early in a run, and looseCap never.
	tightCap, looseCap = 12, 400
)

func newKernelFilter(rule backend.Rule, centres int, params backend.Params) *filter {
	params.Bandwidth, params.Ridge = bandwidth, regulariser
	shape := backend.Shape{Rule: rule, Taps: backend.OwnPast(2, 1), Horizon: 1, Limit: 1e15, Centres: centres}
	return newFilter(shape, backend.Filter{Params: params}, backend.FeatureMap{})
}

func noisySurface(rng *rand.Rand) (x []float64, d float64) {
	x = []float64{rng.NormFloat64(), rng.NormFloat64()}
	return x, math.Sin(2*x[0])*x[1] + 0.1*rng.NormFloat64()
}

// batch is a dictionary kept by the test, and solved from scratch: (diag(weights) K + λI) a = sums.
type batch struct {
	centres       [][]float64
	weights, sums []float64
}

func kernel(a, b []float64) float64 {
	return math.Exp(-math.Pow(floats.Distance(a, b, 2)/bandwidth, 2) / 2)
}

func (b *batch) add(x []float64, weight, d float64) {
	b.centres, b.weights, b.sums = append(b.centres, x), append(b.weights, weight), append(b.sums, weight*d)
}

func (b *batch) closest(x []float64) (j int, distance float64) {
	distance = math.Inf(1)
	for i, c := range b.centres {
		if d := floats.Distance(c, x, 2); d < distance {
			j, distance = i, d
		}
	}
	return j, distance
}

func (b *batch) solve(t *testing.T) []float64 {
	t.Helper()
	k := len(b.centres)
	if k == 0 {
		return nil
	}
	system := mat.NewDense(k, k, nil)
	for i, ci := range b.centres {
		for j, cj := range b.centres {
			system.Set(i, j, b.weights[i]*kernel(ci, cj))
		}
		system.Set(i, i, system.At(i, i)+regulariser)
	}
	var a mat.VecDense
	require.NoError(t, a.SolveVec(system, mat.NewVecDense(k, b.sums)))
	return a.RawVector().Data
}

func (b *batch) predict(t *testing.T, x []float64) (y float64) {
	t.Helper()
	for i, a := range b.solve(t) {
		y += a * kernel(b.centres[i], x)
	}
	return y
}

func (b *batch) assertEqualTo(t *testing.T, f *filter, most int) {
	t.Helper()
	assert.Equal(t, slices.Concat(b.centres...), f.Dictionary.Centres)
	assertClose(t, b.solve(t), f.Dictionary.Coefficients, solveShare, "coefficients")
	assert.Equal(t, most == tightCap, f.size() == most, "%d centres under a cap of %d", f.size(), most)
	assert.GreaterOrEqual(t, f.size(), tightCap)
}

// QKRLS minimises Σ (d − f(nearest centre))² + λ|f|².
func TestQKRLSMatchesADirectSolve(t *testing.T) {
	for _, most := range []int{looseCap, tightCap} {
		t.Run(fmt.Sprint("cap ", most), func(t *testing.T) {
			const spacing, samples = 0.3, 400
			rng, want := rand.New(rand.NewPCG(3, 4)), batch{}
			f := newKernelFilter(backend.QKRLS, most, backend.Params{Spacing: spacing})
			for range samples {
				x, d := noisySurface(rng)
				require.InDelta(t, want.predict(t, x), f.teach(x, d), solveShare)
				if j, distance := want.closest(x); distance > spacing && len(want.centres) < most {
					want.add(x, 1, d)
				} else {
					want.weights[j]++
					want.sums[j] += d
				}
			}
			want.assertEqualTo(t, f, most)
			assert.Equal(t, want.weights, f.Dictionary.Samples)
			assert.Less(t, f.size(), samples/2, "most samples are merged")
		})
	}
}

// KRMC minimises Σ ω (d − f(x))² + λc²|f|² over the samples that it keeps.
func TestKRMCMatchesADirectSolve(t *testing.T) {
	for _, most := range []int{looseCap, tightCap} {
		t.Run(fmt.Sprint("cap ", most), func(t *testing.T) {
			const spacing, minError, width = 0.2, 0.1, 1.5
			rng, want, dropped := rand.New(rand.NewPCG(5, 6)), batch{}, map[string]int{}
			f := newKernelFilter(backend.KRMC, most, backend.Params{Spacing: spacing, MinError: minError, Gamma: width})
			for k := range 300 {
				x, d := noisySurface(rng)
				// One size of impulse is kept with a small weight, and the other dropped.
				d += map[int]float64{3: 5, 7: -100}[k%20]
				y := want.predict(t, x)
				require.InDelta(t, y, f.teach(x, d), solveShare)
				omega := math.Exp(-(d - y) * (d - y) / (2 * width * width))
				switch _, distance := want.closest(x); {
				case distance < spacing:
					dropped["near"]++
				case math.Abs(d-y) < minError:
					dropped["known"]++
				case omega < 1e-12:
					dropped["impulse"]++
				case len(want.centres) < most:
					want.add(x, omega/(width*width), d)
				}
			}
			want.assertEqualTo(t, f, most)
			assert.Len(t, dropped, 3, "every reason to drop a sample occurs")
		})
	}
}

func TestKRLSMatchesADirectSolve(t *testing.T) {
	for _, most := range []int{looseCap, tightCap} {
		rng, want := rand.New(rand.NewPCG(7, 8)), batch{}
		f := newKernelFilter(backend.KRLS, most, backend.Params{})
		for range 80 {
			x, d := noisySurface(rng)
			require.InDelta(t, want.predict(t, x), f.teach(x, d), solveShare)
			if len(want.centres) < most {
				want.add(x, 1, d)
			}
		}
		want.assertEqualTo(t, f, most)
	}
}

// While its dictionary grows, KCG stays near the solution. Once that is full, it goes on to reach it.
func TestKCGFollowsADirectSolve(t *testing.T) {
	const most = 100
	rng, want := rand.New(rand.NewPCG(7, 8)), batch{}
	f := newKernelFilter(backend.KCG, most, backend.Params{})
	var apart, size float64
	for range most {
		x, d := noisySurface(rng)
		y := want.predict(t, x)
		apart += math.Pow(f.teach(x, d)-y, 2)
		size += y * y
		want.add(x, 1, d)
	}
	assert.Less(t, apart, size/20)
	for range 2000 {
		f.teach(noisySurface(rng))
	}
	assertClose(t, want.solve(t), f.Dictionary.Coefficients, solveShare, "coefficients")
}

func TestKLMSAppendsItsScaledErrors(t *testing.T) {
	f := newKernelFilter(backend.KLMS, 2, backend.Params{Rate: 0.5})
	first, second := []float64{0, 0}, []float64{1, 0}
	f.teach(first, 4)
	f.teach(second, 1)
	f.teach(first, 100)
	assert.InDeltaSlice(t, []float64{2, 0.5 * (1 - 2*kernel(first, second))}, f.Dictionary.Coefficients, exact)
}
