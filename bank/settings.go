package bank

import (
	"math"
	"reflect"

	"github.com/rffbank/rffbank/internal/job/setting"
)

// Off turns off a setting whose zero value selects a default: Widening, Ridge, Threshold, Spacing or MinError.
const Off = setting.Off

// Settings are what may differ from filter to filter. A zero field takes the value in Config.Settings, and
// then the default. Sizes are in calibrated units, in which a channel has a deviation of about 1.
//
// A filter that reads only other channels, or has a Season or Feedback, is a set of candidates unless it is Plain.
// The settings that are given bind them all, and they differ in the rest. docs/cancel.md, predict.md and identify.md
// list them. The defaults below are a single filter's.
//
// Filters share vector registers, and so run fastest, when they agree in Algorithm, Features and the lags that they read.
type Settings struct {
	// Algorithm defaults to RFFCCG.
	Algorithm Algorithm `json:"algorithm,omitempty" help:"How the filters learn."`
	// Features counts the cosines and the n+1 linear terms together, for n taps. It defaults to 64, or n+33 if
	// that is more, and is at most 1024 where there is a matrix and 16,384 elsewhere. Where there is a
	// dictionary it caps that: 500 by default, 4096 at most.
	Features int `json:"features,omitempty" help:"Cosines and linear terms a filter (64), or the most centres of a dictionary (500)."`
	// Lags is the number of samples read from each input channel. It defaults to 8, or 1 for Classify; n is at most 512,
	// except that Cancel takes up to 16,384 as a Config.Path.
	Lags int `json:"lags,omitempty" range:"1,16384" help:"Samples read from each input channel (8; classify 1). Only cancel takes over 512 in all."`
	// Season has a filter also read its target around these periods back. With a Horizon of 1 it is then a set of
	// candidates. With a longer one it is Linear, unless Algorithm, Features or Bandwidth is given. Lags defaults to 4.
	// Without it a forecast finds its own seasons, which NoSeason forbids.
	Season Periods `json:"season,omitzero" placeholder:"N,N" help:"Also read the lags around these periods, in rows, such as 24,168. A forecast finds its own, unless this is given or is none."`
	// Feedback has a filter with Inputs also read its target's last so many samples.
	Feedback int `json:"feedback,omitempty" range:"1,512" help:"For identify: also read this many of the target's last samples."`
	// Bandwidth is σ of the Gaussian kernel. It defaults to √n, or √n − 0.7 for Classify.
	Bandwidth float64 `json:"bandwidth,omitempty" range:"1e-6,1e6" help:"Width of the Gaussian kernel (the square root of lags × inputs; classify 0.7 less)."`
	// Forget is the forgetting factor λ of RFFCCG, RFFCG and Linear. It defaults to 0.999. Kalman has the same
	// memory, of about 1/(1 − λ) rows.
	Forget float64 `json:"forget,omitempty" range:"0.5,1" help:"Forgetting factor, from 0.5 to 1 (0.999)."`
	// Gamma is the size of error that the Cauchy loss starts to discount (0.3, but 1 for Cancel and 2 for
	// Classify), the width of the correntropy kernel in RFFMC and KRMC (1), or the cost of a step in Control (30).
	Gamma float64 `json:"gamma,omitempty" range:"1e-6,1e6" help:"Size of error that the loss starts to discount (0.3; cancel 1, classify 2)."`
	// Widening lets the Cauchy loss discount errors only beyond this many of their running deviations, where that is more
	// than Gamma. A filter then recovers from a real change as fast as under squared error. It defaults to 6 where
	// Predict reads the target's own past, or 2 with a Season, unless Gamma or Plain is given.
	// Candidates that follow the error need none.
	Widening float64 `json:"widening,omitempty" range:"0.1,100" off:"yes" help:"Running deviations of the error to which --gamma widens, or 0 for none (6 for predict without --gamma; 2 with --season)."`
	// Ridge pulls the weights towards zero. It defaults to 1e-5; to 3e-6 with Inputs and a Forget up to 0.999;
	// to 1e-4 with a Forget above 0.9999; and to 0.1 with a dictionary, which cannot do without.
	// With less, a float32 filter can diverge on a signal that is free of noise. Under Kalman it defaults to 1, and
	// the weights start with a variance of 1/Ridge, or 10⁴ if that is less.
	Ridge float64 `json:"ridge,omitempty" range:"1e-20,1e6" off:"yes" help:"Pull of the weights towards zero, or 0 for none (1e-5; 3e-6 with input channels)."`
	// Rate is the step size of RFFKLMS, RFFMC and KLMS. It defaults to 0.1.
	Rate float64 `json:"rate,omitempty" range:"1e-12,100" help:"Step size of rffklms, rffmc and klms (0.1)."`
	// Threshold is how many running deviations make a sample an impulse, which is then kept out of the
	// delay lines. It defaults to 6.
	Threshold float64 `json:"threshold,omitempty" range:"1,1e6" off:"yes" help:"Running deviations of the error that make a sample an impulse (6)."`
	// Spacing is the least distance between centres: 0.22 σ by default for QKRLS, and 0.1 σ for KRMC.
	Spacing float64 `json:"spacing,omitempty" range:"0,1e6" off:"yes" help:"Least distance between the centres of qkrls and krmc."`
	// MinError is the least error for which KRMC adds a centre. It defaults to 0.1.
	MinError float64 `json:"min_error,omitempty" range:"0,1e6" off:"yes" help:"Least error for which krmc adds a centre (0.1)."`
	// Plain runs one filter with these settings, and writes its output as it is. Otherwise an arbiter keeps the
	// filter from doing harm, as each Job describes. Textbook and Classify banks are always plain.
	Plain bool `json:"plain,omitempty" help:"Run one filter a channel, with no candidates and no check on its output."`
	// Seed picks the random features.
	Seed uint64 `json:"seed,omitempty" kong:"-"`
}

// settings is the table that the tags above declare.
var settings = setting.TableOf[Settings]()

// checkRanges lets a setting be zero, which once the defaults are in means that the algorithm does not use it.
func (s *Settings) checkRanges() error {
	for _, field := range settings {
		if !field.Allows(s) {
			return outOfRange(field.Name, field.In(s).Convert(reflect.TypeFor[float64]()).Float(), field.Low, field.High)
		}
	}
	return nil
}

// addsOwnLags reports whether the settings have a filter read more of its target's past than its wiring says.
func (s *Settings) addsOwnLags() bool { return s.Season.any() || s.Feedback > 0 }

// threshold is +Inf where repair is off.
func (s *Settings) threshold() float64 {
	if s.Threshold == Off {
		return math.Inf(1)
	}
	return s.Threshold
}
