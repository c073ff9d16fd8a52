package tune

import (
	"math"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/bank"
)

// knob is a setting that the search varies.
type knob int

const (
	size  knob = iota // features, before the room that many linear terms need; 0 is the linear filter
	lags              // samples read from each input
	width             // bandwidth over the square root of the number of inputs
	forget
	gamma
	ridge
	rate
	threshold // +Inf is no repair
	knobs
)

// point is a candidate: a value for each knob.
type point [knobs]float64

func (p point) with(k knob, value float64) point {
	p[k] = value
	return p
}

func (p point) linear() bool { return p[size] == 0 }

// ladders are the values that each knob may take.
var ladders = [knobs][]float64{
	size:      {16, 32, 64, 128, 256, 512, 1024},
	lags:      {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64},
	width:     {0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 8},
	forget:    {0.9, 0.97, 0.99, 0.997, 0.999, 0.9997, 0.9999},
	gamma:     {0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000},
	ridge:     {1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1},
	rate:      {0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.8},
	threshold: {4, 6, 12, math.Inf(1)},
}

// tolls are what a candidate must gain, in decibels, for each rung that it lies below or above the default.
// They are highest where a filter gets slower, or less safe on samples that the search has not seen.
var tolls = [knobs]struct{ below, above float64 }{
	size:      {-0.02, 0.2},
	lags:      {0.01, 0.03},
	width:     {0.01, 0.01},
	forget:    {0.03, 0.02},
	gamma:     {0.06, 0.03},
	ridge:     {0.05, 0.005},
	rate:      {0.01, 0.02},
	threshold: {0.03, 0.05},
}

// linearToll is negative because a linear filter is faster than any other, and cannot overfit as they can.
const linearToll = -0.1

// cancelForget is the shortest memory tried in the Cancel job. With less, a filter follows the wanted signal
// and takes that away too, which its error shows as a gain.
const cancelForget = 0.997

// The bank's limits on a filter.
const (
	maxInputs   = 512
	maxFeatures = 1024
)

// space is the candidates for one filter.
type space struct {
	// given is the filter's settings with the bank's defaults filled in, and origin the same as a point.
	given  bank.Settings
	origin point
	// ladders has nothing for a knob that is held, or that the algorithm does not use.
	ladders [knobs][]float64
	// mayBeLinear is set unless the algorithm is held.
	mayBeLinear bool
	// sources is the number of channels that are read at every lag, and singles that of any other taps.
	sources, singles     int
	ownSpacing, textbook bool
}

// newSpace takes the filter's own settings as they were asked for, and the filter as the bank completed it.
func newSpace(c *bank.Config, own bank.Settings, f bank.Filter, addedTaps int) *space {
	s := &space{
		given: f.Settings, ladders: ladders, sources: len(f.Inputs), singles: len(f.Taps), textbook: c.Textbook,
		mayBeLinear: own.Algorithm == "" && c.Algorithm == "" && !c.Textbook,
		ownSpacing:  own.Spacing != 0 || c.Spacing != 0,
	}
	if s.sources+s.singles == 0 {
		s.sources = 1
	}
	s.singles += addedTaps
	s.origin = pointOf(f.Settings)
	filters, banks := pointOf(own), pointOf(c.Settings)
	for k := range knobs {
		if filters[k] != 0 || banks[k] != 0 || s.origin[k] == 0 || s.origin[k] == bank.Off || s.inherent(k, c.Job) {
			s.ladders[k] = nil
		}
	}
	s.origin[width] /= math.Sqrt(float64(s.inputs(s.origin)))
	if f.Algorithm == bank.Linear {
		s.origin[size] = 0
	} else if s.free(size) {
		s.origin[size] = 64
	}
	s.narrow(gamma, f.Gamma/101, f.Gamma*34)
	if c.Job == bank.Cancel {
		s.narrow(forget, cancelForget, 1)
	}
	return s
}

