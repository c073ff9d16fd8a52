package bench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// HostOptions say how large a bank MeasureHost times.
type HostOptions struct {
	Channels int `json:"channels"`
	Block    int `json:"block"`
	Threads  int `json:"threads"`
	// Duration is the least time spent on each job.
	Duration time.Duration `json:"-"`
}

// Host is the time that a bank spends around a backend that does nothing. No device can be fed faster.
type Host struct {
	HostOptions
	Jobs []HostJob `json:"jobs"`
}

// HostJob is the host's share of one job.
type HostJob struct {
	Job string `json:"job"`
	// Copies is the time of a step over that of one plain copy of its block, on one thread.
	Copies float64 `json:"copies"`
	// These are in nanoseconds a sample.
	Step      float64 `json:"step_ns"`
	Copy      float64 `json:"copy_ns"`
	Calibrate float64 `json:"calibrate_ns"`
}

type hostCase struct {
	name    string
	job     bank.Job
	horizon int
	// flat makes every tenth channel constant.
	flat, scores, forecasts bool
}

var hostCases = []hostCase{
	{name: "predict", job: bank.Predict},
	{name: "predict, with forecasts", job: bank.Predict, forecasts: true},
	{name: "predict, horizon 24", job: bank.Predict, horizon: 24},
	{name: "predict, flat channels", job: bank.Predict, flat: true},
	{name: "clean", job: bank.Clean},
	{name: "clean, scores", job: bank.Clean, scores: true},
	{name: "clean, flat channels", job: bank.Clean, flat: true},
	{name: "cancel", job: bank.Cancel},
	{name: "cancel, flat channels", job: bank.Cancel, flat: true},
}

// roundRows are timed together. They hold every periodic task of the bank once.
const roundRows = 512

// MeasureHost times each job, and tells progress of each as it starts.
func MeasureHost(ctx context.Context, o HostOptions, progress func(string)) (Host, error) {
	const mostSamples = 1 << 28
	if o.Channels < 2 || o.Block < 1 || o.Threads < 1 || o.Channels > mostSamples/max(o.Block, roundRows) {
		return Host{}, fmt.Errorf("got %d channels, blocks of %d and %d threads; there must be at least 2, 1 and 1, and at most %d samples in %d rows or a block",
			o.Channels, o.Block, o.Threads, mostSamples, roundRows)
	}
	rows := (roundRows + o.Block - 1) / o.Block * o.Block
	live, in := make([]float32, rows*o.Channels), make([]float32, rows*o.Channels)
	newSource(o.Channels, rows).fill(live, Live)
	h := Host{HostOptions: o}
	for _, c := range hostCases {
		progress("timing " + c.name)
		copy(in, live)
		for at := 0; c.flat && at < len(in); at += o.Channels {
			for channel := 5; channel < o.Channels; channel += 10 {
				in[at+channel] = 1
			}
		}
		job, err := c.measure(ctx, o, in)
		if err != nil {
			return Host{}, err
		}
		h.Jobs = append(h.Jobs, job)
	}
	return h, nil
}

func (c hostCase) config(o HostOptions) bank.Config {
	config := bank.Config{Channels: o.Channels, Job: c.job, Horizon: c.horizon, Runtime: bank.Runtime{Backend: backend.NullName, Threads: o.Threads}}
	config.NoForecasts = !c.forecasts
	for target := 1; c.job == bank.Cancel && target < o.Channels; target++ {
		config.Filters = append(config.Filters, bank.Filter{Target: target, Inputs: []int{0}})
	}
	return config
}

// measure steps and copies the input in turn, and takes the median round of each.
func (c hostCase) measure(ctx context.Context, o HostOptions, in []float32) (HostJob, error) {
	b, err := bank.New(c.config(o))
	if err != nil {
		return HostJob{}, err
	}
	defer b.Close()
	perSample := func(since time.Time) float64 { return float64(max(time.Since(since), 1)) / float64(len(in)) }
	start := time.Now()
	if err := b.Calibrate(in); err != nil {
		return HostJob{}, err
	}
	job := HostJob{Job: c.name, Calibrate: perSample(start)}

	copied := make([]float32, o.Block*o.Channels)
	block := bank.Block{Out: make([]float32, o.Block*len(b.Config().Filters))}
	if c.scores {
		block.Scores = make([]float32, len(block.Out))
	}
	// The first rounds touch new memory, and review channels that have too few probes.
	const warmRounds, leastRounds = 2, 5
	var steps, copies []float64
	for began := time.Now(); len(steps) < warmRounds+leastRounds || time.Since(began) < o.Duration; {
		start = time.Now()
		for block.In = range slices.Chunk(in, len(copied)) {
			if err := b.StepBlock(ctx, block); err != nil {
				return HostJob{}, err
			}
		}
		steps = append(steps, perSample(start))
		start = time.Now()
		for rows := range slices.Chunk(in, len(copied)) {
			copy(copied, rows)
		}
		copies = append(copies, perSample(start))
	}
	job.Step, job.Copy = median(steps[warmRounds:]), median(copies[warmRounds:])
	job.Copies = job.Step / job.Copy
	return job, nil
}

func median(v []float64) float64 { return slices.Sorted(slices.Values(v))[len(v)/2] }

// WriteText writes a table for people to read.
func (h Host) WriteText(w io.Writer) error {
	fmt.Fprintf(w, "The host's time around a backend that does nothing: %d channels, blocks of %d, threads: %d.\n\n", h.Channels, h.Block, h.Threads)
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "job\tcopies\tstep (ns a sample)\tone copy\tCalibrate")
	for _, j := range h.Jobs {
		fmt.Fprintf(out, "%s\t%.2f\t%.3f\t%.3f\t%.1f\n", j.Job, j.Copies, j.Step, j.Copy, j.Calibrate)
	}
	return out.Flush()
}
