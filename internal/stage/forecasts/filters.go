package forecasts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

const (
	// filterPrior is that of a filter, where a smoother's is about 1. There are far fewer filters.
	filterPrior = 9
	// A twin has many weights, and so has half that prior once it has learned from twinRows.
	twinRows = 200
	// The weights start as if priorRows rows had shown them to be 0, and the constant as if driftPriorRows had.
	priorRows      = 10
	driftPriorRows = 100
	// These are λ and ρ.
	forget = 0.999
	ridge  = 1e-5
	// With so small a γ, the Cauchy loss starts to discount an error at √widening running deviations.
	smallGamma = 0.05
	widening   = 2.5
	// reach is the greatest difference that a filter reads or predicts, in mean differences.
	reach = 10
)

// model describes a filter that reads only its target's past.
type model struct {
	shape    backend.Shape
	params   backend.Params
	features backend.FeatureMap
}

// own is the filter that predicts a channel row by row. Its cosines let a forecast follow a nonlinear series.
type own struct {
	model
	// state is nil unless the filter has learned from rows that the history lacks.
	state *backend.State
	// trust multiplies its prior. It is above 1 while a history that was started late is too short to judge by.
	trust float64
}

// newChaotic returns an untrained filter for a chaotic series with little noise. With few lags, its cosines lie close together.
func newChaotic() *own {
	// It has 64 features, and the loss and limit of a channel's own filter.
	const (
		lags, cosines, bandwidth = 6, 57, 1.3
		gamma, wide, limit       = 0.3, 36, 1e4
	)
	shape := backend.Shape{
		Rule: backend.Cauchy, Cosines: cosines, Linear: true, Taps: backend.OwnPast(lags, 1), Horizon: 1, Change: true, Widening: wide, Limit: limit,
	}
	params := backend.Params{Forget: forget, Gamma: gamma, Ridge: ridge / 10, Threshold: math.Inf(1)}
	return &own{model: model{shape, params, backend.NewFeatureMap(shape, 1, bandwidth)}, trust: 1}
}

// fewestKnown is the rows before the first trial. A twin that starts trained needs them to fill its lags, unless those
// are a season's, which would leave too few trials.
func (o *own) fewestKnown() int {
	const fewest, most = 3, 64
	if depth := o.shape.Depths()[backend.Target]; o.state != nil && depth <= most {
		return max(depth, fewest)
	}
	return fewest
}

// filter is a candidate that runs on a backend.
type filter struct {
	of *series
	model
	// state is where it starts. had counts the rows that it has had, or that its lags hold at the start.
	state backend.State
	had   int
	// input has a sample for each of the series' values.
	input []float32
	// finish turns the filter's free run from an origin into the series' rows, on the candidate's scale.
	finish func(path []float64, origin int)
	candidate
}

// newFilters returns the twin of the channel's own filter, another with cosines, and those on differences of each scale.
func (s *series) newFilters(r *request) []*filter {
	filters := []*filter{s.newTwin(&r.own)}
	if r.plain {
		return filters
	}
	if len(s.seasons) == 0 && r.own.shape.Cosines > 0 {
		filters = append(filters, s.newTwin(newChaotic()))
	}
	taps := seasonalTaps(s.seasons)
	for i := range s.scales {
		for _, span := range slices.Compact([]int{1, s.shortSeason(), max(s.shortSeason(), s.longSeason())}) {
			if f := s.newDifferenceFilter(&s.scales[i], span, taps); f != nil {
				filters = append(filters, f)
			}
		}
	}
	return filters
}

// seasonalTaps are the newest rows, and those around the same phase of the last three of each season.
func seasonalTaps(seasons []int) (taps []backend.Tap) {
	lags := []int{1, 2, 3}
	for _, p := range seasons {
		lags = append(lags, p-1, p, p+1, p+2, 2*p, 2*p+1, 3*p, 3*p+1)
	}
	slices.Sort(lags)
	for _, lag := range slices.Compact(lags) {
		if lag < backend.MaxHistory {
			taps = append(taps, backend.Tap{Source: backend.Target, Lag: lag})
		}
	}
	return taps
}

// newDifferenceFilter returns a linear filter of each row less the one span rows before it, or nil if those are all 0.
// With the weights of 0 at which it starts, it repeats the last sample or season.
func (s *series) newDifferenceFilter(sc *scale, span int, taps []backend.Tap) *filter {
	y, size := sc.filled, 0.0
	for t := span; t < len(y); t++ {
		size += math.Abs(y[t]-y[t-span]) / float64(len(y)-span)
	}
	if size == 0 {
		return nil
	}
	// One ridge holds all weights. The larger the differences are made, the less it holds theirs beside the constant's.
	n := float64(len(taps))
	gain := math.Sqrt(driftPriorRows * n / priorRows)
	unit := size / gain
	f := &filter{of: s, input: make([]float32, len(y)), had: span, candidate: candidate{scale: sc, prior: filterPrior}}
	for t := span; t < len(y); t++ {
		f.input[t] = float32((sc.values[t] - y[t-span]) / unit)
	}
	f.shape = backend.Shape{Rule: backend.Cauchy, Linear: true, Taps: taps, Horizon: 1, Widening: widening, Limit: reach * gain}
	f.params = backend.Params{Forget: forget, Gamma: smallGamma, Ridge: ridge, Threshold: math.Inf(1)}
	f.state = f.shape.NewState(false)
	f.state.Delta = driftPriorRows * 2 / (smallGamma * smallGamma)
	f.state.Sources[backend.Target].Variance = gain * gain
	f.finish = func(path []float64, origin int) {
		for lead := range path {
			if path[lead] *= unit; lead >= span {
				path[lead] += path[lead-span]
			} else {
				path[lead] += y[max(origin+lead-span, 0)]
			}
		}
	}
	return f
}

// newTwin returns a filter like the channel's own. It starts from what that has learned, if the history lacks some of it.
func (s *series) newTwin(own *own) *filter {
	learned := own.trust * float64(len(s.values))
	prior := filterPrior * own.trust * learned / (learned + twinRows)
	f := &filter{of: s, model: own.model, finish: func([]float64, int) {}, candidate: candidate{scale: &s.scales[0], prior: prior}}
	f.input = make([]float32, len(s.values))
	for t, v := range s.values {
		f.input[t] = float32(v)
	}
	if own.state != nil {
		f.state = *own.state
		source := &f.state.Sources[backend.Target]
		f.had = min(len(source.Line), len(s.values))
		for age := range source.Line {
			sample := s.scales[0].filled[max(f.had-1-age, 0)]
			source.Line[age] = hold((sample-source.Centre)*source.Gain(), -f.shape.Limit, f.shape.Limit)
		}
		f.state.Held = source.Line[0]
		return f
	}
	mean, deviation := stat.PopMeanStdDev(s.scales[0].filled, nil)
	units := backend.Calibration{Centre: float64(float32(mean)), Scale: float64(float32(hold(deviation, backend.MinScale, backend.MaxScale)))}
	f.state = f.shape.NewState(false)
	f.state.Apply(backend.Change{Kind: backend.Restart, Source: backend.Target, Units: units}, f.shape.Limit)
	return f
}
