package leak

import "math"

// band is the number of rows that are worked on in one product.
const band = 4

// solver solves (R + ridge) G = Z by Cholesky's method, R + ridge = CᵀC, a band of rows at a time. Each step is a product
// of a band and a matrix, so nearly all of the work is in vector registers.
type solver[F Float] struct {
	multiplier[F]
	// count is the order of R, and padded is that in whole vectors.
	count, padded int
	// factor is [C | C⁻ᵀZ]. Nothing left of its diagonal has a meaning. work is a band of it in the making.
	factor, work Matrix[F]
	// inverses has, for each band, the inverse of the transpose of C's block on the diagonal.
	inverses [][band * band]F
}

func newSolver[F Float](count int, algebra Algebra[F]) solver[F] {
	width, bands := padded(count)+RunRows, (count+band-1)/band
	return solver[F]{
		multiplier: multiplier[F]{Algebra: algebra}, count: count, padded: padded(count),
		factor: newMatrix[F](count, width), work: newMatrix[F](band, width),
		// The spare one is for the same reason as a matrix's spare row.
		inverses: make([][band * band]F, bands, bands+1),
	}
}

// solve sets gains = weight·(R + ridge)⁻¹ Z. It reads only the upper triangle of R.
func (s *solver[F]) solve(gains, r, z Matrix[F], ridge, weight F) {
	for k := range s.inverses {
		s.eliminate(k, r, z, ridge)
	}
	for k := len(s.inverses) - 1; k >= 0; k-- {
		s.substitute(k, gains, weight)
	}
}

// eliminate sets band k of the factor, from what the bands above it leave of [R + ridge | Z].
func (s *solver[F]) eliminate(k int, r, z Matrix[F], ridge F) {
	first := k * band
	rows, left := min(s.count-first, band), first/RunRows*RunRows
	for i := range rows {
		row := s.work.From(i, 0).Data
		copy(row[left:s.padded], r.From(first+i, left).Data)
		*vector(row[s.padded:], 0) = *vector(z.Data, first+i)
		row[first+i] += ridge
	}
	work, columns := s.work.From(0, left), s.work.Stride-left
	s.multiply(Product[F]{
		To: work, A: s.factor.From(0, first), Transposed: true, B: s.factor.From(0, left),
		Rows: rows, Depth: first, Columns: columns, Keep: 1, Gain: -1,
	})
	invertFactor(&s.inverses[k], s.work.From(0, first), rows, ridge)
	s.multiply(Product[F]{To: s.factor.From(first, left), A: s.inverse(k), B: work, Rows: rows, Depth: rows, Columns: columns, Gain: 1})
}

// substitute sets band k of the gains, given those below it.
func (s *solver[F]) substitute(k int, gains Matrix[F], weight F) {
	first := k * band
	rows := min(s.count-first, band)
	end, known := first+rows, s.factor.From(first, s.padded)
	s.multiply(Product[F]{
		To: known, A: s.factor.From(first, end), B: gains.From(end, 0),
		Rows: rows, Depth: s.count - end, Columns: RunRows, Keep: weight, Gain: -1,
	})
	s.multiply(Product[F]{To: gains.From(first, 0), A: s.inverse(k), Transposed: true, B: known, Rows: rows, Depth: rows, Columns: RunRows, Gain: 1})
}

func (s *solver[F]) inverse(k int) Matrix[F] { return Matrix[F]{s.inverses[k][:], band} }

// invertFactor sets the lower triangular L⁻¹ for which L Lᵀ is a block of so many rows. It eliminates in the block,
// and does the same to the identity. A pivot is never under the ridge, whatever rounding has done.
func invertFactor[F Float](inverse *[band * band]F, block Matrix[F], rows int, ridge F) {
	var a [band][band]F
	for i := range rows {
		a[i] = [band]F(block.Data[i*block.Stride:])
	}
	l := [band][band]F{{0: 1}, {1: 1}, {2: 1}, {3: 1}}
	for i := range rows {
		perPivot := 1 / max(a[i][i], ridge)
		for below := i + 1; below < rows; below++ {
			factor := a[i][below] * perPivot
			for j := range band {
				a[below][j] -= factor * a[i][j]
				l[below][j] -= factor * l[i][j]
			}
		}
		scale := F(math.Sqrt(float64(perPivot)))
		for j, v := range l[i] {
			inverse[i*band+j] = scale * v
		}
	}
}
