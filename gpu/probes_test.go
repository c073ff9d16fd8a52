//go:build cuda && cgo && linux && amd64

package gpu

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// rounding is the largest relative error of one float32 rounding.
const rounding = 1.0 / (1 << 24)

// chipGrid is a warp with shared memory for the triangle of 64 features.
var chipGrid = driver.Grid{Blocks: 1, Threads: 32, SharedBytes: 64 * 65 / 2 * driver.WordBytes}

// probe runs a kernel of probes.cuh. Its first parameters are the arrays, which it may change.
func probe(t *testing.T, name string, grid driver.Grid, arrays [][]float32, scalars ...driver.Argument) {
	t.Helper()
	cards, err := usableCards([]int{needGPU(t)[0].Index})
	require.NoError(t, err)
	defer func() { assert.NoError(t, closeCards(cards)) }()
	context := cards[0].context
	require.NoError(t, cards[0].do(func() error {
		module, err := cards[0].module()
		require.NoError(t, err)
		kernel, err := module.Kernel(name)
		require.NoError(t, err)
		stream, err := context.NewStream()
		require.NoError(t, err)

		var windows []driver.Window
		var arguments []driver.Argument
		for _, values := range arrays {
			device, err := context.Allocate(len(values))
			require.NoError(t, err)
			host, err := context.NewStaging().Take(len(values))
			require.NoError(t, err)
			copy(host, values)
			windows, arguments = append(windows, driver.Whole(host, device)), append(arguments, driver.Address(device))
			require.NoError(t, stream.Upload(driver.Whole(host, device)))
		}
		require.NoError(t, stream.Launch(kernel, grid, append(arguments, scalars...)...))
		for i, w := range windows {
			require.NoError(t, stream.Download(w))
			require.NoError(t, stream.Synchronize())
			copy(arrays[i], w.Host)
		}
		return nil
	}))
}

func TestTheCosineMapAlone(t *testing.T) {
	for _, s := range []backend.Shape{{Cosines: 64, Taps: backend.OwnPast(1, 1)}, ownPast(64, 8), ownPast(11, 3)} {
		// The larger inputs make angles of many turns.
		for _, size := range []float32{0.01, 1, 300} {
			l, m, x := launch.NewLayout(s), backend.NewFeatureMap(s, 5, 1), noise(len(s.Taps))
			for j := range x {
				x[j] *= size
			}
			packed, fromMemory, fromRegisters := make([]float32, l.MapWords()), make([]float32, s.Features()), make([]float32, s.Features())
			l.PackMap(packed, m)
			probe(t, "probeFeatures", driver.Grid{Blocks: 1, Threads: 32}, [][]float32{packed, x, fromMemory, fromRegisters},
				driver.Int(s.Cosines), driver.Int(s.Features()), driver.Int(len(s.Taps)), driver.Float(l.CosineScale()), driver.Float(l.LinearScale()))

			var want []float64
			largestTurns := 1.0
			for i, phase := range m.Phase {
				freq := m.Freq[i*len(s.Taps):][:len(s.Taps)]
				want = append(want, math.Sqrt(2/float64(s.Cosines))*math.Cos(2*math.Pi*(floats.Dot(freq, widen(x))+phase)))
				largestTurns = max(largestTurns, phase+floats.Norm(freq, 2)*floats.Norm(widen(x), 2))
			}
			// Each input adds a rounding of the angle, and the polynomial is good to a dozen.
			share := rounding * (2*math.Pi*largestTurns*float64(len(s.Taps)) + 12)
			for _, z := range [][]float32{fromMemory, fromRegisters} {
				assertNear(t, want, widen(z[:s.Cosines]), share, "cosines")
				if s.Linear {
					linear := floats.ScaleTo(make([]float64, len(s.Taps)), 1/math.Sqrt(float64(len(s.Taps))), widen(x))
					assertNear(t, append(linear, 1), widen(z[s.Cosines:]), 2*rounding, "linear terms")
				}
			}
		}
	}
}

