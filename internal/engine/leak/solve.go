package leak

// band is the number of rows that take what they need from all the others in one product.
const band = 4

// solve sets gains = weight·(R + ridge)⁻¹ Z, by symmetric Gaussian elimination. Each step is a product of some rows and
// a matrix, so nearly all of the work is in vector registers.
func (t *teacher[F]) solve(gains Matrix[F], weight, prior F) {
	var trace F
	for i := range t.count {
		trace += t.matrix.Data[i*t.padded+i]
	}
	ridge := F(max(t.Ridge, leastRidge))*trace + prior
	for first := 0; first < t.count; first += band {
		t.eliminate(first, min(first+band, t.count), ridge)
	}
	for first := (t.count - 1) / band * band; first >= 0; first -= band {
		t.substitute(gains, first, min(first+band, t.count), weight)
	}
}

// eliminate fills the rows first … end−1 of the system, and takes from each what the rows above it explain.
// A pivot is never under the ridge, whatever rounding has done.
func (t *teacher[F]) eliminate(first, end int, ridge F) {
	left := first / RunRows * RunRows
	for i := first; i < end; i++ {
		row := t.system.From(i, 0).Data
		copy(row[left:t.padded], t.matrix.From(i, left).Data)
		*vector(row[t.padded:], 0) = *vector(t.learned.Data, i)
		row[i] += ridge
	}
	t.subtractRows(first, end, 0)
	for i := first; i < end; i++ {
		t.subtractRows(i, i+1, first)
		t.perPivot[i] = 1 / max(t.system.Data[i*t.system.Stride+i], ridge)
	}
}

// subtractRows takes the rows from … first−1 of the system out of its rows first … end−1.
func (t *teacher[F]) subtractRows(first, end, from int) {
	if from == first {
		return
	}
	u, left := t.system, first/RunRows*RunRows
	// It is quickest to work out the factors of a whole band, whether all are needed or not.
	depth := first - from
	f, n := t.factors.Data, t.factors.Stride
	f0, f1, f2, f3 := f[:depth], f[n:][:depth], f[2*n:][:depth], f[3*n:][:depth]
	for k, perPivot := range t.perPivot[from:][:depth] {
		v := (*[band]F)(u.Data[(from+k)*u.Stride+first:])
		f0[k], f1[k], f2[k], f3[k] = v[0]*perPivot, v[1]*perPivot, v[2]*perPivot, v[3]*perPivot
	}
	t.product = Product[F]{
		To: u.From(first, left), A: t.factors, B: u.From(from, left),
		Rows: end - first, Depth: depth, Columns: u.Stride - left, Keep: 1, Gain: -1,
	}
	t.algebra.Multiply(&t.product)
}

// substitute sets the gains first … end−1, given those after them.
func (t *teacher[F]) substitute(gains Matrix[F], first, end int, weight F) {
	u := t.system
	for i := first; i < end; i++ {
		*vector(gains.Data, i) = *vector(u.From(i, t.padded).Data, 0)
	}
	t.product = Product[F]{
		To: gains.From(first, 0), A: u.From(first, end), B: gains.From(end, 0),
		Rows: end - first, Depth: t.count - end, Columns: RunRows, Keep: weight, Gain: -1,
	}
	t.algebra.Multiply(&t.product)
	for i := end - 1; i >= first; i-- {
		t.product = Product[F]{
			To: gains.From(i, 0), A: u.From(i, i+1), B: gains.From(i+1, 0),
			Rows: 1, Depth: end - 1 - i, Columns: RunRows, Keep: t.perPivot[i], Gain: -t.perPivot[i],
		}
		t.algebra.Multiply(&t.product)
	}
}
