package bench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rffbank/rffbank/bank"
)

// JobsOptions say how large a bank RunJobs times, and where.
type JobsOptions struct {
	// Outputs counts the channels that are filtered. Cancel and identify read one more.
	Outputs int `json:"outputs"`
	Block   int `json:"block"`
	// Duration is the least time spent in each job's timed blocks.
	Duration     time.Duration `json:"-"`
	bank.Runtime `json:"-"`
}

// Jobs is the speed of each job at its default settings.
type Jobs struct {
	JobsOptions
	Jobs []Job `json:"jobs"`
}

// Job is one measurement. A step is one sample of output, however many candidates have made it.
type Job struct {
	Job string `json:"job"`
	Timing
	bank.Info
	// Simulated marks a result from the simulated driver, whose speeds mean nothing.
	Simulated bool `json:"simulated"`
}

// RunJobs times each job from host to host, and tells progress of each as it starts. Like Run, it fails on bad output.
func RunJobs(ctx context.Context, o JobsOptions, progress func(string)) (Jobs, error) {
	// The filters are listed one by one before a bank can say whether they fit.
	const mostOutputs = 1 << 22
	if o.Outputs < 1 || o.Outputs > mostOutputs {
		return Jobs{}, fmt.Errorf("got %d outputs; there must be from 1 to %d", o.Outputs, mostOutputs)
	}
	if err := checkTiming(o.Block, o.Duration); err != nil {
		return Jobs{}, err
	}
	all := Jobs{JobsOptions: o}
	for _, task := range []task{predicting, cleaning, cancelling, identifying, mixed} {
		progress("timing " + task.name)
		job, err := task.measure(ctx, o)
		if err != nil {
			return Jobs{}, fmt.Errorf("%s: %w", task.name, err)
		}
		all.Jobs = append(all.Jobs, job)
	}
	return all, nil
}

func (k task) measure(ctx context.Context, o JobsOptions) (Job, error) {
	config := k.config(o.Outputs)
	config.Runtime, config.NoForecasts = o.Runtime, true
	b, err := bank.New(config)
	if err != nil {
		return Job{}, err
	}
	defer b.Close()
	t, err := newTrack(b, k, o.Block, Live)
	if err != nil {
		return Job{}, err
	}
	job := Job{Job: k.name, Info: b.Info()}
	if err := t.warmUp(ctx); err != nil {
		return Job{}, err
	}
	if job.Timing, err = t.time(ctx, o.Duration); err != nil {
		return Job{}, err
	}
	if job.Backend != bank.GPU {
		return job, nil
	}
	devices, err := chosenDevices(o.Devices)
	job.Simulated = slices.ContainsFunc(devices, simulated)
	return job, err
}

// find returns nil if no job of that name was timed.
func (j *Jobs) find(name string) *Job {
	if j == nil {
		return nil
	}
	if i := slices.IndexFunc(j.Jobs, func(job Job) bool { return job.Job == name }); i >= 0 {
		return &j.Jobs[i]
	}
	return nil
}

// WriteText writes a table for people to read.
func (j Jobs) WriteText(w io.Writer) error {
	fmt.Fprintf(w, "Jobs at their default settings, host to host: %d outputs, blocks of %d.\n", j.Outputs, j.Block)
	if slices.ContainsFunc(j.Jobs, func(job Job) bool { return job.Simulated }) {
		fmt.Fprintln(w, meaningless)
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "job\toutputs/s\tkernels alone\tmedian block\tlearned\tbackend")
	for _, job := range j.Jobs {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%.1f dB\t%s (%s)\n",
			job.Job, metric(job.StepsPerSecond, ""), job.kernelsAlone(), metric(job.Latency.Median, "s"), job.Gain, job.Backend, job.Detail)
	}
	return out.Flush()
}
