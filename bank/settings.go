package bank

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/backend"
)

// Off turns off a setting whose zero value selects a default: Ridge, Threshold, Spacing or MinError.
const Off = -1

// Settings are what may differ from filter to filter. A zero field takes the value in Config.Settings, and
// then the default. Sizes are in calibrated units, in which a channel has a deviation of about 1.
//
// Filters run together, and so fastest, when they agree in Algorithm, Features, Lags and number of Inputs.
type Settings struct {
	// Algorithm defaults to RFFCCG.
	Algorithm Algorithm `json:"algorithm,omitempty"`
	// Features counts the cosines and the n+1 linear terms together, for n = Lags × input channels.
	// It defaults to 64, or n+33 if that is more, and is at most 1024 where there is a matrix and 16,384
	// elsewhere. For QKRLS and KRMC it caps the dictionary: 500 by default, 4096 at most.
	Features int `json:"features,omitempty"`
	// Lags is the number of samples read from each input channel. It defaults to 8, or 1 for Classify; n is at most 512.
	Lags int `json:"lags,omitempty"`
	// Bandwidth is σ of the Gaussian kernel. It defaults to √n, or √n − 0.7 for Classify.
	Bandwidth float64 `json:"bandwidth,omitempty"`
	// Forget is the forgetting factor λ of RFFCCG, RFFCG and Linear, from 0.5 to 1. It defaults to 0.999.
	Forget float64 `json:"forget,omitempty"`
	// Gamma is the size of error that the Cauchy loss starts to discount (0.3, but 1 for Cancel and 2 for
	// Classify), the width of the correntropy kernel in RFFMC and KRMC (1), or the cost of a step in Control (30).
	Gamma float64 `json:"gamma,omitempty"`
	// Ridge pulls the weights towards zero. It defaults to 1e-5; to 3e-6 with Inputs and a Forget up to 0.999;
	// to 1e-4 with a Forget above 0.9999; and to 0.1 for QKRLS and KRMC.
	// With less, a float32 filter can diverge on a signal that is free of noise.
	Ridge float64 `json:"ridge,omitempty"`
	// Rate is the step size of RFFKLMS and RFFMC. It defaults to 0.1.
	Rate float64 `json:"rate,omitempty"`
	// Threshold is how many running deviations make a sample an impulse, which is then kept out of the
	// delay lines. It defaults to 6.
	Threshold float64 `json:"threshold,omitempty"`
	// Spacing is the least distance between centres: 0.22 σ by default for QKRLS, and 0.1 σ for KRMC.
	Spacing float64 `json:"spacing,omitempty"`
	// MinError is the least error for which KRMC adds a centre. It defaults to 0.1.
	MinError float64 `json:"min_error,omitempty"`
	// Seed picks the random features.
	Seed uint64 `json:"seed,omitempty"`
}

// or fills the zero fields of s from t.
func (s Settings) or(t Settings) Settings {
	return Settings{
		Algorithm: cmp.Or(s.Algorithm, t.Algorithm), Features: cmp.Or(s.Features, t.Features),
		Lags: cmp.Or(s.Lags, t.Lags), Bandwidth: cmp.Or(s.Bandwidth, t.Bandwidth),
		Forget: cmp.Or(s.Forget, t.Forget), Gamma: cmp.Or(s.Gamma, t.Gamma), Ridge: cmp.Or(s.Ridge, t.Ridge),
		Rate: cmp.Or(s.Rate, t.Rate), Threshold: cmp.Or(s.Threshold, t.Threshold),
		Spacing: cmp.Or(s.Spacing, t.Spacing), MinError: cmp.Or(s.MinError, t.MinError), Seed: cmp.Or(s.Seed, t.Seed),
	}
}

// recipe is all there is to a filter but the numbers of its channels.
type recipe struct {
	Settings
	shape backend.Shape
}

// Bounds on a calibrated sample: far beyond any signal, yet safe to square. Linear terms enter the matrix,
// where they are raised to the sixth power, and so need the tighter one.
const (
	calibratedLimit = 1e4
	textbookLimit   = 1e15
)

