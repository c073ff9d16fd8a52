package main

import (
	"errors"
	"regexp"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cmd/gpubench/internal/bench"
)

type verifyCommand struct {
	Backend        string         `default:"all" enum:"all,cpu,gpu,reference" placeholder:"NAME" help:"all (the CPU and any GPUs), cpu, gpu or reference. With gpu, finding none is a failure."`
	InstructionSet string         `placeholder:"NAME" help:"avx512, avx2, neon or portable (each that the processor has)."`
	Devices        []int          `placeholder:"N" help:"The GPUs to check, such as 0,1 (all)."`
	Threads        int            `placeholder:"N" help:"Cases to run at once (one a core)."`
	Small          bool           `help:"Run a small form of the cases, as the simulated driver always does."`
	Cases          *regexp.Regexp `placeholder:"REGEXP" help:"Run only the cases whose names match, such as ^hard."`
}

func (c *verifyCommand) Run(s *session) error {
	on := bank.Runtime{Threads: c.Threads, InstructionSet: c.InstructionSet, Devices: c.Devices}
	if c.Backend != "all" {
		on.Backend = bank.Backend(c.Backend)
	}
	v, err := bench.Verify(s.ctx, bench.VerifyOptions{Runtime: on, Small: c.Small, Cases: c.Cases}, s.progress)
	if err != nil {
		return err
	}
	return errors.Join(s.print(v), v.Err())
}

type devicesCommand struct{}

func (devicesCommand) Run(s *session) error {
	h, err := bench.Survey()
	if err != nil {
		return err
	}
	return s.print(h)
}
