package leak

import "math"

const (
	// limit bounds a calibrated sample: far beyond any signal, yet safe to square.
	limit = 1e4
	// restRuns is how many runs the features' means are taken over. A sample counts as restReach from them at most.
	restRuns  = 32
	restReach = 8
)

// mapper makes the features of one basis.
type mapper[F Float] struct {
	*Basis
	algebra Algebra[F]
	// frequencies has a row for each cosine: its frequencies, and then its phase.
	frequencies Matrix[F]
	// taps has a vector for each, and then one of ones.
	taps    Matrix[F]
	product Product[F]
}

func newMapper[F Float](b *Basis, algebra Algebra[F]) *mapper[F] {
	n := len(b.Taps)
	m := &mapper[F]{Basis: b, algebra: algebra, frequencies: newMatrix[F](b.Cosines(), n+1), taps: newMatrix[F](n+1, RunRows)}
	for i, phase := range b.Map.Phase {
		row := m.frequencies.From(i, 0).Data
		for j, frequency := range b.Map.Freq[i*n:][:n] {
			row[j] = F(frequency)
		}
		row[n] = F(phase)
	}
	for row := range RunRows {
		vector(m.taps.Data, n)[row] = 1
	}
	return m
}

// features sets z = [√(2/c) cos 2π(Freq x + Phase), x/√n] − rest for each row of a run. lines has each reference's
// calibrated samples, which end with the run.
func (m *mapper[F]) features(z []F, lines [][]F, rest []float64) {
	c, n := m.Cosines(), len(m.Taps)
	perRoot := F(1 / math.Sqrt(float64(n)))
	for j, tap := range m.Taps {
		line := lines[tap.Source-1]
		x, linear := vector(line[len(line)-RunRows-tap.Lag:], 0), vector(z, c+j)
		*vector(m.taps.Data, j) = *x
		mean := F(rest[c+j])
		for row, v := range x {
			linear[row] = v*perRoot - mean
		}
	}
	if c == 0 {
		return
	}
	m.product = Product[F]{To: Matrix[F]{z, RunRows}, A: m.frequencies, B: m.taps, Rows: c, Depth: n + 1, Columns: RunRows, Gain: 1}
	m.algebra.Multiply(&m.product)
	m.algebra.Cosines(z[:c*RunRows])
	size := F(math.Sqrt(2 / float64(c)))
	for i := range c {
		cosine, mean := vector(z, i), F(rest[i])
		for row, v := range cosine {
			cosine[row] = size*v - mean
		}
	}
}

// settle moves each feature's rest by a share of the way to its mean in a run. Cosines and taps each have their share.
func (m *mapper[F]) settle(z []F, rest []float64, ofCosines, ofTaps float64) {
	for i := range m.Features() {
		share := ofTaps
		if i < m.Cosines() {
			share = ofCosines
		}
		total := 0.0
		for _, v := range vector(z, i) {
			total += min(max(float64(v), -restReach), restReach)
		}
		rest[i] += share * total / RunRows
	}
}
