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
	// corruptRun is the power beyond which a run adds ever less. No signal has it for long before it gets new units.
	corruptRun = 1e6
	// leastRidge is above the rounding errors of a float32 R, as a share of its trace. leastPower is the least that is divided by.
	leastRidge = 5e-7
	leastPower = 1e-12
	// levelsPrior is the power of about one row, and stepsPrior that of a smooth signal's step. Both fade to leastPrior.
	levelsPrior = 1.0
	stepsPrior  = 0.03
	leastPrior  = 1e-3
	// gammaSizes is γ of the Cauchy loss, in multiples of Standing.Size.
	gammaSizes = 5
	// waryPower is the squared step at which a wary candidate's trust halves, as a multiple of the run's median.
	waryPower = 50
)

// teacher keeps one candidate's matrix, and makes its lesson for each run.
type teacher[F Float] struct {
	Candidate
	// The solver's count is m, that of the features.
	solver[F]
	logForget float64
	// matrix is R. Only its upper triangle means anything.
	matrix Matrix[F]
	// learned is Z, the features as they are learned from: m × RunRows. byRow is Zᵀ.
	learned, byRow Matrix[F]
	// filter takes a feature's rows to those of Z, in a run whose rows are taught as in filtered.
	filter   Matrix[F]
	filtered [RunRows]F
	powers   [RunRows]F
}

func newTeacher[F Float](c Candidate, count int, algebra Algebra[F]) *teacher[F] {
	matrix := newMatrix[F]
	return &teacher[F]{
		Candidate: c, solver: newSolver(count, algebra), logForget: math.Log(c.Forget), matrix: matrix(count, padded(count)),
		learned: matrix(count, RunRows), byRow: matrix(RunRows, padded(count)), filter: matrix(RunRows, RunRows),
	}
}

// vector returns one of the vectors that lie end to end in some numbers.
func vector[F Float](numbers []F, i int) *[RunRows]F { return (*[RunRows]F)(numbers[i*RunRows:]) }

// teach adds a run's features to R, and writes its lesson. age counts the rows that have been taught, these included.
func (t *teacher[F]) teach(lesson, features []F, taught *[RunRows]F, age float64) {
	lesson = lesson[:GainsAt+t.count*RunRows]
	rows, gains := sum(taught), lesson[GainsAt:]
	if rows == 0 {
		clear(lesson)
		return
	}
	if *taught != t.filtered {
		t.setFilter(taught)
	}
	t.multiply(Product[F]{To: t.learned, A: Matrix[F]{features, RunRows}, B: t.filter, Rows: t.count, Depth: RunRows, Columns: RunRows, Gain: 1})
	var trust [RunRows]F
	if t.Wary {
		trust = t.trust()
		scaleRows(t.learned.Data, &trust)
	}
	power := sum(t.rowPowers())
	weight := 1 / (1 + power/F(min(age, heaviestRun))) / (1 + power/corruptRun)
	t.addToMatrix(F(t.kept(float64(rows))), weight)
	t.solve(Matrix[F]{gains, RunRows}, t.matrix, t.learned, t.ridge(age), weight)

	// A row's leverage is zᵀR⁻¹z, from 0 to 1: the share of its own error that learning from it removes.
	leverage := vector(lesson[LeverageAt:], 0)
	t.Dots(leverage, t.learned.Data, gains)
	if t.Wary {
		scaleRows(gains, &trust)
	}
	total := sum(leverage)
	if isSound := total >= 0 && total <= 2*RunRows; !isSound {
		// Rounding has spoiled R. The weights are kept, and learn as if new.
		clear(t.matrix.Data)
		clear(t.factor.Data)
		clear(lesson)
		return
	}
	for row := range leverage {
		leverage[row] = max(leverage[row], 0) / (total + leastPower)
	}

	// Where a run is unlike all before it, as the first heartbeat is, large errors are the model's and no outliers.
	novelty := 1 + total
	lesson[SizeRateAt] = min(total/F(t.count), 1)
	lesson[GreatestHasteAt] = max(1/(total+leastPower), 1)
	lesson[NarrownessAt] = 1 / (gammaSizes * novelty)
	if t.Squared {
		lesson[NarrownessAt] = 0
	}
}

// ridge is what is added to R's diagonal after so many rows. Without its prior the first rows would give wild weights to
// what they hardly show, and the errors from those would then pass for outliers.
func (t *teacher[F]) ridge(age float64) F {
	prior := levelsPrior
	if t.Steps {
		prior = stepsPrior
	}
	var trace F
	for i := range t.count {
		trace += t.matrix.Data[i*t.padded+i]
	}
	return F(max(t.Ridge, leastRidge))*trace + F(prior*t.kept(age)+leastPrior)
}

// kept is what so many rows leave of R.
func (t *teacher[F]) kept(rows float64) float64 { return math.Exp(rows * t.logForget) }

// setFilter makes the filter give the steps between taught rows, or else those rows less their mean.
func (t *teacher[F]) setFilter(taught *[RunRows]F) {
	t.filtered = *taught
	clear(t.filter.Data)
	rows := sum(taught)
	for from := range RunRows {
		shares := vector(t.filter.Data, from)
		switch {
		case !t.Steps:
			for to := range shares {
				shares[to] = -taught[from] * taught[to] / rows
			}
			shares[from] += taught[from]
		case from > 0:
			shares[from] = taught[from] * taught[from-1]
			vector(t.filter.Data, from-1)[from] = -shares[from]
		}
	}
}

// rowPowers returns z·z for each row of Z.
func (t *teacher[F]) rowPowers() *[RunRows]F {
	t.Dots(&t.powers, t.learned.Data, t.learned.Data)
	return &t.powers
}

// trust returns a factor for each row of Z. Its square is the row's weight.
func (t *teacher[F]) trust() (trust [RunRows]F) {
	powers := t.rowPowers()
	sorted := *powers
	slices.Sort(sorted[:])
	usual := waryPower*sorted[RunRows/2] + leastPower
	for row, power := range powers {
		trust[row] = usual / (usual + power)
	}
	return trust
}

// scaleRows multiplies each of some vectors by a factor for each row.
func scaleRows[F Float](vectors []F, factors *[RunRows]F) {
	for i := range len(vectors) / RunRows {
		v := vector(vectors, i)
		for row, factor := range factors {
			v[row] *= factor
		}
	}
}

// addToMatrix does R = keep·R + weight·Z Zᵀ, in bands of rows that each start at the diagonal.
func (t *teacher[F]) addToMatrix(keep, weight F) {
	for i := range t.count {
		column, stride := t.byRow.Data[i:], t.padded
		for row, v := range vector(t.learned.Data, i) {
			column[row*stride] = v
		}
	}
	for first := 0; first < t.count; first += RunRows {
		t.multiply(Product[F]{
			To: t.matrix.From(first, first), A: t.learned.From(first, 0), B: t.byRow.From(0, first),
			Rows: min(t.count-first, RunRows), Depth: RunRows, Columns: t.padded - first, Keep: keep, Gain: weight,
		})
	}
}

// sum keeps four sums, so that an addition need not wait for the one before.
func sum[F Float](a *[RunRows]F) F {
	var s0, s1, s2, s3 F
	for i := 0; i < RunRows-3; i += 4 {
		s0, s1, s2, s3 = s0+a[i], s1+a[i+1], s2+a[i+2], s3+a[i+3]
	}
	return s0 + s1 + s2 + s3
}
