package cli

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/stream"
)

type tuneCommand struct {
	Predict  tunePredictCommand  `cmd:"" help:"Find each channel's best --settings for predict."`
	Clean    tuneCleanCommand    `cmd:"" help:"Find each channel's best --settings for clean."`
	Cancel   tuneCancelCommand   `cmd:"" help:"Find each channel's best --settings for cancel."`
	Identify tuneIdentifyCommand `cmd:"" help:"Find each channel's best --settings for identify."`
	Classify tuneClassifyCommand `cmd:"" help:"Find each label column's best --settings for classify."`
}

// tuneFlags are common to every task that can be tuned.
type tuneFlags struct {
	Output string `short:"o" required:"" placeholder:"FILE.json" help:"The settings file to write, or - for standard output."`
	channelFlags
	Rows    count        `placeholder:"N" help:"Tune on this many of the first rows (20,000, or down to 2000 if there are hundreds of channels)."`
	Effort  positive     `placeholder:"X" help:"Multiplies the most work that the search may do, from 0.01 to 1000 (1)."`
	Filters filterFlags  `embed:"" group:"held"`
	Backend backendFlags `embed:"" group:"run"`
	inputFlags
}

func (f *tuneFlags) Validate() error {
	if f.Effort != 0 && (f.Effort < 0.01 || f.Effort > 1000) {
		return fmt.Errorf("--effort is %v; it must be from 0.01 to 1000", f.Effort)
	}
	return nil
}

func (f *tuneFlags) tuner() command.Tuner {
	return command.Tuner{Rows: int(f.Rows), Effort: float64(f.Effort)}
}

func (f *tuneFlags) options(s *session) stream.Options {
	o := stream.Options{Input: f.In, Read: f.read(s), Channels: string(f.Channels), Output: f.Output}
	o.Write.Stdout = s.stdout
	f.Filters.apply(&o)
	f.Backend.apply(&o)
	return o
}

type tunePredictCommand struct {
	Horizon count `placeholder:"H" help:"Tune for predicting H rows ahead (1)."`
	tuneFlags
}

func (c *tunePredictCommand) Run(s *session) error {
	o := c.options(s)
	o.Horizon = int(c.Horizon)
	return c.tuner().Run(s.ctx, stream.Task{Job: stream.Predict}, o, s.console)
}

type tuneCleanCommand struct {
	tuneFlags
}

func (c *tuneCleanCommand) Run(s *session) error {
	return c.tuner().Run(s.ctx, stream.Task{Job: stream.Clean}, c.options(s), s.console)
}

type tuneCancelCommand struct {
	Ref list `required:"" placeholder:"CH" help:"The reference channels, which hold the interference."`
	tuneFlags
}

func (c *tuneCancelCommand) Run(s *session) error {
	return c.tuner().Run(s.ctx, stream.Task{Job: stream.Cancel, Inputs: string(c.Ref)}, c.options(s), s.console)
}

type tuneIdentifyCommand struct {
	Input  list      `required:"" placeholder:"CH" help:"The channels that go into the system."`
	Target list      `required:"" placeholder:"CH" help:"The channels that come out of it."`
	Delay  *rowCount `placeholder:"D" help:"Tune for estimating the target of D rows earlier (0)."`
	tuneFlags
}

func (c *tuneIdentifyCommand) Run(s *session) error {
	if c.Input == "" || c.Target == "" {
		return errors.New("--input or --target is empty; name the channels that go into the system, and those that come out")
	}
	o := c.options(s)
	o.Delay = (*int)(c.Delay)
	return c.tuner().Run(s.ctx, stream.Task{Job: stream.Identify, Inputs: string(c.Input), Targets: string(c.Target)}, o, s.console)
}

type tuneClassifyCommand struct {
	Label   list     `required:"" placeholder:"CH" help:"The columns of labels, numbers or text. The others are features."`
	Classes []string `placeholder:"A,B" help:"The two classes, for a file that shows only one (the file's, in rising order)."`
	tuneFlags
}

func (c *tuneClassifyCommand) Run(s *session) error {
	return c.tuner().Run(s.ctx, stream.Task{Job: stream.Classify, Targets: string(c.Label), Classes: c.Classes}, c.options(s), s.console)
}
