package cli

import (
	"github.com/rffbank/rffbank/stream"
)

// signalFlags are common to the jobs whose output is a signal.
type signalFlags struct {
	Report string `placeholder:"FILE.html" help:"Write a page with each channel's score, traces and spectra."`
	jobFlags
}

// offlineFlags are for the jobs that can use a whole recording.
type offlineFlags struct {
	Offline bool `help:"Use the whole recording for every row, in several passes. It needs a file."`
}

// errorFlags are for the jobs whose output is a prediction.
type errorFlags struct {
	Coverage   positive `placeholder:"P" help:"The share of the samples that --lower and --upper are to hold, such as 0.99."`
	Lower      string   `placeholder:"FILE" help:"Write the band's lower bound."`
	Upper      string   `placeholder:"FILE" help:"Write its upper bound."`
	Deviations string   `placeholder:"FILE" help:"Write the running deviation of each prediction's error."`
	ZScores    string   `placeholder:"FILE" help:"Write each sample less its prediction, in those deviations."`
}

func (f *errorFlags) apply(t *stream.Task, o *stream.Options) {
	t.Lower, t.Upper, t.Deviations, t.ZScores, o.Coverage = f.Lower, f.Upper, f.Deviations, f.ZScores, float64(f.Coverage)
}

type predictCommand struct {
	Horizon count      `placeholder:"H" help:"Predict each sample from those at least H rows earlier (1)."`
	Ahead   count      `placeholder:"N" help:"Write only a forecast of the N rows that follow the input's end."`
	Errors  errorFlags `embed:"" group:"errors"`
	signalFlags
}

func (c *predictCommand) Run(s *session) error {
	o := c.options(s)
	o.Horizon = int(c.Horizon)
	task := stream.Task{Job: stream.Predict, Ahead: int(c.Ahead), Report: c.Report}
	c.Errors.apply(&task, &o)
	return s.run(s.ctx, task, o, s.console)
}

type cleanCommand struct {
	Array  bool   `help:"Also judge and repair each channel from the others: pops, long gaps, clipping, noise and dead channels."`
	Events string `placeholder:"FILE" help:"List each changed sample as CSV, or with --array each stretch of damage."`
	offlineFlags
	signalFlags
}

func (c *cleanCommand) Run(s *session) error {
	return s.run(s.ctx, stream.Task{Job: stream.Clean, Array: c.Array, Offline: c.Offline, Events: c.Events, Report: c.Report}, c.options(s), s.console)
}

type cancelCommand struct {
	Ref   list     `placeholder:"CH" help:"The reference channels, which hold the interference."`
	Mains positive `placeholder:"HZ" help:"Remove hum of this frequency, and its harmonics. It needs no --ref."`
	offlineFlags
	signalFlags
}

func (c *cancelCommand) Run(s *session) error {
	task := stream.Task{Job: stream.Cancel, Inputs: string(c.Ref), Mains: float64(c.Mains), Offline: c.Offline, Report: c.Report}
	return s.run(s.ctx, task, c.options(s), s.console)
}

type identifyCommand struct {
	Input  list       `required:"" placeholder:"CH" help:"The channels that go into the system."`
	Target list       `placeholder:"CH" help:"The channels that come out of it. With --freeze the file need not have them."`
	Delay  *rowCount  `placeholder:"D" help:"Estimate the target of D rows earlier, as an equaliser must (0)."`
	Errors errorFlags `embed:"" group:"errors"`
	offlineFlags
	signalFlags
}

func (c *identifyCommand) Run(s *session) error {
	o := c.options(s)
	o.Delay = (*int)(c.Delay)
	task := stream.Task{Job: stream.Identify, Inputs: string(c.Input), Targets: string(c.Target), Offline: c.Offline, Report: c.Report}
	c.Errors.apply(&task, &o)
	return s.run(s.ctx, task, o, s.console)
}

type classifyCommand struct {
	Label   list     `placeholder:"CH" help:"The columns of labels, numbers or text. The others are features. With --freeze the file need not have them."`
	Classes []string `placeholder:"A,B" help:"The two classes, for a file that shows only one (the file's, in rising order)."`
	Scores  bool     `help:"Write scores in place of labels: above 0 is the second class."`
	Report  string   `placeholder:"FILE.html" help:"Write a page with each confusion table and learning curve."`
	jobFlags
}

func (c *classifyCommand) Run(s *session) error {
	task := stream.Task{Job: stream.Classify, Targets: string(c.Label), Classes: c.Classes, Scores: c.Scores, Report: c.Report}
	return s.run(s.ctx, task, c.options(s), s.console)
}
