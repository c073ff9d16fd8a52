package backend

import "math"

// Under the rule Kalman, a Model holds the covariance of the weights as
//
//	diag(S) − Decay Matrix − P Pᵀ
//
// S is all the doubt that has been added to each weight, and the matrix is all that samples have taken away. P is
// the newest sample's part of that, which the next step adds to the matrix. So the work on the matrix is that of
// the conjugate gradient rules: a rank-1 update, and then a product. Delta is the variance of the noise, or 0 before
// the first sample.

// KalmanParams returns the settings of a Kalman filter of so many features that remembers about so many rows.
// prior is the variance of each weight before any sample. Threshold and a centred filter's rates are left at 0.
func KalmanParams(features int, memory, prior float64) Params {
	// In a steady state, a weight whose variance grows by v/(z memory)² a row has that memory, and each z² is about
	// 1/features. The covariance fades more slowly than that, so that fading costs no memory.
	const fadesPerMemory, slowestFade = 0.25, 16 * RoundingWander
	// So small a share of w² matters only where the error has all but vanished.
	const shareOfWeight = 1e-3
	// With no wander at all, the covariance would fade to nothing and the filter would stop learning.
	const longestMemory = 1e6
	memory = min(memory, longestMemory)
	return Params{
		Forget: 1 - max(fadesPerMemory/memory, slowestFade),
		Gamma:  math.Sqrt(float64(features)) / memory,
		Rate:   shareOfWeight / (memory * memory),
		Ridge:  prior,
	}
}

// PairedTaps returns the taps of a Paired filter that reads so many complex inputs at lags 0 to lags−1.
//
// A complex sample takes two rows. The target has its real part in the first and its imaginary part in the second.
// A complex input x is two inputs, which hold Re x and −Im x in the first row, and Im x and Re x in the second.
func PairedTaps(inputs, lags int) []Tap {
	taps := make([]Tap, 0, 2*inputs*lags)
	for input := range inputs {
		for lag := range lags {
			taps = append(taps, Tap{1 + 2*input, 2 * lag}, Tap{2 + 2*input, 2 * lag})
		}
	}
	return taps
}
