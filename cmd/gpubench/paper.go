package main

import (
	"os"

	"github.com/rffbank/rffbank/cmd/gpubench/internal/paper"
)

type paperCommand struct {
	Runs        int    `default:"50" help:"Monte Carlo runs of each experiment."`
	Seed        uint32 `placeholder:"N" help:"Picks the noise and the random features (0)."`
	Figures     string `default:"paper-figures" placeholder:"DIR" help:"Where to draw the figures (paper-figures)."`
	CostSamples int    `default:"2000" help:"The most samples at which time and memory are measured."`
	runtimeFlags
}

func (c *paperCommand) Run(s *session) error {
	options := paper.Options{Runs: c.Runs, Seed: c.Seed, CostSamples: c.CostSamples, Runtime: c.runtime(), Progress: s.progress}
	results, err := paper.Run(s.ctx, options)
	if err != nil {
		return err
	}
	// The tables are printed first, so that they are not lost if the figures cannot be written.
	if err := s.print(results); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Figures, 0o777); err != nil {
		return err
	}
	if err := results.WriteFigures(c.Figures); err != nil {
		return err
	}
	s.progress("The figures are in " + c.Figures)
	return nil
}
