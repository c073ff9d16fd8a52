package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/kernels/internal/sass"
	"github.com/rffbank/rffbank/kernels/internal/timing"
)

var assumptions = [...]timing.Assumptions{timing.Optimistic, timing.Pessimistic, timing.NarrowBanks}

// pessimistic is the place of timing.Pessimistic in assumptions.
const pessimistic = 1

// estimate is what the timing model makes of a workload.
type estimate struct {
	workload
	path    []sass.Visit
	warps   int
	results [len(assumptions)]timing.Result
}

func newEstimate(w workload, k *sass.Kernel) (e estimate, err error) {
	e = estimate{workload: w, warps: w.residentWarps(hopper, k)}
	if e.path, err = w.path(k); err != nil {
		return e, err
	}
	for i, a := range assumptions {
		if e.results[i], err = timing.Run(e.path, e.warps, a); err != nil {
			return e, err
		}
	}
	return e, nil
}

// rate is in billions of steps a second.
func (e *estimate) rate(assumption int) float64 {
	wave := e.warps * e.variant.BlockFilters() * h100.multiprocessors
	return float64(wave) * h100.hertz / e.results[assumption].Cycles / 1e9
}

func (e *estimate) checkRate() error {
	if rate := e.rate(pessimistic); !(rate >= e.least) {
		return fmt.Errorf("%v is modelled at %.3f billion steps a second, and is held to %g", e.workload, rate, e.least)
	}
	return nil
}

// rates returns the table of modelled rates in Markdown, and an error if any is too low.
func rates(compiled map[sass.Key]*sass.Kernel, all []workload) (string, error) {
	var b strings.Builder
	b.WriteString("| Kernel | Features | Lags | Instructions a step |")
	for _, a := range assumptions {
		fmt.Fprintf(&b, " %s |", a.Name)
	}
	b.WriteString(" Held to |\n|---|---|---|---|---|---|---|---|\n")
	var errs []error
	for _, w := range all {
		e, err := newEstimate(w, compiled[sass.Key{Arch: h100.arch, Name: w.variant.Name()}])
		if err != nil {
			return "", fmt.Errorf("%v: %w", w, err)
		}
		fmt.Fprintf(&b, "| `%s` | %d | %d | %d |", w.variant.Name(), w.shape.Features(), len(w.shape.Taps), len(e.path)/w.variant.BlockFilters())
		for i := range assumptions {
			fmt.Fprintf(&b, " %.2f |", e.rate(i))
		}
		fmt.Fprintf(&b, " %g |\n", w.least)
		errs = append(errs, e.checkRate())
	}
	return b.String(), errors.Join(errs...)
}

// profileOf lists a kernel's path, with the way of each branch and the cycles that a warp waits for each instruction.
func profileOf(kernel string, compiled map[sass.Key]*sass.Kernel, all []workload) (string, error) {
	i := slices.IndexFunc(all, func(w workload) bool { return w.variant.Name() == kernel })
	if i < 0 {
		return "", fmt.Errorf("%q is not in the table of modelled rates", kernel)
	}
	e, err := newEstimate(all[i], compiled[sass.Key{Arch: h100.arch, Name: kernel}])
	if err != nil {
		return "", err
	}
	w, r := new(strings.Builder), e.results[pessimistic]
	fmt.Fprintln(w, "stall  waited for")
	for i, v := range e.path {
		line := fmt.Sprintf("%5d  %10.0f  %v", v.Stall, r.Waits[i], v.Instruction)
		if v.Why != "" {
			line += fmt.Sprintf("    taken: %t, %s", v.Jumps, v.Why)
		}
		fmt.Fprintln(w, line)
	}
	fmt.Fprintf(w, "%v: %d instructions a pass, %d resident warps.\n", e.workload, len(e.path), e.warps)
	fmt.Fprintf(w, "Pessimistic model: %.3f billion steps a second. Schedulers are busy %.0f%% of the time, and the data path %.0f%%.\n",
		e.rate(pessimistic), 100*r.Issuing, 100*r.Transferring)
	return w.String(), nil
}
