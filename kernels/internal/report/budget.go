package main

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// mostInstructions is the budget of the headline kernel for one step.
const mostInstructions = 600

var (
	headline      = launch.Variant{Model: launch.Chip, Features: 64, Threads: 32, Lines: launch.ShortLine}
	architectures = []string{"sm_75", "sm_80", "sm_90"}
)

// checkComplete also notices a listing that was not understood.
func checkComplete(compiled map[sass.Key]*sass.Kernel) error {
	for _, arch := range architectures {
		for _, v := range launch.Variants() {
			if k := compiled[sass.Key{Arch: arch, Name: v.Name()}]; k == nil || k.Registers == 0 || len(k.Code) == 0 {
				return fmt.Errorf("the fatbin has no %s for %s", v.Name(), arch)
			}
		}
	}
	return nil
}

func checkBudgets(compiled map[sass.Key]*sass.Kernel) error {
	var errs []error
	for key, k := range compiled {
		if k.LocalBytes > 0 {
			errs = append(errs, fmt.Errorf("%s for %s has %d bytes of spills or other local memory", key.Name, key.Arch, k.LocalBytes))
		}
	}
	// Each thread has this many elements of R, and each takes a multiply-add in the update and one in the product.
	least := 2 * headline.Features * headline.Features / headline.Threads
	for _, c := range cards {
		if _, n := compiled[sass.Key{Arch: c.arch, Name: headline.Name()}].StepLoop(); n < least || n > mostInstructions {
			errs = append(errs, fmt.Errorf("a step of %s for %s counts as %d instructions, and must be from %d to %d",
				headline.Name(), c.arch, n, least, mostInstructions))
		}
	}
	return errors.Join(errs...)
}
