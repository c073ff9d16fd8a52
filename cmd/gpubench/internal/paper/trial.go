package paper

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// testEvery is the number of training samples between passes over the test set.
const testEvery = 20

// trial is one bank: every run of each of some settings of one algorithm, on one problem.
type trial struct {
	problem
	settings []bank.Settings
	// curves asks for tests throughout, not only in the steady state.
	curves bool
}

// outcome is what a trial measured.
type outcome struct {
	info bank.Info
	// seconds is the wall time of training, divided among the filters.
	seconds float64
	// size is the number of features under the first settings, or the mean number of centres.
	size float64
	// scores has an element for each of the settings.
	scores []score
}

// score is the test error of the runs of one setting, in dB.
type score struct {
	// curve is the mean over runs at each test.
	curve []float64
	// mean and median are over runs, of the steady state of each phase.
	mean, median []float64
}

func (o Options) seedOf(run int) uint64 { return uint64(o.Seed)<<32 + uint64(run) }

// config gives a run the same noise and the same random numbers under every setting.
func (t trial) config(o Options) bank.Config {
	c := bank.Config{Channels: t.lags + o.Runs, Textbook: true, Runtime: o.Runtime, Settings: bank.Settings{Lags: 1}}
	inputs := make([]int, t.lags)
	for k := range inputs {
		inputs[k] = k
	}
	for _, s := range t.settings {
		for run := range o.Runs {
			s.Seed = o.seedOf(run)
			c.Filters = append(c.Filters, bank.Filter{Target: t.lags + run, Inputs: inputs, Settings: s})
		}
	}
	return c
}

func (t trial) run(ctx context.Context, o Options) (outcome, error) {
	config := t.config(o)
	if rule, ok := dictionaryRules[t.settings[0].Algorithm]; ok {
		d := newDictionaries(rule, config)
		defer d.Close()
		result, err := t.measure(ctx, o, d)
		if err == nil {
			result.size, err = d.meanCentres()
		}
		return result, err
	}
	b, err := bank.New(config)
	if err != nil {
		return outcome{}, err
	}
	defer b.Close()
	result, err := t.measure(ctx, o, b)
	result.info, result.size = b.Info(), float64(t.settings[0].Features)
	return result, err
}

type stepper interface {
	StepBlock(context.Context, bank.Block) error
}

func (t trial) measure(ctx context.Context, o Options, b stepper) (outcome, error) {
	noise := make([][]float64, o.Runs)
	for run := range noise {
		noise[run] = synth.PaperNoise.Series(len(t.phases)*trainRows, o.seedOf(run))
	}
	channels, filters := t.lags+o.Runs, len(t.settings)*o.Runs
	result, out := outcome{scores: make([]score, len(t.settings))}, make([]float32, testRows*filters)
	for phase := range t.phases {
		train, test, truth := t.blocks(phase, noise)
		steady := make([]float64, filters)
		for done := testEvery; done <= trainRows; done += testEvery {
			start := time.Now()
			if err := b.StepBlock(ctx, bank.Block{In: train[(done-testEvery)*channels : done*channels], Out: out[:testEvery*filters]}); err != nil {
				return outcome{}, err
			}
			result.seconds += time.Since(start).Seconds() / float64(filters)

			settled := done > trainRows-t.steady
			if !settled && !t.curves {
				continue
			}
			if err := b.StepBlock(ctx, bank.Block{In: test, Out: out, Frozen: true}); err != nil {
				return outcome{}, err
			}
			mse := meanSquaredErrors(out, truth)
			for k := range result.scores {
				s := &result.scores[k]
				s.curve = append(s.curve, decibels(stat.Mean(mse[k*o.Runs:][:o.Runs], nil)))
			}
			if settled {
				floats.AddScaled(steady, testEvery/float64(t.steady), mse)
			}
		}
		for k := range result.scores {
			result.scores[k].addPhase(steady[k*o.Runs:][:o.Runs])
		}
	}
	return result, nil
}

// addPhase takes the steady-state error of each run, and sorts them.
func (s *score) addPhase(runs []float64) {
	slices.Sort(runs)
	s.mean = append(s.mean, decibels(stat.Mean(runs, nil)))
	s.median = append(s.median, decibels(stat.Quantile(0.5, stat.Empirical, runs, nil)))
}

// meanSquaredErrors returns the error of each column of out, which has a row for each value of truth.
func meanSquaredErrors(out []float32, truth []float64) []float64 {
	mse := make([]float64, len(out)/len(truth))
	for t, d := range truth {
		for i, y := range out[t*len(mse):][:len(mse)] {
			e := d - float64(y)
			mse[i] += e * e / float64(len(truth))
		}
	}
	return mse
}

func decibels(power float64) float64 { return 10 * math.Log10(power) }
