package events

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

const (
	// leastRatio is how many times stronger a source must be in the events than between them.
	leastRatio = 3
	// ridge, a share of each sensor's own power, keeps the sources defined where sensors are linearly dependent,
	// as after an average reference.
	ridge = 1e-4
)

// A mixture is a solution of E v = λ B v, with vᵀB v = 1.
type mixture struct {
	weights []float64 // v, by sensor
	ratio   float64   // λ
}

// mixtures returns all the solutions, or none if the moments do not yet give them.
func (g *group) mixtures() []mixture {
	during, between, sensors := &g.during, &g.between, g.sensors
	// The sensors are put in their own units, so that none is lost to rounding.
	units := make([]float64, sensors)
	for i := range units {
		if square := between.square(i); square > 0 && (i < g.references || !g.targets[i-g.references].unsound) {
			units[i] = 1 / math.Sqrt(square)
		}
	}
	e, b := mat.NewSymDense(sensors, nil), mat.NewSymDense(sensors, nil)
	// A few rows make some mixture look quiet between the events by chance.
	loading := ridge + math.Pow(float64(sensors)/between.weight, 2)
	for i := range sensors {
		for j := range i + 1 {
			e.SetSym(i, j, during.product(i, j)*units[i]*units[j])
			b.SetSym(i, j, between.product(i, j)*units[i]*units[j])
		}
		b.SetSym(i, i, 1+loading)
	}

	// With B = UᵀU, the eigenvectors q of U⁻ᵀE U⁻¹ give v = U⁻¹q.
	var (
		factor         mat.Cholesky
		upper, inverse mat.TriDense
		whitened, q, v mat.Dense
		eigen          mat.EigenSym
	)
	if !factor.Factorize(b) {
		return nil
	}
	factor.UTo(&upper)
	if inverse.InverseTri(&upper) != nil {
		return nil
	}
	whitened.Product(inverse.T(), e, &inverse)
	if !eigen.Factorize(mat.NewSymDense(sensors, whitened.RawMatrix().Data), true) {
		return nil
	}
	eigen.VectorsTo(&q)
	v.Mul(&inverse, &q)

	all := make([]mixture, sensors)
	for k, ratio := range eigen.Values(nil) {
		all[k] = mixture{mat.Col(nil, k, &v), ratio}
		for i, unit := range units {
			all[k].weights[i] *= unit
		}
	}
	return all
}

// product returns the mixture's mean product with a column.
func (x *mixture) product(m *moments, column int) (sum float64) {
	for sensor, weight := range x.weights {
		sum += weight * m.product(sensor, column)
	}
	return sum
}
