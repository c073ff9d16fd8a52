package bank

import "github.com/rffbank/rffbank/internal/engine/backend"

// Algorithm names a way to learn. docs/algorithms.md gives each one's update.
type Algorithm string

// The algorithms. The first four keep a matrix of Features² values. The next three keep only the weights,
// and are faster and less accurate. The last five keep a dictionary in float64, and run only on the CPU.
const (
	RFFCCG  Algorithm = "rffccg"  // random features, Cauchy loss, conjugate gradient
	RFFCG   Algorithm = "rffcg"   // the same with squared error
	Linear  Algorithm = "linear"  // RFFCCG on the linear terms alone
	Kalman  Algorithm = "kalman"  // a robust Kalman filter, which learns in about Features rows
	RFFKLMS Algorithm = "rffklms" // least mean squares
	RFFMC   Algorithm = "rffmc"   // maximum correntropy
	Control Algorithm = "control" // the optimal-control step
	QKRLS   Algorithm = "qkrls"   // quantised kernel recursive least squares
	KRMC    Algorithm = "krmc"    // kernel recursive maximum correntropy, with the novelty criterion
	KLMS    Algorithm = "klms"    // kernel least mean squares, with every sample a centre
	KRLS    Algorithm = "krls"    // kernel recursive least squares, likewise
	KCG     Algorithm = "kcg"     // kernel conjugate gradient, likewise
)

type algorithm struct {
	name Algorithm
	rule backend.Rule
	// classifier, if set, takes the place of rule in the Classify job.
	classifier backend.Rule
	// defaults has each setting that the algorithm uses, beyond those that all do.
	defaults Settings
	// spacing is the default Spacing, in bandwidths.
	spacing float64
}

var algorithms = []algorithm{
	{name: RFFCCG, rule: backend.Cauchy, defaults: Settings{Forget: 0.999, Gamma: 0.3, Ridge: 1e-5}},
	{name: RFFCG, rule: backend.Squared, defaults: Settings{Forget: 0.999, Ridge: 1e-5}},
	{name: Linear, rule: backend.Cauchy, defaults: Settings{Forget: 0.999, Gamma: 0.3, Ridge: 1e-5}},
	{name: Kalman, rule: backend.Kalman, defaults: Settings{Forget: 0.999, Ridge: 1}},
	{name: RFFKLMS, rule: backend.LMS, defaults: Settings{Rate: 0.1}},
	{name: RFFMC, rule: backend.Correntropy, defaults: Settings{Rate: 0.1, Gamma: 1}},
	{name: Control, rule: backend.ControlRegress, classifier: backend.ControlClassify, defaults: Settings{Gamma: 30}},
	{name: QKRLS, rule: backend.QKRLS, defaults: Settings{Features: 500, Ridge: 0.1}, spacing: 0.22},
	{name: KRMC, rule: backend.KRMC, defaults: Settings{Features: 500, Ridge: 0.1, Gamma: 1, MinError: 0.1}, spacing: 0.1},
	{name: KLMS, rule: backend.KLMS, defaults: Settings{Features: 500, Rate: 0.1}},
	{name: KRLS, rule: backend.KRLS, defaults: Settings{Features: 500, Ridge: 0.1}},
	{name: KCG, rule: backend.KCG, defaults: Settings{Features: 500, Ridge: 0.1}},
}

// Algorithms lists the algorithms, the default first.
func Algorithms() []Algorithm {
	names := make([]Algorithm, len(algorithms))
	for i, a := range algorithms {
		names[i] = a.name
	}
	return names
}

// HasDictionary reports whether the algorithm keeps a dictionary, whose cap is then Settings.Features.
func (a Algorithm) HasDictionary() bool {
	found, err := lookUp(a)
	return err == nil && found.rule.HasDictionary()
}

func lookUp(name Algorithm) (algorithm, error) {
	for _, a := range algorithms {
		if a.name == name {
			return a, nil
		}
	}
	return algorithm{}, notOneOf("Algorithm", name, Algorithms())
}
