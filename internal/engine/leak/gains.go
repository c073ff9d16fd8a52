package leak

import (
	"math"
	"slices"
)

// Constants of a lesson, in calibrated units.
const (
	// heaviestRun is the most that one run adds to R's trace, so that a corrupt sample cannot pin the model.
	// A younger model takes no more than it has seen rows.
	heaviestRun = 1000
	// leastRidge is above the rounding errors of a float32 R, as a share of its trace. leastPower is the least that is divided by.
	leastRidge = 5e-7
	leastPower = 1e-12
	// levelsPrior is the power of about one row, and stepsPrior that of a smooth signal's step. Both fade to leastPrior.
	levelsPrior = 1.0
	stepsPrior  = 0.03
	leastPrior  = 1e-3
	// noveltyPerLeverage widens the Cauchy loss in a run that is unlike those before it.
	noveltyPerLeverage = 2
	// gammaSizes is γ of the Cauchy loss, in multiples of Standing.Size. An error of sizeGrowth moves that as far as any can.
	gammaSizes = 5
	sizeGrowth = 2
	// waryPower is the squared step at which a wary candidate's trust halves, as a multiple of the run's median.
	waryPower = 50
)

// teacher keeps one candidate's matrix, and makes its lesson for each run.
type teacher[F Float] struct {
	Candidate
	algebra Algebra[F]
	// count is m, that of the features, and padded is that rounded up to a multiple of RunRows.
	count, padded int
	logForget     float64
	// matrix is R. Only its upper triangle means anything.
	matrix Matrix[F]

	// learned is Z, the features as they are learned from: m × RunRows. byRow is Zᵀ.
	learned, byRow Matrix[F]
	// system is [R + ridge | Z], which solve takes apart. It uses the rest.
	system, factors Matrix[F]
	perPivot        []F
	product         Product[F]
}

func newTeacher[F Float](c Candidate, count int, algebra Algebra[F]) *teacher[F] {
	padded := (count + RunRows - 1) / RunRows * RunRows
	matrix := newMatrix[F]
	return &teacher[F]{
		Candidate: c, algebra: algebra, count: count, padded: padded, logForget: math.Log(c.Forget),
		matrix: matrix(count, padded), learned: matrix(count, RunRows), byRow: matrix(RunRows, padded),
		system: matrix(count, padded+RunRows), perPivot: make([]F, count), factors: matrix(band, count),
	}
}

// vector returns one of the vectors that lie end to end in some numbers.
func vector[F Float](numbers []F, i int) *[RunRows]F { return (*[RunRows]F)(numbers[i*RunRows:]) }

// teach adds a run's features to R, and writes its lesson. age counts the rows that have been taught, these included.
func (t *teacher[F]) teach(lesson, features []F, taught *[RunRows]F, age float64) {
	rows := sum(taught)
	if rows == 0 {
		clear(lesson[:GainsAt+t.count*RunRows])
		return
	}
	t.prepare(features, taught, rows)
	var trust [RunRows]F
	if t.Wary {
		trust = t.trust()
		t.scaleRows(t.learned.Data, &trust)
	}
	power := t.transpose()
	weight := 1 / (1 + power/F(min(age, heaviestRun)))
	t.addToMatrix(F(t.kept(float64(rows))), weight)
	t.solve(Matrix[F]{lesson[GainsAt:], RunRows}, weight, t.prior(age))

	// A row's leverage is zᵀR⁻¹z, from 0 to 1: the share of its own error that learning from it removes.
	leverage := vector(lesson[LeverageAt:], 0)
	t.leverages(leverage, lesson[GainsAt:])
	if t.Wary {
		t.scaleRows(lesson[GainsAt:], &trust)
	}
	total := sum(leverage)
	if isSound := total >= 0 && total <= 2*RunRows; !isSound {
		// Rounding has spoiled R. The weights are kept, and learn as if new.
		clear(t.matrix.Data)
		clear(lesson[:GainsAt+t.count*RunRows])
		return
	}
	for row := range leverage {
		leverage[row] = max(leverage[row], 0) / (total + leastPower)
	}

	// Where a run is unlike all before it, as the first heartbeat is, large errors are the model's and no outliers.
	novelty := 1 + noveltyPerLeverage*total
	lesson[SizeRateAt] = min(total/F(t.count), 1)
	lesson[GrowthAt] = sizeGrowth * novelty
	lesson[NarrownessAt] = 1 / (gammaSizes * novelty)
	if t.Squared {
		lesson[NarrownessAt] = 0
	}
}

