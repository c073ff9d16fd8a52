package main

import (
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cmd/gpubench/internal/bench"
)

// runtimeFlags say where a bank runs.
type runtimeFlags struct {
	Backend        string `default:"auto" enum:"auto,cpu,gpu,reference" placeholder:"NAME" help:"auto (the GPU if it can, else the CPU), cpu, gpu or reference."`
	Threads        int    `placeholder:"N" help:"Threads that filter (one a core)."`
	InstructionSet string `placeholder:"NAME" help:"avx512, avx2, neon or portable (the best that the processor has)."`
	Devices        []int  `placeholder:"N" help:"The GPUs to use, such as 0,1 (all)."`
}

func (f *runtimeFlags) runtime() bank.Runtime {
	return bank.Runtime{Backend: bank.Backend(f.Backend), Threads: f.Threads, InstructionSet: f.InstructionSet, Devices: f.Devices}
}

// timingFlags are common to the commands that time a bank.
type timingFlags struct {
	Lags      int           `default:"8" help:"Samples of its channel that a filter reads."`
	Algorithm string        `default:"rffccg" placeholder:"NAME" help:"Any that rffbank takes (rffccg)."`
	Signal    string        `default:"live" enum:"live,silent,fading" placeholder:"NAME" help:"What the channels do after the warm-up: live (the default), silent or fading."`
	Duration  time.Duration `default:"1s" help:"Least time to spend in timed blocks."`
	runtimeFlags
}

func (f *timingFlags) options() bench.Options {
	return bench.Options{
		Algorithm: bank.Algorithm(f.Algorithm), Lags: f.Lags, Signal: bench.Signal(f.Signal), Duration: f.Duration, Runtime: f.runtime(),
	}
}
