package forecasts

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage"
)

// Wanted is a filter whose target is to be forecast.
type Wanted struct {
	Filter int
	// Zero is the sample that stands for 0. It is 0 unless the channel has had an offset taken off.
	Zero float64
}

// Path is the forecast of one filter's target.
type Path struct {
	// Lower and Upper are nil without a coverage.
	Mean, Lower, Upper []float64
	// Seasons are those that the candidates read.
	Seasons []int
}

// request is what is known of one filter's target.
type request struct {
	Wanted
	stage.Seasons
	plain bool
	// samples are its last, oldest first, with NaN for each gap.
	samples []float64
	likely  []int
	own     own
	// centre is that of its units, and the forecast if no sample is present.
	centre float64
	// alone is nil, or the forecast of a plain filter, which is then the answer.
	alone []float64
}

// batchRows bounds the rows of history and forecast that each thread has in hand.
const batchRows = 1 << 17

// Forecast visits the next rows of each wanted filter's target. Those do not depend on the other filters.
func (s *Stage) Forecast(ctx context.Context, rows int, wanted []Wanted, visit func(k int, p Path)) error {
	size := max(batchRows/(usualRows+rows), 1) * s.filters.Threads
	for first := 0; first < len(wanted); first += size {
		if err := ctx.Err(); err != nil {
			return err
		}
		requests, err := s.requests(wanted[first:min(first+size, len(wanted))], rows)
		if err != nil {
			return err
		}
		paths, err := s.answer(requests, rows)
		if err != nil {
			return err
		}
		for k, p := range paths {
			visit(first+k, p)
		}
	}
	return nil
}

func (s *Stage) requests(wanted []Wanted, rows int) ([]request, error) {
	batch := make([]int, len(wanted))
	for k, w := range wanted {
		batch[k] = w.Filter
	}
	var requests []request
	err := s.filters.EachWhole(batch, func(_ int, states []backend.State) {
		requests = append(requests, s.request(wanted[len(requests)], &states[0]))
	})
	if err != nil || !slices.ContainsFunc(requests, func(r request) bool { return r.plain }) {
		return requests, err
	}
	out := make([]float32, rows*len(batch))
	err = s.filters.RunAhead(out, batch)
	for k := range requests {
		for at := k; requests[k].plain && at < len(out); at += len(batch) {
			requests[k].alone = append(requests[k].alone, float64(out[at]))
		}
	}
	return requests, err
}

// request takes the state of a filter's first candidate, which is the one with cosines.
func (s *Stage) request(w Wanted, state *backend.State) request {
	f := &s.filters.Filters[w.Filter]
	c, first := &s.channels[f.Target], &s.filters.Spec.Filters[f.First]
	r := request{Wanted: w, Seasons: s.seasons[w.Filter], likely: c.likely, plain: f.Plain}
	depth := Depth(r.Periods)
	if !r.Bind {
		depth = Depth(c.likely)
	}
	r.samples = s.history.Last(f.Target, depth)
	r.own = own{model: model{s.filters.Spec.Shapes[first.Shape], first.Params, s.filters.Spec.Maps[first.Map]}, trust: 1}
	if held := int64(len(r.samples)); held < c.rows {
		learned := r.own.shape.NewState(true)
		learned.CopyFrom(state)
		r.own.state, r.own.trust = &learned, float64(min(c.rows, int64(depth)))/float64(max(held, 1))
	}
	// A few samples may all be positive by chance, in a channel whose units show that it swings about 0.
	units := state.Sources[backend.Target].Calibration
	r.centre = units.Centre
	if r.own.trust > 1 && units.Centre-r.Zero < units.Scale/4 && !slices.Contains(r.samples, r.Zero) {
		r.Zero = math.Inf(-1)
	}
	return r
}

func (s *Stage) answer(requests []request, rows int) ([]Path, error) {
	all, candidates := make([]*series, len(requests)), make([][]*filter, len(requests))
	s.each(len(requests), func(i int) {
		if all[i] = newSeries(&requests[i], rows); all[i] != nil {
			candidates[i] = all[i].newFilters(&requests[i])
		}
	})
	if err := replayFilters(slices.Concat(candidates...), s.filters.OpenAnother); err != nil {
		return nil, err
	}
	paths := make([]Path, len(requests))
	s.each(len(requests), func(i int) {
		if all[i] == nil {
			paths[i] = requests[i].unknownPath(rows, s.coverage)
		} else {
			paths[i] = all[i].path(candidates[i], requests[i].alone, s.coverage)
		}
	})
	return paths, nil
}

func (s *Stage) each(jobs int, work func(job int)) {
	workers := pool.New(min(s.filters.Threads, jobs), func(_, job int) { work(job) })
	defer workers.Close()
	workers.Run(jobs)
}

// path mixes the filters, which have run, with the other candidates. If a filter is alone, its twin only sizes the band.
func (s *series) path(filters []*filter, alone []float64, coverage float64) Path {
	var candidates []candidate
	for _, f := range filters {
		candidates = append(candidates, f.candidate)
	}
	if alone == nil {
		candidates = append(candidates, s.naiveCandidates()...)
		for i := range s.scales {
			candidates = append(candidates, s.smootherCandidates(&s.scales[i])...)
		}
	}
	forecast, tried := s.mix(candidates)
	copy(forecast[s.late:], alone)
	p := Path{Mean: forecast[s.late:], Seasons: s.seasons}
	if coverage > 0 {
		lower, upper := s.band(forecast, tried, coverage)
		p.Lower, p.Upper = lower[s.late:], upper[s.late:]
	}
	return p
}
