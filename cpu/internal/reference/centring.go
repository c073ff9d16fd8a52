package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// terms are the settings of one step of a rule with a matrix: λ, γ², and the ρ in the ridge's growth θρ.
type terms struct{ forget, gamma2, ridge float64 }

// predictCentred leaves z less its mean. It returns the prediction y that the model learns from, and the
// output of the smoothed weights. If explained is set, that is what they explain and not a prediction.
func (f *filter) predictCentred(x []float64, explained bool) (y, smooth float64, healthy bool) {
	f.mapFeatures(x)
	anchor, smooth := f.Mean, f.TargetMean
	if explained {
		anchor, smooth = f.Rest, 0
	}
	for i, z := range f.z {
		smooth += f.Smooth[i] * (z - anchor[i])
	}
	floats.Sub(f.z, f.Mean)
	y = f.TargetMean + floats.Dot(f.W, f.z)
	if !finite(y + smooth) {
		return 0, 0, false
	}
	return clamp(y, f.shape.Limit), clamp(smooth, f.shape.Limit), true
}

// addToMeans takes a target d whose error is e, and returns the terms of the step.
func (f *filter) addToMeans(d, e float64) terms {
	p, first := &f.wiring.Params, f.Age == 0
	if first {
		f.Size, f.Best = 1, 1
	}
	width := backend.GammaSizes * f.Size

	if first {
		// There are no means yet, and nothing to learn. The sample becomes the means, unless it is far out.
		f.TargetMean = clamp(d, backend.FirstReach)
		for i, z := range f.z {
			f.Mean[i] = clamp(z, backend.FirstReach)
		}
		clear(f.z)
	}

	// An outlier moves the means little, whether it is in the target or in the features.
	power := floats.Dot(f.z, f.z)
	leverage := 1 + power/min(f.Age+1, backend.Leverage)
	share := max(p.Centring, 1/(f.Age+1)) * width * width / (width*width + e*e) / math.Sqrt(leverage)
	if !first {
		f.TargetMean += share * (d - f.TargetMean)
	}
	floats.AddScaled(f.Mean, share, f.z)
	if f.Age < backend.RestRows {
		approach(f.Rest, f.Mean, backend.RestHaste/(f.Age+backend.RestHaste))
	}

	t := terms{forget: p.Forget, gamma2: p.Gamma * p.Gamma}
	if p.Gamma == 0 {
		t.gamma2 = width * width
	}
	t.gamma2 *= leverage
	t.ridge = p.Ridge * (power + backend.RidgePower)
	if f.Size > backend.StaleRatio*f.Best {
		t.forget -= 2 * p.Recovery
	}

	f.Size = max(f.Size+backend.ErrorSizeRate*(min(math.Abs(e), width)-f.Size), backend.SizeFloor)
	f.Best = min(f.Best*(1+p.Recovery), f.Size)
	f.Age = min(f.Age+1, backend.OldestAge)
	return t
}

// approach moves a running mean by a share of the way to a vector.
func approach(mean, to []float64, share float64) {
	for i := range mean {
		mean[i] += share * (to[i] - mean[i])
	}
}
