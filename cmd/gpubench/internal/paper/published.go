package paper

import (
	"math"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// Published is a row of one of the paper's tables.
type Published struct {
	Size int `json:"size"`
	// MSE has a value in dB for each phase, or is nil where the paper prints "N/A".
	MSE     []float64 `json:"mse_db"`
	Seconds float64   `json:"seconds"`
}

// entry is an algorithm with the paper's settings and the paper's result.
type entry struct {
	settings  bank.Settings
	published Published
}

// The choices that the paper draws from its sweeps, and the values of γ that it tries.
const (
	publishedGamma = 0.3
	publishedKnee  = 60
)

var sweptGammas = []float64{0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1, 2, 4, 6}

const (
	forget = 0.999
	// centreCap is the size that the paper gives for KRMC-NC in both tables, so we take it for a cap.
	centreCap = 500
	// The paper gives no correntropy width, and a regulariser only for KRMC-NC.
	correntropyWidth = 1
	regulariser      = 0.1
)

func rffklms(m int) bank.Settings {
	return bank.Settings{Algorithm: bank.RFFKLMS, Features: m, Rate: 0.1}
}

func rffmc(m int, eta float64) bank.Settings {
	return bank.Settings{Algorithm: bank.RFFMC, Features: m, Rate: eta, Gamma: correntropyWidth}
}

func rffcg(m int) bank.Settings {
	return bank.Settings{Algorithm: bank.RFFCG, Features: m, Forget: forget}
}

func rffccg(m int, gamma float64) bank.Settings {
	return bank.Settings{Algorithm: bank.RFFCCG, Features: m, Forget: forget, Gamma: gamma}
}

// qkrls takes ε, which bounds a squared distance.
func qkrls(epsilon float64) bank.Settings {
	return bank.Settings{Algorithm: bank.QKRLS, Features: centreCap, Ridge: regulariser, Spacing: math.Sqrt(epsilon)}
}

// krmc takes δ₁ = δ₂.
func krmc(delta float64) bank.Settings {
	return bank.Settings{
		Algorithm: bank.KRMC, Features: centreCap, Ridge: regulariser, Gamma: correntropyWidth, Spacing: delta, MinError: delta,
	}
}

func comparisons() []comparison {
	switching := []entry{
		{rffklms(50), Published{50, nil, 0.1048}},
		{rffmc(50, 0.3), Published{50, []float64{-24.4093, -21.5835}, 0.1039}},
		{rffcg(50), Published{50, nil, 0.1794}},
		{rffccg(50, publishedGamma), Published{50, []float64{-39.3061, -34.0029}, 0.1786}},
	}
	return []comparison{
		{"3", "4", "Mackey-Glass prediction", mackeyGlass(), []entry{
			{rffklms(60), Published{60, nil, 2.6305}},
			{qkrls(0.05), Published{182, nil, 8.2586}},
			{rffmc(60, 0.1), Published{60, []float64{-22.3870}, 2.6282}},
			{krmc(0.1), Published{500, []float64{-29.6680}, 3.6299}},
			{rffcg(60), Published{60, nil, 2.6183}},
			{rffccg(60, publishedGamma), Published{60, []float64{-30.5060}, 2.6750}},
		}},
		{"4", "5", "stationary system", systems(200, synth.Stationary), []entry{
			{rffklms(50), Published{50, nil, 2.2773}},
			{qkrls(0.002), Published{160, nil, 7.1883}},
			{rffmc(50, 0.4), Published{50, []float64{-23.6263}, 2.3359}},
			{krmc(0.01), Published{500, []float64{-34.3570}, 2.9277}},
			{rffcg(50), Published{50, nil, 2.3768}},
			{rffccg(50, publishedGamma), Published{50, []float64{-38.9975}, 2.3390}},
		}},
		// Neither reading of the first system gives both published figures.
		{"5", "6", "switching system, as printed (a4 = 0.3)", systems(500, synth.BeforeSwitch, synth.AfterSwitch), switching},
		{"5b", "6b", "switching from the stationary system (a4 = 0.9)", systems(500, synth.Stationary, synth.AfterSwitch), switching},
	}
}
