package leak

import "math"

const (
	// limit bounds a calibrated sample: far beyond any signal, yet safe to square.
	limit = 1e4
	// meanRuns is the most runs that the features' means are taken over. A sample counts as meanReach from them at most.
	meanRuns  = 512
	meanReach = 8
)

// mapper makes the features of one basis.
type mapper[F Float] struct {
	*Basis
	multiplier[F]
	// frequencies has a row for each cosine: its frequencies, and then its phase.
	frequencies Matrix[F]
	// taps has a vector for each, and then one of ones.
	taps Matrix[F]
}

func newMapper[F Float](b *Basis, algebra Algebra[F]) *mapper[F] {
	n := len(b.Taps)
	m := &mapper[F]{Basis: b, multiplier: multiplier[F]{Algebra: algebra}, frequencies: newMatrix[F](b.Cosines(), n+1), taps: newMatrix[F](n+1, RunRows)}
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

// features sets z = [√(2/c) cos 2π(Freq x + Phase), x/√n] − means for each row of a run. lines has each reference's
// calibrated samples, which end with the run.
func (m *mapper[F]) features(z []F, lines [][]F, means []float64) {
	c, n := m.Cosines(), len(m.Taps)
	perRoot := F(1 / math.Sqrt(float64(n)))
	for j, tap := range m.Taps {
		line := lines[tap.Source-1]
		x, linear := vector(line[len(line)-RunRows-tap.Lag:], 0), vector(z, c+j)
		*vector(m.taps.Data, j) = *x
		mean := F(means[c+j])
		for row, v := range x {
			linear[row] = v*perRoot - mean
		}
	}
	if c == 0 {
		return
	}
	m.multiply(Product[F]{To: Matrix[F]{z, RunRows}, A: m.frequencies, B: m.taps, Rows: c, Depth: n + 1, Columns: RunRows, Gain: 1})
	m.Algebra.Cosines(z[:c*RunRows])
	size := F(math.Sqrt(2 / float64(c)))
	for i := range c {
		cosine, mean := vector(z, i), F(means[i])
		for row, v := range cosine {
			cosine[row] = size*v - mean
		}
	}
}

// robustMean takes the time to clip a feature's rows only if their mean is far from 0.
func robustMean[F Float](z *[RunRows]F) F {
	if mean := sum(z) / RunRows; mean*mean < 1 {
		return mean
	}
	var total F
	for _, v := range z {
		total += min(max(v, -meanReach), meanReach)
	}
	return total / RunRows
}
