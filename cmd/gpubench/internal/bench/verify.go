package bench

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// VerifyOptions choose the backends and the cases.
type VerifyOptions struct {
	// Runtime narrows the backends. With no Backend, the CPU and any GPUs are checked. Threads is the number
	// of cases run at once.
	bank.Runtime
	// Small asks for the small form of the cases, which the simulated driver always gets.
	Small bool
	// Cases, if set, picks cases by name.
	Cases *regexp.Regexp
}

// Verification is the outcome of the conformance suite on each backend.
type Verification struct {
	Backends []Verdict `json:"backends"`
	// NoGPU says why no GPU was checked, when any that was present would have been.
	NoGPU string `json:"no_gpu,omitempty"`
}

// Verdict is the outcome on one instruction set or choice of devices.
type Verdict struct {
	Backend    bank.Backend `json:"backend"`
	Detail     string       `json:"detail"`
	Small      bool         `json:"small"`
	Cases      int          `json:"cases"`
	Mismatches []Mismatch   `json:"mismatches"`
	Seconds    float64      `json:"seconds"`
}

// Mismatch is a case that failed.
type Mismatch struct {
	Case  string `json:"case"`
	Error string `json:"error"`
}

// Err is nil if every case passed.
func (v Verification) Err() error {
	failed, all := 0, 0
	for _, b := range v.Backends {
		failed, all = failed+len(b.Mismatches), all+b.Cases
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, all)
	}
	return nil
}

// subject is a backend to be checked.
type subject struct {
	backend bank.Backend
	detail  string
	slow    bool
	factory backend.Factory
	leaks   leak.Factory
}

// Verify runs the conformance suite, and tells progress of each backend as it starts. Its error means that it
// could not; see Verification.Err for mismatches.
func Verify(ctx context.Context, o VerifyOptions, progress func(string)) (Verification, error) {
	var v Verification
	if o.Threads < 0 {
		return v, fmt.Errorf("got %d threads; there must be at least 1", o.Threads)
	}
	subjects, err := cpuSubjects(o.Runtime)
	if err != nil {
		return v, err
	}
	if o.Backend == "" || o.Backend == bank.GPU {
		gpus, err := gpuSubjects(o.Devices)
		if err != nil && (o.Backend == bank.GPU || len(o.Devices) > 0) {
			return v, err
		} else if err != nil {
			v.NoGPU = err.Error()
		}
		subjects = append(subjects, gpus...)
	}
	for _, s := range subjects {
		progress(fmt.Sprintf("checking %s (%s)", s.backend, s.detail))
		verdict, err := s.verify(ctx, o)
		if err != nil {
			return Verification{}, err
		}
		v.Backends = append(v.Backends, verdict)
	}
	return v, nil
}

func cpuSubjects(r bank.Runtime) (subjects []subject, err error) {
	// More than one thread, so that the division of work is checked too.
	const threads = 2
	sets := cpu.InstructionSets()
	if r.InstructionSet != "" {
		if !slices.Contains(sets, r.InstructionSet) {
			return nil, fmt.Errorf("the instruction set is %q; this processor runs %q", r.InstructionSet, sets)
		}
		sets = []string{r.InstructionSet}
	}
	add := func(on bank.Backend, set string) {
		subjects = append(subjects, subject{
			backend: on, detail: set,
			factory: func(spec backend.Spec) (backend.Backend, error) { return cpu.New(spec, threads, set), nil },
			leaks:   func(spec leak.Spec) (leak.Canceller, error) { return cpu.NewCanceller(spec, set), nil },
		})
	}
	if r.Backend == bank.Reference {
		add(bank.Reference, cpu.Float64)
	}
	if r.Backend == "" || r.Backend == bank.CPU {
		for _, set := range sets {
			add(bank.CPU, set)
		}
	}
	return subjects, nil
}

// gpuSubjects are each device alone and, if there are several, all of them in one bank.
func gpuSubjects(indices []int) (subjects []subject, err error) {
	devices, err := chosenDevices(indices)
	if err != nil {
		return nil, err
	}
	add := func(detail string, indices ...int) {
		subjects = append(subjects, subject{bank.GPU, detail, slices.ContainsFunc(devices, simulated),
			func(spec backend.Spec) (backend.Backend, error) { return gpu.New(spec, indices, 2) },
			func(spec leak.Spec) (leak.Canceller, error) { return gpu.NewCanceller(spec, indices, cpu.NewAlgebra) }})
	}
	var all []int
	for _, d := range devices {
		all = append(all, d.Index)
		add(fmt.Sprintf("%d: %s", d.Index, d.Name), d.Index)
	}
	for _, i := range indices {
		if !slices.Contains(all, i) {
			return nil, fmt.Errorf("there is no usable GPU %d; see gpubench devices", i)
		}
	}
	if len(all) > 1 {
		add(fmt.Sprintf("%d devices together", len(all)), all...)
	}
	return subjects, nil
}

// cases returns the suite for filters, and then that for cancellers.
func (s subject) cases(size conformance.Size) []conformance.Case {
	cases := conformance.Cases(size)
	for _, c := range conformance.LeakCases(size) {
		cases = append(cases, conformance.Case{Name: c.Name, Run: func(backend.Factory) error { return c.Run(s.leaks) }})
	}
	return cases
}

func (s subject) verify(ctx context.Context, o VerifyOptions) (Verdict, error) {
	v, size := Verdict{Backend: s.backend, Detail: s.detail, Small: o.Small || s.slow, Mismatches: []Mismatch{}}, conformance.Full
	if v.Small {
		size = conformance.Tiny
	}
	cases := slices.DeleteFunc(s.cases(size), func(c conformance.Case) bool {
		return o.Cases != nil && !o.Cases.MatchString(c.Name)
	})
	if len(cases) == 0 {
		return v, fmt.Errorf("no case matches %q; they have names such as %s", o.Cases, conformance.Cases(size)[0].Name)
	}

	start, errs := time.Now(), make([]error, len(cases))
	var group errgroup.Group
	group.SetLimit(cmp.Or(o.Threads, runtime.GOMAXPROCS(0)))
	for i, c := range cases {
		group.Go(func() error {
			if ctx.Err() == nil {
				errs[i] = c.Run(s.factory)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return v, err
	}
	for i, err := range errs {
		if err != nil {
			v.Mismatches = append(v.Mismatches, Mismatch{cases[i].Name, err.Error()})
		}
	}
	v.Cases, v.Seconds = len(cases), time.Since(start).Seconds()
	return v, nil
}
