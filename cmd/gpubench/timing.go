package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/rffbank/rffbank/cmd/gpubench/internal/bench"
)

type runCommand struct {
	Filters  int `default:"4096" help:"Filters in the bank, each with a channel of its own."`
	Features int `default:"64" help:"Cosines and linear terms a filter."`
	Block    int `default:"256" help:"Rows stepped in one call."`
	timingFlags
}

func (c *runCommand) Run(s *session) error {
	r, err := bench.Run(s.ctx, bench.Point{Filters: c.Filters, Features: c.Features, Block: c.Block}, c.options())
	if err != nil {
		return err
	}
	return s.print(r)
}

type sweepCommand struct {
	Filters  []int  `default:"256,4096" placeholder:"N" help:"Numbers of filters (256,4096)."`
	Features []int  `default:"16,32,64,128" placeholder:"N" help:"Numbers of features (16,32,64,128)."`
	Block    []int  `default:"1,16,256" placeholder:"N" help:"Rows stepped in one call (1,16,256)."`
	Chart    string `placeholder:"FILE.png" help:"Also draw speed against features."`
	timingFlags
}

func (c *sweepCommand) Validate() error {
	if c.Chart != "" && !strings.EqualFold(filepath.Ext(c.Chart), ".png") {
		return fmt.Errorf("--chart is %q; the chart is a PNG file, so its name must end in .png", c.Chart)
	}
	return nil
}

func (c *sweepCommand) Run(s *session) error {
	sweep, err := bench.RunSweep(s.ctx, bench.Grid(c.Filters, c.Features, c.Block), c.options(), s.progress)
	if err != nil {
		return err
	}
	err = errors.Join(s.print(sweep), sweep.Err())
	if c.Chart != "" && len(sweep.Results) > 0 {
		err = errors.Join(err, sweep.SaveChart(c.Chart))
	}
	return err
}

type jobsCommand struct {
	Outputs  int           `default:"4096" help:"Channels that each job filters."`
	Block    int           `default:"256" help:"Rows stepped in one call."`
	Duration time.Duration `default:"1s" help:"Least time to spend in each job's timed blocks."`
	runtimeFlags
}

func (c *jobsCommand) Run(s *session) error {
	o := bench.JobsOptions{Outputs: c.Outputs, Block: c.Block, Duration: c.Duration, Runtime: c.runtime()}
	jobs, err := bench.RunJobs(s.ctx, o, s.progress)
	if err != nil {
		return err
	}
	return s.print(jobs)
}

type hostCommand struct {
	Channels int           `default:"65536" help:"Channels in the bank."`
	Block    int           `default:"256" help:"Rows stepped in one call."`
	Threads  int           `default:"1" help:"Threads that the bank may use. The copy that it is set against has one."`
	Duration time.Duration `default:"500ms" help:"Least time to spend on each job."`
}

func (c *hostCommand) Run(s *session) error {
	h, err := bench.MeasureHost(s.ctx, bench.HostOptions(*c), s.progress)
	if err != nil {
		return err
	}
	return s.print(h)
}
