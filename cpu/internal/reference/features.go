package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// mapFeatures sets z = [√(2/c) cos 2π(Freq x + Phase), x/√n, 1], for c cosines and n inputs.
func (f *filter) mapFeatures(x []float64) {
	c, n := f.shape.Cosines, len(x)
	for i := range c {
		turns := floats.Dot(f.features.Freq[i*n:][:n], x) + f.features.Phase[i]
		f.z[i] = math.Sqrt(2/float64(c)) * math.Cos(2*math.Pi*turns)
	}
	if f.shape.Linear {
		floats.ScaleTo(f.z[c:c+n], 1/math.Sqrt(float64(n)), x)
	}
	if f.shape.Linear && !f.shape.Paired {
		f.z[c+n] = 1
	}
}
