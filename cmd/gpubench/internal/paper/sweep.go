package paper

import (
	"cmp"
	"context"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// Sweeps holds RFFCCG's steady-state test error on Mackey-Glass as γ and m vary.
type Sweeps struct {
	Gammas    []GammaPoint   `json:"gamma_sweep"`
	BestGamma float64        `json:"best_gamma"`
	Features  []FeaturePoint `json:"features_sweep"`
	// Knee is the least m whose error is within kneeMargin of the best.
	Knee int `json:"features_knee"`
}

// GammaPoint is a point of Figure 2.
type GammaPoint struct {
	Gamma float64 `json:"gamma"`
	MSE   float64 `json:"mse_db"`
}

// FeaturePoint is a point of Figure 3. Seconds is as in Row.
type FeaturePoint struct {
	Features int     `json:"features"`
	MSE      float64 `json:"mse_db"`
	Seconds  float64 `json:"seconds"`
}

const (
	// kneeMargin, in dB, is our reading of the paper's "almost unchanged".
	kneeMargin         = 0.5
	gammaSweepFeatures = 100

	gammaTitle    = "RFFCCG on Mackey-Glass against γ"
	featuresTitle = "RFFCCG on Mackey-Glass against m"
)

var sweptFeatures = []int{1, 2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 100}

// sweep also returns what the filters ran on.
func sweep(ctx context.Context, o Options) (Sweeps, bank.Info, error) {
	var s Sweeps
	o.Progress(heading("Figure", "2", gammaTitle))
	t := trial{problem: mackeyGlass()}
	for _, gamma := range sweptGammas {
		t.settings = append(t.settings, rffccg(gammaSweepFeatures, gamma))
	}
	byGamma, err := t.run(ctx, o)
	if err != nil {
		return s, bank.Info{}, err
	}
	for k, gamma := range sweptGammas {
		s.Gammas = append(s.Gammas, GammaPoint{gamma, byGamma.scores[k].mean[0]})
	}
	s.BestGamma = slices.MinFunc(s.Gammas, func(a, b GammaPoint) int { return cmp.Compare(a.MSE, b.MSE) }).Gamma

	// Each m has a bank of its own, so that it can be timed.
	o.Progress(heading("Figure", "3", featuresTitle))
	for _, m := range sweptFeatures {
		t.settings = []bank.Settings{rffccg(m, publishedGamma)}
		got, err := t.run(ctx, o)
		if err != nil {
			return s, bank.Info{}, err
		}
		s.Features = append(s.Features, FeaturePoint{m, got.scores[0].mean[0], got.seconds})
	}
	s.Knee = knee(s.Features)
	return s, byGamma.info, nil
}

func knee(points []FeaturePoint) int {
	best := slices.MinFunc(points, func(a, b FeaturePoint) int { return cmp.Compare(a.MSE, b.MSE) })
	return points[slices.IndexFunc(points, func(p FeaturePoint) bool { return p.MSE <= best.MSE+kneeMargin })].Features
}
