package bank

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// candidate is one of a backend's filters, but for the numbers of its channels. Its settings are filled in.
type candidate struct {
	Settings
	// A candidate has these too. backend.Params explains them.
	Centring  float64 `json:"centring,omitempty"`
	Smoothing float64 `json:"smoothing,omitempty"`
	Recovery  float64 `json:"recovery,omitempty"`
	Handicap  float64 `json:"handicap,omitempty"`
	// Wary is that of leak.Candidate.
	Wary bool `json:"wary,omitempty"`

	shape backend.Shape
}

// Bounds on a calibrated sample: far beyond any signal, yet safe to square. Linear terms enter the matrix,
// where they are raised to the sixth power, and so need the tighter one.
const (
	calibratedLimit = 1e4
	textbookLimit   = 1e15
)

const usualThreshold = 6

var plainFinishes = map[Job]backend.Finish{Clean: backend.Repaired, Cancel: backend.Residual}

// newPlainFilter fills in the defaults of a plain filter with the given pattern, and checks the result.
func (c *Config) newPlainFilter(s Settings, p pattern) (candidate, error) {
	a, err := lookUp(s.Algorithm)
	if err != nil {
		return candidate{}, err
	}
	if err := s.checkRanges(); err != nil {
		return candidate{}, err
	}
	if err := c.checkOwnLags(s, p); err != nil {
		return candidate{}, err
	}
	shape := backend.Shape{Rule: a.rule, Horizon: c.Horizon, Finish: plainFinishes[c.Job], Limit: calibratedLimit}
	if c.Job == Classify {
		shape.Rule = cmp.Or(a.classifier, a.rule)
	}
	if c.Textbook {
		shape.Limit = textbookLimit
	}
	s = settings.Or(s, c.specialDefaults(shape.Rule, p, s), a.defaults, Settings{Lags: usualLags, Threshold: usualThreshold})
	if shape.Taps, err = p.taps(s, c.Horizon); err != nil {
		return candidate{}, err
	}
	shape.Change = shape.ReadsOwnPast() && !c.Textbook
	if shape.Rule == backend.Cauchy && s.Widening > 0 {
		shape.Widening = s.Widening * s.Widening
	}

	bandwidth := math.Sqrt(float64(len(shape.Taps)))
	if c.Job == Classify {
		// A boundary is sharper than a signal. With many inputs, a kernel much narrower than √n sees no neighbours.
		bandwidth -= 0.7
	}
	s.Bandwidth = cmp.Or(s.Bandwidth, bandwidth)
	s.Spacing = cmp.Or(s.Spacing, a.spacing*s.Bandwidth)
	if s.Ridge == Off && !a.rule.IsConjugateGradient() && a.defaults.Ridge != 0 {
		return candidate{}, &SettingError{"Ridge", "off", fmt.Sprintf("%s needs one above 0", s.Algorithm)}
	}

	m := candidate{Settings: s, shape: shape}
	err = m.size(a, c.Textbook)
	return m, err
}

// specialDefaults are those that depend on the job and the wiring, and come before the algorithm's.
func (c *Config) specialDefaults(rule backend.Rule, p pattern, given Settings) (s Settings) {
	if c.Job == Classify {
		s.Lags, s.Threshold = 1, Off
	}
	if given.Season.any() && !p.readsOthers() {
		s.Lags = seasonLags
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
		case c.Job == Predict && !c.Textbook && !given.Plain && given.Gamma == 0 && p.readsOwnPast(given):
			s.Widening = 6
			if given.Season.any() {
				// A holiday or a storm is no rule for other days, and a long memory would keep it.
				s.Widening = 2
			}
		}
	}
	if rule.IsConjugateGradient() {
		// The ridge must outweigh the rounding errors in R, and a longer memory gathers more of them. Within
		// that, a small one lets inputs that explain their target exactly be followed closely.
		switch {
		case c.Textbook:
			s.Ridge = Off
		case given.Forget > 0.9999:
			s.Ridge = 1e-4
		case given.Forget <= 0.999 && p.readsOthers():
			s.Ridge = 3e-6
		}
	}
	return s
}

// size divides Features between cosines and linear terms.
func (m *candidate) size(a algorithm, textbook bool) error {
	const usual, leastCosines = 64, 32
	linear, most := len(m.shape.Taps)+1, backend.MaxFeatures
	switch {
	case a.rule.HasDictionary():
		m.shape.Centres = m.Features
		return inRange("Features", m.Features, 1, backend.MaxCentres)
	case m.Algorithm == Linear:
		m.Features, m.shape.Linear = linear, true
		return nil
	case a.rule.HasMatrix():
		most = backend.MaxMatrixFeatures
	}
	m.shape.Linear = !textbook
	if textbook {
		linear = 0
	}
	m.Features = cmp.Or(m.Features, max(usual, linear+leastCosines))
	m.shape.Cosines = m.Features - linear
	if m.Features > 0 && m.Features < linear {
		return &SettingError{"Features", fmt.Sprint(m.Features),
			fmt.Sprintf("%d inputs need %d for the linear terms alone, so raise it or lower $Lags", linear-1, linear)}
	}
	return inRange("Features", m.Features, max(linear, 1), most)
}

func (m *candidate) params() backend.Params {
	p := backend.Params{
		Forget: cmp.Or(m.Forget, 1), Gamma: m.Gamma, Ridge: max(m.Ridge, 0), Rate: m.Rate, Threshold: m.threshold(),
		Bandwidth: m.Bandwidth, Spacing: max(m.Spacing, 0), MinError: max(m.MinError, 0),
		Centring: m.Centring, Smoothing: m.Smoothing, Recovery: m.Recovery, Handicap: m.Handicap,
	}
	if m.shape.Rule == backend.Kalman {
		// Least squares with a ridge ρ is a Kalman filter whose weights start with a variance of 1/ρ. Beyond
		// mostPrior, float32 would lose what the samples say beside it.
		const mostPrior = 1e4
		k := backend.KalmanParams(m.Features, 1/(1-m.Forget), min(1/m.Ridge, mostPrior))
		p.Forget, p.Gamma, p.Rate, p.Ridge = k.Forget, k.Gamma, k.Rate, k.Ridge
	} else if m.shape.Rule != backend.Cauchy {
		p.Gamma = cmp.Or(p.Gamma, 1)
	}
	return p
}

// mapKey is what a filter's random features depend on.
type mapKey struct {
	cosines, taps int
	seed          uint64
	bandwidth     float64
}

func (m *candidate) mapKey() mapKey {
	return mapKey{m.shape.Cosines, len(m.shape.Taps), m.Seed, m.Bandwidth}
}

func (m *candidate) drawMap() backend.FeatureMap {
	return backend.NewFeatureMap(m.shape, m.Seed, m.Bandwidth)
}