// newRecipe fills in the defaults of a filter with the given number of input channels, and checks the result.
func (c *Config) newRecipe(s Settings, sources int) (recipe, error) {
	s = s.or(c.Settings).or(Settings{Algorithm: RFFCCG})
	a, err := lookUp(s.Algorithm)
	if err != nil {
		return recipe{}, err
	}
	shape := backend.Shape{Rule: a.rule, Sources: sources, Horizon: c.Horizon, Limit: calibratedLimit}
	if c.Job == Classify {
		shape.Rule = cmp.Or(a.classifier, a.rule)
	}
	if c.Textbook {
		shape.Limit = textbookLimit
	}
	s = s.or(c.specialDefaults(shape, s.Forget)).or(a.defaults).or(Settings{Lags: 8, Threshold: 6})
	if err := inRange("Lags", s.Lags, 1, backend.MaxInputs); err != nil {
		return recipe{}, err
	}
	shape.Lags, shape.Change = s.Lags, sources == 0 && !c.Textbook
	if n := shape.Inputs(); n > backend.MaxInputs {
		return recipe{}, fmt.Errorf("%d input channels at %d Lags make %d inputs; the limit is %d", sources, s.Lags, n, backend.MaxInputs)
	}
	bandwidth := math.Sqrt(float64(shape.Inputs()))
	if c.Job == Classify {
		// A boundary is sharper than a signal. With many inputs, a kernel much narrower than √n sees no neighbours.
		bandwidth -= 0.7
	}
	s = s.or(Settings{Bandwidth: bandwidth})
	s = s.or(Settings{Spacing: a.spacing * s.Bandwidth})

	r := recipe{s, shape}
	return r, errors.Join(r.sizeModel(a, c.Textbook), r.checkRanges())
}

// specialDefaults are those that depend on the job and the wiring, and come before the algorithm's.
func (c *Config) specialDefaults(shape backend.Shape, forget float64) (s Settings) {
	if c.Job == Classify {
		s.Lags, s.Threshold = 1, Off
	}
	if c.Textbook {
		s.Bandwidth, s.Threshold = 1, Off
	}
	if shape.Rule == backend.Cauchy {
		switch {
		case c.Job == Classify:
			// A narrower loss would take each label on the wrong side for an outlier, and never learn from it.
			s.Gamma = 2
		case c.Job == Cancel && !c.Textbook:
			// The error is the wanted signal, and may be as large as the channel.
			s.Gamma = 1
		}
	}
	if shape.Rule.HasMatrix() {
		// The ridge must outweigh the rounding errors in R, and a longer memory gathers more of them. Within
		// that, a small one lets inputs that explain their target exactly be followed closely.
		switch {
		case c.Textbook:
			s.Ridge = Off
		case forget > 0.9999:
			s.Ridge = 1e-4
		case forget <= 0.999 && shape.Sources > 0:
			s.Ridge = 3e-6
		}
	}
	return s
}

// sizeModel divides Features between cosines and linear terms.
func (r *recipe) sizeModel(a algorithm, textbook bool) error {
	const usual, leastCosines = 64, 32
	linear, most := r.shape.Inputs()+1, backend.MaxFeatures
	switch {
	case a.rule.HasDictionary():
		r.shape.Centres = r.Features
		return inRange("Features", r.Features, 1, backend.MaxCentres)
	case r.Algorithm == Linear:
		r.Features, r.shape.Linear = linear, true
		return nil
	case a.rule.HasMatrix():
		most = backend.MaxMatrixFeatures
	}
	if r.shape.Linear = !textbook; textbook {
		linear = 0
	}
	r.Features = cmp.Or(r.Features, max(usual, linear+leastCosines))
	r.shape.Cosines = r.Features - linear
	if r.Features > 0 && r.Features < linear {
		return fmt.Errorf("setting Features is %d, but %d inputs need %d for the linear terms alone; raise it or lower Lags", r.Features, linear-1, linear)
	}
	return inRange("Features", r.Features, max(linear, 1), most)
}

func (r *recipe) checkRanges() error {
	var errs []error
	for _, s := range []struct {
		name             string
		value, low, high float64
		mayBeOff         bool
	}{
		{"Bandwidth", r.Bandwidth, 1e-6, 1e6, false},
		{"Forget", r.Forget, 0.5, 1, false},
		{"Gamma", r.Gamma, 1e-6, 1e6, false},
		{"Ridge", r.Ridge, 1e-20, 1e6, !r.shape.Rule.HasDictionary()},
		{"Rate", r.Rate, 1e-12, 100, false},
		{"Threshold", r.Threshold, 1, 1e6, true},
		{"Spacing", r.Spacing, 0, 1e6, true},
		{"MinError", r.MinError, 0, 1e6, true},
	} {
		// A setting that is still zero is one that the algorithm does not use.
		if s.value != 0 && (s.value != Off || !s.mayBeOff) {
			errs = append(errs, inRange(s.name, s.value, s.low, s.high))
		}
	}
	return errors.Join(errs...)
}

func inRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("setting %s is %v; it must be from %v to %v", name, value, low, high)
}

func (s Settings) params() backend.Params {
	p := backend.Params{
		Forget: cmp.Or(s.Forget, 1), Gamma: cmp.Or(s.Gamma, 1), Ridge: max(s.Ridge, 0), Rate: s.Rate, Threshold: s.Threshold,
		Bandwidth: s.Bandwidth, Spacing: max(s.Spacing, 0), MinError: max(s.MinError, 0),
	}
	if s.Threshold == Off {
		p.Threshold = math.Inf(1)
	}
	return p
}