// symmetric returns a random matrix, both as the device stores it and whole.
func symmetric(m int) (packed []float32, whole *mat.SymDense) {
	l := launch.NewLayout(backend.Shape{Cosines: m})
	packed, whole = make([]float32, l.MatrixWords()), mat.NewSymDense(m, nil)
	copy(packed, noise(l.Triangle()))
	for i := range m {
		for j := range i + 1 {
			whole.SetSym(i, j, float64(packed[i*(i+1)/2+j]))
		}
	}
	return packed, whole
}

func assertTriangle(t *testing.T, want *mat.SymDense, packed []float32) {
	t.Helper()
	var values []float64
	for i := range want.SymmetricDim() {
		for j := range i + 1 {
			values = append(values, want.At(i, j))
		}
	}
	assertNear(t, append(values, make([]float64, len(packed)-len(values))...), widen(packed), rounding, "R")
}

func assertProduct(t *testing.T, r *mat.SymDense, p *mat.VecDense, q []float32) {
	t.Helper()
	var want mat.VecDense
	want.MulVec(r, p)
	assertNear(t, want.RawVector().Data, widen(q), rounding*float64(len(q)), "q")
}

// vector returns m random values, both padded with zeros for the device and alone.
func vector(m, padded int) ([]float32, *mat.VecDense) {
	v := noise(padded)
	clear(v[m:])
	return v, mat.NewVecDense(m, widen(v[:m]))
}

func TestTheRank1UpdateAlone(t *testing.T) {
	for _, m := range []int{1, 31, 50, 64} {
		packed, r := symmetric(m)
		padded, v := vector(m, 64)
		probe(t, "probeRank1", chipGrid, [][]float32{packed, padded}, driver.Int(m))
		r.SymRankOne(r, 1, v)
		assertTriangle(t, r, packed)
	}
}

func TestTheProductAlone(t *testing.T) {
	for _, m := range []int{1, 31, 50, 64} {
		packed, r := symmetric(m)
		padded, p := vector(m, 64)
		q := make([]float32, m)
		probe(t, "probeProduct", chipGrid, [][]float32{packed, padded, q}, driver.Int(m))
		assertProduct(t, r, p, q)
	}
}

func TestTheProductAndUpdateOfATriangleAlone(t *testing.T) {
	variant := launch.Variant{Model: launch.Triangle, Features: 32, Threads: 16, Lines: launch.ShortLine}
	for _, m := range []int{1, 17, 30, 32} {
		packed, r := symmetric(m)
		deviceV, v := vector(m, m+1)
		deviceP, p := vector(m, m+2)
		q, shape := make([]float32, m), backend.Shape{Cosines: m}
		grid := driver.Grid{Blocks: 1, Threads: launch.Warp, SharedBytes: variant.SharedBytes(shape)}
		probe(t, "probeTriangle", grid, [][]float32{packed, deviceV, deviceP, q}, driver.Int(m), driver.Int(variant.SharedWords(shape)))
		assertProduct(t, r, p, q)
		r.SymRankOne(r, 1, v)
		assertTriangle(t, r, packed)
	}
}

func TestTheSweepOfTheGeneralKernelAlone(t *testing.T) {
	const fold = 0.5
	variant := launch.Variant{Model: launch.Memory, Features: 256, Threads: 128, Lines: launch.AnyLines}
	for _, m := range []int{5, 129, 256} {
		packed, r := symmetric(m)
		deviceV, v := vector(m, m+1)
		deviceP, p := vector(m, m+2)
		q := make([]float32, m)
		grid := driver.Grid{Blocks: 1, Threads: variant.Threads, SharedBytes: variant.SharedBytes(backend.Shape{Cosines: m})}
		probe(t, "probeSweep", grid, [][]float32{packed, deviceV, deviceP, q}, driver.Int(m), driver.Float(fold))
		r.ScaleSym(fold, r)
		r.SymRankOne(r, 1, v)
		assertTriangle(t, r, packed)
		assertProduct(t, r, p, q)
	}
}
