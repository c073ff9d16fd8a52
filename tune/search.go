package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
)

// The work allowed at an Effort of 1, in the units of space.cost. The targets share totalWork. However many
// they are, each may spend workPerRow, or leastRuns times what its own filter takes.
const (
	totalWork  = 2e10
	workPerRow = 3000
	leastRuns  = 20
)

// The most rounds in each stage of the search.
const (
	linearRounds    = 6
	nonlinearRounds = 5
	growths         = 4
	roundsPerGrowth = 2
	allRounds       = 1 + linearRounds + 1 + nonlinearRounds + growths*(1+roundsPerGrowth) + 1
)

// search takes all the targets through the same rounds, so that their candidates fill banks together.
type search struct {
	*runner
	targets []*target
	// live are the targets that can be tuned.
	live []*target
}

func newSearch(c bank.Config, samples []float32, o Options) (*search, error) {
	if c.Mains != 0 {
		return nil, errors.New("a bank with Mains cannot be tuned; remove the hum first, and tune on the result")
	}
	if c.Array && c.Job == bank.Cancel {
		return nil, errors.New("an Array that cancels cannot be tuned; it chooses among its candidates as it runs")
	}
	given, info, err := complete(c)
	if err != nil {
		return nil, err
	}
	if given.Path != (bank.Path{}) {
		return nil, errors.New("a long path cannot be tuned, since its subbands have no settings to search; run cancel as it is")
	}
	// The search is among single filters.
	single := given
	single.Filters = slices.Clone(given.Filters)
	for i := range single.Filters {
		f := &single.Filters[i]
		f.Plain = f.Plain || hasCandidates(&given, f)
	}
	full, _, err := complete(single)
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 || len(samples)%c.Channels != 0 {
		return nil, fmt.Errorf("the samples have %d values, which is not one or more whole rows of %d channels", len(samples), c.Channels)
	}

	s := &search{runner: newRunner(full, info.Backend, samples, o)}
	for i, f := range full.Filters {
		var own bank.Settings
		if c.Filters != nil {
			own = c.Filters[i].Settings
		}
		// The last Delay samples of a target are never estimated.
		series := s.series[f.Target]
		added, err := addedTaps(&full, f.Settings)
		if err != nil {
			return nil, err
		}
		t := &target{
			space: newSpace(&c, own, f, added), channel: f.Target, inputChannels: f.Inputs, taps: f.Taps,
			rows: scoredRows(series[:max(len(series)-c.Delay, 0)]),
		}
		if hasCandidates(&given, &given.Filters[i]) {
			t.candidates = &given.Filters[i].Settings
		}
		if given.Job == bank.Predict && !c.Textbook && len(f.Inputs)+len(f.Taps) == 0 && f.Season == (bank.Periods{}) {
			t.seasonless = new(setting.TableOf[bank.Settings]().Or(own, c.Settings))
		}
		s.targets = append(s.targets, t)
		if t.rows != nil {
			s.live = append(s.live, t)
		}
	}
	for _, t := range s.live {
		perRow := max(workPerRow, leastRuns*t.cost(t.origin))
		t.credit = o.Effort * max(totalWork/float64(len(s.live)), perRow*float64(t.length()))
	}
	return s, nil
}

// complete returns a configuration as a bank fills it in, and what that bank runs on.
func complete(c bank.Config) (bank.Config, bank.Info, error) {
	b, err := bank.New(c)
	if err != nil {
		return c, bank.Info{}, err
	}
	return b.Config(), b.Info(), b.Close()
}

// hasCandidates reports whether a filter chooses among several.
func hasCandidates(c *bank.Config, f *bank.Filter) bool {
	own := len(f.Inputs)+len(f.Taps) == 0 || slices.ContainsFunc(f.Taps, func(tap bank.Tap) bool { return tap.Channel == f.Target })
	longer := c.Job == bank.Predict && (f.Season != bank.Periods{} && f.Season != bank.NoSeason || f.Feedback > 0)
	return (!own || longer) && !f.Plain && !c.Textbook && c.Job != bank.Classify && c.Horizon == 1
}

func (s *search) run(ctx context.Context) error {
	linear, nonlinear := s.start(ctx)
	// The linear climb is cheap but for many inputs, and must then leave something for the other.
	s.climb(ctx, linear, linearRounds, 0.8)

	s.round(ctx, nonlinear, 0.5, scouts)
	nonlinear = slices.DeleteFunc(nonlinear, hopeless)
	s.climb(ctx, nonlinear, nonlinearRounds, 0.7)

	growing := slices.Clone(nonlinear)
	for range growths {
		growing = slices.DeleteFunc(growing, hopeless)
		s.round(ctx, growing, 0, func(c *hillClimb) []point { return c.resized(1) })
		growing = slices.DeleteFunc(growing, func(c *hillClimb) bool { return c.winner < 0 })
		s.climb(ctx, growing, roundsPerGrowth, 0.7)
	}
	s.round(ctx, slices.DeleteFunc(nonlinear, func(c *hillClimb) bool { return c.best.point[size] > c.origin[size] }), 0,
		func(c *hillClimb) []point { return append(c.resized(-1), c.resized(-2)...) })
	return s.err
}

// start runs each filter as it was given, and its linear counterpart, whatever they cost.
func (s *search) start(ctx context.Context) (linear, nonlinear []*hillClimb) {
	for _, t := range s.live {
		t.nonlinear = newHillClimb(t, t.origin)
		if nonlinear = append(nonlinear, t.nonlinear); t.mayBeLinear {
			t.linear = newHillClimb(t, t.origin.with(size, 0))
			linear = append(linear, t.linear)
		}
	}
	all := slices.Concat(linear, nonlinear)
	for _, c := range all {
		c.begin([]point{c.best.point})
	}
	s.play(ctx, all)
	for _, t := range s.live {
		t.original = t.nonlinear.best
	}
	return linear, nonlinear
}

// climb plays rounds of neighbours, with every knob awake at first.
func (s *search) climb(ctx context.Context, climbs []*hillClimb, rounds int, keep float64) {
	for _, c := range climbs {
		c.wake()
	}
	for range rounds {
		s.round(ctx, climbs, keep, (*hillClimb).neighbours)
	}
}

// round runs what each climb proposes and can pay for while keeping a share of its credit.
func (s *search) round(ctx context.Context, climbs []*hillClimb, keep float64, propose func(*hillClimb) []point) {
	for _, c := range climbs {
		c.begin(c.afford(c.fresh(propose(c)), keep*c.credit, lanes/float64(len(s.live))))
	}
	s.play(ctx, climbs)
}

// scouts returns nonlinear candidates far from the default. They take what the linear climb has learned
// of the noise and of how fast the signal changes.
func scouts(c *hillClimb) []point {
	base := c.origin
	if c.linear != nil {
		base = c.linear.best.with(size, c.origin[size])
	}
	usual := base.with(lags, c.origin[lags]).with(ridge, c.origin[ridge])
	short := c.move(usual, lags, -3)
	return []point{
		usual, short, base, c.move(usual, width, 2), c.move(short, width, -2), c.move(usual, width, -2),
		c.move(c.move(usual, width, 4), ridge, -2), c.move(usual, ridge, 2),
	}
}

// hopeless reports whether the cosines have shown no gain over the linear filter.
func hopeless(c *hillClimb) bool {
	return c.linear != nil && c.linear.best.judge(c.best.errors).gain < 0
}
