package backend

// Rule is how a filter learns from its error.
type Rule uint8

// The rules. Those with a dictionary come last.
const (
	Cauchy          Rule = iota // conjugate gradient, θ = 2/(γ² + e²)
	Squared                     // conjugate gradient, θ = 1
	LMS                         // w += η e z
	Correntropy                 // w += η exp(−e²/2γ²) e z
	ControlRegress              // the optimal-control step on min(|e|, 0.5)
	ControlClassify             // the optimal-control step on the capped hinge loss
	Kalman                      // a Kalman filter whose weights wander: see kalman.go
	QKRLS                       // quantised kernel recursive least squares
	KRMC                        // kernel recursive maximum correntropy, with the novelty criterion
	KLMS                        // kernel least mean squares
	KRLS                        // kernel recursive least squares
	KCG                         // kernel conjugate gradient
)

// HasMatrix reports whether the rule keeps R, s, p and δ beside w.
func (r Rule) HasMatrix() bool { return r.IsConjugateGradient() || r == Kalman }

// IsConjugateGradient reports whether the matrix is the features' correlation, which needs a ridge against rounding.
func (r Rule) IsConjugateGradient() bool { return r == Cauchy || r == Squared }

// HasDictionary reports whether the rule keeps kernel centres in place of features. Only the reference does.
func (r Rule) HasDictionary() bool { return r >= QKRLS }
