package bank

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/backend"
)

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

var finishes = map[Job]backend.Finish{Clean: backend.Repaired, Cancel: backend.Residual}

// newRecipe fills in the defaults of a filter with the given pattern, and checks the result.
func (c *Config) newRecipe(s Settings, p pattern) (recipe, error) {
	s = settings.Or(s, c.Settings, Settings{Algorithm: RFFCCG})
	a, err := lookUp(s.Algorithm)
	if err != nil {
		return recipe{}, err
	}
	if err := s.checkRanges(); err != nil {
		return recipe{}, err
	}
	shape := backend.Shape{Rule: a.rule, Horizon: c.Horizon, Finish: finishes[c.Job], Limit: calibratedLimit}
	if c.Job == Classify {
		shape.Rule = cmp.Or(a.classifier, a.rule)
	}
	if c.Textbook {
		shape.Limit = textbookLimit
	}
	s = settings.Or(s, c.specialDefaults(shape.Rule, p, s.Forget), a.defaults, Settings{Lags: 8, Threshold: 6})
	if shape.Taps, err = p.taps(s.Lags, c.Horizon); err != nil {
		return recipe{}, err
	}
	shape.Change = shape.ReadsOwnPast() && !c.Textbook

	bandwidth := math.Sqrt(float64(len(shape.Taps)))
	if c.Job == Classify {
		// A boundary is sharper than a signal. With many inputs, a kernel much narrower than √n sees no neighbours.
		bandwidth -= 0.7
	}
	s.Bandwidth = cmp.Or(s.Bandwidth, bandwidth)
	s.Spacing = cmp.Or(s.Spacing, a.spacing*s.Bandwidth)
	if s.Ridge == Off && a.rule.HasDictionary() && a.defaults.Ridge != 0 {
		return recipe{}, &SettingError{"Ridge", fmt.Sprint(Off), fmt.Sprintf("%s needs one above 0", s.Algorithm)}
	}

	r := recipe{s, shape}
	err = r.sizeModel(a, c.Textbook)
	return r, err
}

// specialDefaults are those that depend on the job and the wiring, and come before the algorithm's.
func (c *Config) specialDefaults(rule backend.Rule, p pattern, forget float64) (s Settings) {
	if c.Job == Classify {
		s.Lags, s.Threshold = 1, Off
	}
	if c.Textbook {
		s.Bandwidth, s.Threshold = 1, Off
	}
	if rule == backend.Cauchy {
		switch {
		case c.Job == Classify:
			// A narrower loss would take each label on the wrong side for an outlier, and never learn from it.
			s.Gamma = 2
		case c.Job == Cancel && !c.Textbook:
			// The error is the wanted signal, and may be as large as the channel.
			s.Gamma = 1
		}
	}
	if rule.HasMatrix() {
		// The ridge must outweigh the rounding errors in R, and a longer memory gathers more of them. Within
		// that, a small one lets inputs that explain their target exactly be followed closely.
		switch {
		case c.Textbook:
			s.Ridge = Off
		case forget > 0.9999:
			s.Ridge = 1e-4
		case forget <= 0.999 && p.readsOthers():
			s.Ridge = 3e-6
		}
	}
	return s
}

// sizeModel divides Features between cosines and linear terms.
func (r *recipe) sizeModel(a algorithm, textbook bool) error {
	const usual, leastCosines = 64, 32
	linear, most := len(r.shape.Taps)+1, backend.MaxFeatures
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
	r.shape.Linear = !textbook
	if textbook {
		linear = 0
	}
	r.Features = cmp.Or(r.Features, max(usual, linear+leastCosines))
	r.shape.Cosines = r.Features - linear
	if r.Features > 0 && r.Features < linear {
		return &SettingError{"Features", fmt.Sprint(r.Features),
			fmt.Sprintf("%d inputs need %d for the linear terms alone, so raise it or lower $Lags", linear-1, linear)}
	}
	return inRange("Features", r.Features, max(linear, 1), most)
}
