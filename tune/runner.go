package tune

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/bank"
)

// lanes is the most filters that the CPU backend steps in one vector.
const lanes = 16

// runner steps candidates over the samples, in banks of one shape.
type runner struct {
	// config has the job and the runtime of those banks.
	config bank.Config
	// series holds the samples by channel.
	series  [][]float32
	options Options
	// workers is how many banks run at once, and batchFilters and batchBytes bound each.
	workers, batchFilters, batchBytes int

	// rounds counts those played. After err is set they do nothing.
	rounds int
	err    error
}

func newRunner(c bank.Config, backend bank.Backend, samples []float32, o Options) *runner {
	r := &runner{config: c, series: make([][]float32, c.Channels), options: o}
	rows := len(samples) / c.Channels
	for channel := range r.series {
		r.series[channel] = make([]float32, rows)
		for t := range rows {
			r.series[channel][t] = samples[t*c.Channels+channel]
		}
	}

	r.config.Names, r.config.Filters, r.config.Array = nil, nil, false
	if c.Job != bank.Classify {
		// The other jobs differ only in what they make of the prediction.
		r.config.Job = bank.Predict
	}
	if backend == bank.GPU {
		r.workers, r.batchFilters, r.batchBytes = 2, 1<<14, 1<<29
	} else {
		// Small banks of one thread keep every core busy however few filters share a shape.
		r.workers, r.batchFilters, r.batchBytes = cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), 4*lanes, 1<<24
		r.config.Backend, r.config.Threads = backend, 1
	}
	return r
}

// trial is candidate i of a climb's round.
type trial struct {
	*hillClimb
	i int
}

// play runs the round that the climbs have begun, and ends it.
func (r *runner) play(ctx context.Context, climbs []*hillClimb) {
	if r.err = cmp.Or(r.err, ctx.Err()); r.err != nil {
		return
	}
	batches := r.divide(climbs)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.workers)
	var mu sync.Mutex
	done := 0
	for _, batch := range batches {
		group.Go(func() error {
			if err := r.step(running, batch); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			r.report(float64(done) / float64(len(batches)))
			return nil
		})
	}
	if r.err = group.Wait(); r.err != nil {
		return
	}
	for _, c := range climbs {
		if len(c.points) > 0 {
			c.end()
		}
	}
	r.report(1)
	r.rounds++
}

func (r *runner) report(shareOfRound float64) {
	if r.options.Progress != nil {
		r.options.Progress((float64(r.rounds) + shareOfRound) / allRounds)
	}
}

// divide sorts the round's trials into batches of one shape.
func (r *runner) divide(climbs []*hillClimb) [][]trial {
	var batches [][]trial
	open := map[shape]int{}
	for _, c := range climbs {
		for i, p := range c.points {
			key := c.shape(p)
			bytes := 4*len(r.series[0]) + 2*key.features*key.features
			room := min(max(r.batchBytes/bytes/lanes, 1)*lanes, r.batchFilters)
			at, ok := open[key]
			if !ok || len(batches[at]) == room {
				at, batches = len(batches), append(batches, nil)
				open[key] = at
			}
			batches[at] = append(batches[at], trial{c, i})
		}
	}
	return batches
}

// step runs a batch as one bank, and gives each climb its candidates' errors.
func (r *runner) step(ctx context.Context, batch []trial) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	runs := make([]run, len(batch))
	for k, t := range batch {
		runs[k] = run{t.target, t.settings(t.points[t.i])}
	}
	predictions, err := r.outputs(ctx, r.config, runs)
	if err != nil {
		return err
	}
	for k, t := range batch {
		t.record(t.i, r.errors(t.target, predictions[k]))
	}
	return nil
}

// run is a target's filter with some settings.
type run struct {
	*target
	settings bank.Settings
}

// outputs steps a batch as one bank, and returns each filter's output for the rows of its target.
func (r *runner) outputs(ctx context.Context, c bank.Config, batch []run) ([][]float32, error) {
	c, channels := wire(c, batch)
	c.NoForecasts = true
	b, err := bank.New(c)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if rows := min(r.options.Calibrate, len(r.series[0])); rows > 0 {
		if err := b.Calibrate(r.interleave(nil, channels, 0, rows)); err != nil {
			return nil, err
		}
	}

	rows := 0
	for _, t := range batch {
		rows = max(rows, t.length()+c.Delay)
	}
	// Blocks this short stay in the cache while they are turned into columns.
	const blockRows = 256
	var in []float32
	out, predictions := make([]float32, blockRows*len(batch)), make([]float32, rows*len(batch))
	for from := 0; from < rows; from += blockRows {
		n := min(blockRows, rows-from)
		in = r.interleave(in, channels, from, n)
		if err := b.Step(ctx, in, out[:n*len(batch)]); err != nil {
			return nil, err
		}
		for k := range batch {
			column := predictions[k*rows+from:][:n]
			for t := range column {
				column[t] = out[t*len(batch)+k]
			}
		}
	}
	columns := make([][]float32, len(batch))
	for k := range batch {
		columns[k] = predictions[k*rows:][c.Delay:rows]
	}
	return columns, nil
}

// wire describes a batch's bank, which has only the listed channels.
func wire(c bank.Config, batch []run) (_ bank.Config, channels []int) {
	columns := map[int]int{}
	column := func(channel int) int {
		if _, ok := columns[channel]; !ok {
			columns[channel], channels = len(channels), append(channels, channel)
		}
		return columns[channel]
	}
	for _, t := range batch {
		f := bank.Filter{Target: column(t.channel), Settings: t.settings}
		for _, source := range t.inputChannels {
			f.Inputs = append(f.Inputs, column(source))
		}
		for _, tap := range t.taps {
			f.Taps = append(f.Taps, bank.Tap{Channel: column(tap.Channel), Lag: tap.Lag})
		}
		c.Filters = append(c.Filters, f)
	}
	c.Channels = len(channels)
	return c, channels
}

// interleave returns some rows of the listed channels, in block's memory if that is enough.
func (r *runner) interleave(block []float32, channels []int, from, rows int) []float32 {
	block = slices.Grow(block[:0], rows*len(channels))[:rows*len(channels)]
	for k, channel := range channels {
		for t, v := range r.series[channel][from:][:rows] {
			block[t*len(channels)+k] = v
		}
	}
	return block
}

// errors overwrites predictions with the errors of the scored rows, and returns those.
func (r *runner) errors(t *target, predictions []float32) []float32 {
	samples, limit := r.series[t.channel], float32(math.MaxFloat32)
	if r.config.Job == bank.Classify {
		// A score beyond the label is no mistake.
		limit = 1
	}
	for i, row := range t.rows {
		y := predictions[row]
		if y > limit {
			y = limit
		} else if y < -limit {
			y = -limit
		}
		// Halves cannot overflow, and only ratios of errors matter.
		predictions[i] = samples[row]/2 - y/2
	}
	return predictions[:len(t.rows)]
}