// leverages sets z·gain for each row. It takes four rows at a time, whose sums stay in registers.
func (t *teacher[F]) leverages(to *[RunRows]F, gains []F) {
	for row := 0; row < RunRows; row += 4 {
		var s0, s1, s2, s3 F
		for at := row; at < t.count*RunRows; at += RunRows {
			z, g := (*[4]F)(t.learned.Data[at:]), (*[4]F)(gains[at:])
			s0, s1, s2, s3 = s0+z[0]*g[0], s1+z[1]*g[1], s2+z[2]*g[2], s3+z[3]*g[3]
		}
		*(*[4]F)(to[row:]) = [4]F{s0, s1, s2, s3}
	}
}

// prior is what R holds on its diagonal before any row, as it is after so many. Without it the first rows would give wild
// weights to what they hardly show, and the errors from those would then pass for outliers.
func (t *teacher[F]) prior(age float64) F {
	first := levelsPrior
	if t.Steps {
		first = stepsPrior
	}
	return F(first*t.kept(age) + leastPrior)
}

// kept is what so many rows leave of R.
func (t *teacher[F]) kept(rows float64) float64 { return math.Exp(rows * t.logForget) }

// prepare sets Z.
func (t *teacher[F]) prepare(features []F, taught *[RunRows]F, rows F) {
	for i := range t.count {
		from, z := vector(features, i), vector(t.learned.Data, i)
		if t.Steps {
			for row := 1; row < RunRows; row++ {
				z[row] = (from[row] - from[row-1]) * taught[row] * taught[row-1]
			}
		} else {
			mean := dot(from, taught) / rows
			for row := range z {
				z[row] = (from[row] - mean) * taught[row]
			}
		}
	}
}

// trust returns a factor for each row of Z. Its square is the row's weight.
func (t *teacher[F]) trust() (trust [RunRows]F) {
	var powers [RunRows]F
	for i := range t.count {
		for row, v := range vector(t.learned.Data, i) {
			powers[row] += v * v
		}
	}
	sorted := powers
	slices.Sort(sorted[:])
	usual := waryPower*sorted[RunRows/2] + leastPower
	for row, power := range powers {
		trust[row] = usual / (usual + power)
	}
	return trust
}

// scaleRows multiplies a vector for each feature by a factor for each row.
func (t *teacher[F]) scaleRows(vectors []F, factors *[RunRows]F) {
	for i := range t.count {
		v := vector(vectors, i)
		for row, factor := range factors {
			v[row] *= factor
		}
	}
}

// transpose sets Zᵀ, and returns the sum of its squares.
func (t *teacher[F]) transpose() (power F) {
	for i := range t.count {
		z := vector(t.learned.Data, i)
		column, stride := t.byRow.Data[i:], t.padded
		for row, v := range z {
			column[row*stride] = v
		}
		power += dot(z, z)
	}
	return power
}

// addToMatrix does R = keep·R + weight·Z Zᵀ, in bands of rows that each start at the diagonal.
func (t *teacher[F]) addToMatrix(keep, weight F) {
	for first := 0; first < t.count; first += RunRows {
		t.product = Product[F]{
			To: t.matrix.From(first, first), A: t.learned.From(first, 0), B: t.byRow.From(0, first),
			Rows: min(t.count-first, RunRows), Depth: RunRows, Columns: t.padded - first, Keep: keep, Gain: weight,
		}
		t.algebra.Multiply(&t.product)
	}
}

// dot keeps four sums, so that an addition need not wait for the one before.
func dot[F Float](a, b *[RunRows]F) F {
	var s0, s1, s2, s3 F
	for i := 0; i < RunRows-3; i += 4 {
		s0, s1, s2, s3 = s0+a[i]*b[i], s1+a[i+1]*b[i+1], s2+a[i+2]*b[i+2], s3+a[i+3]*b[i+3]
	}
	return s0 + s1 + s2 + s3
}

func sum[F Float](a *[RunRows]F) (total F) {
	for _, v := range a {
		total += v
	}
	return total
}
