package main

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

var architectures = []string{"sm_75", "sm_80", "sm_90"}

// checkCompiled wants every step kernel, and no spill in any kernel. It also notices a listing that was not understood.
func checkCompiled(compiled map[sass.Key]*sass.Kernel) error {
	var errs []error
	for _, arch := range architectures {
		for _, v := range launch.Variants() {
			if k := compiled[sass.Key{Arch: arch, Name: v.Name()}]; k == nil || k.Registers == 0 {
				errs = append(errs, fmt.Errorf("the fatbin has no %s for %s", v.Name(), arch))
			}
		}
	}
	for key, k := range compiled {
		if k.LocalBytes > 0 {
			errs = append(errs, fmt.Errorf("%s for %s has %d bytes of spills or other local memory", key.Name, key.Arch, k.LocalBytes))
		}
	}
	return errors.Join(errs...)
}