func pointOf(s bank.Settings) point {
	p := point{
		size: float64(s.Features), lags: float64(s.Lags), width: s.Bandwidth,
		forget: s.Forget, gamma: s.Gamma, ridge: s.Ridge, rate: s.Rate, threshold: s.Threshold,
	}
	if s.Threshold == bank.Off {
		p[threshold] = math.Inf(1)
	}
	return p
}

// inherent reports whether the job or the algorithm gives a knob a meaning that the error cannot judge.
func (s *space) inherent(k knob, job bank.Job) bool {
	switch k {
	case size:
		return s.hasDictionary()
	case lags:
		return job == bank.Classify || s.sources == 0
	case threshold:
		return job == bank.Classify || job == bank.Clean || s.textbook
	}
	return false
}

func (s *space) narrow(k knob, low, high float64) {
	s.ladders[k] = slices.DeleteFunc(slices.Clone(s.ladders[k]), func(v float64) bool { return v < low || v > high })
}

func (s *space) free(k knob) bool { return len(s.ladders[k]) > 0 }

func (s *space) hasDictionary() bool { return s.given.Algorithm.HasDictionary() }

func (s *space) inputs(p point) int { return s.sources*int(p[lags]) + s.singles }

func (s *space) features(p point) int {
	switch linear := s.inputs(p) + 1; {
	case p.linear():
		return linear
	case s.free(size) && !s.textbook:
		return max(int(p[size]), linear+int(p[size])/2)
	}
	return int(p[size])
}

// allows reports whether the bank would accept a point.
func (s *space) allows(p point) bool {
	n, m := s.inputs(p), s.features(p)
	return n <= maxInputs && (m > n || s.textbook || s.hasDictionary()) && (m <= maxFeatures || !s.free(size))
}

// rung returns where a knob stands on its ladder, or the next rung above that.
func (s *space) rung(p point, k knob) int {
	i, _ := slices.BinarySearch(s.ladders[k], p[k])
	return i
}

// move returns the point some rungs away along one knob, or p if the knob cannot move that way.
func (s *space) move(p point, k knob, rungs int) point {
	if !s.free(k) || p.linear() && (k == size || k == width) {
		return p
	}
	return p.with(k, s.ladders[k][min(max(s.rung(p, k)+rungs, 0), len(s.ladders[k])-1)])
}

// toll returns what a point must gain over the origin to be worth having, in decibels.
func (s *space) toll(p point) float64 {
	sum := 0.0
	for k := range knobs {
		switch rungs := float64(s.rung(p, k) - s.rung(s.origin, k)); {
		case k == size && p.linear():
			sum += linearToll
		case rungs < 0:
			sum -= rungs * tolls[k].below
		default:
			sum += rungs * tolls[k].above
		}
	}
	return sum
}

// cost estimates the work of one step, in units of about a nanosecond of one core.
func (s *space) cost(p point) float64 {
	m, n := float64(s.features(p)), float64(s.inputs(p))
	switch {
	case s.hasDictionary():
		// A dictionary is in float64, and seldom full.
		return m * m / 8
	case s.given.Forget == 0:
		// Only an algorithm with a matrix forgets.
		return 12 + m*(n+8)/32
	}
	// A large matrix falls out of the caches.
	return 12 + m*m/32*(1+m/1024)
}

// settings returns a point as the bank takes it.
func (s *space) settings(p point) bank.Settings {
	to := s.given
	to.Features, to.Lags = s.features(p), int(p[lags])
	to.Forget, to.Gamma, to.Ridge, to.Rate, to.Threshold = p[forget], p[gamma], p[ridge], p[rate], p[threshold]
	if math.IsInf(p[threshold], 1) {
		to.Threshold = bank.Off
	}
	if s.free(width) {
		to.Bandwidth = threeDigits(p[width] * math.Sqrt(float64(s.inputs(p))))
	}
	if !s.ownSpacing {
		// Its default follows the bandwidth.
		to.Spacing = 0
	}
	if p.linear() {
		to.Algorithm, to.Features, to.Bandwidth = bank.Linear, 0, 0
	}
	return to
}

// threeDigits rounds a setting for people to read.
func threeDigits(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64) // It parses what it printed.
	return rounded
}
