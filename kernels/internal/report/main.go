// Command report prints figures for the kernels in a fatbin, and fails if one is over its budget.
// It needs cuobjdump and nvdisasm on PATH.
//
//	report FATBIN registers       the compiler's figures
//	report FATBIN rates           the rates that the timing model gives the step kernels
//	report FATBIN profile KERNEL  where the model's time goes in one of those
//	report FATBIN jobs            the rates that it gives whole jobs, from host to host
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

func main() {
	page := flag.String("quoted-in", "", "also check that this `file` has the table")
	flag.Parse()
	table, err := run(flag.Arg(0), flag.Arg(1), flag.Arg(2))
	fmt.Print(table)
	if err == nil && *page != "" {
		err = checkQuoted(table, *page)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(fatbin, command, kernel string) (string, error) {
	if command == "registers" {
		compiled, err := dump(fatbin)
		if err != nil {
			return "", err
		}
		if err := checkCompiled(compiled); err != nil {
			return "", err
		}
		return registers(compiled), nil
	}
	all, err := workloads()
	if err != nil {
		return "", err
	}
	compiled, err := disassemble(fatbin, all)
	if err != nil {
		return "", err
	}
	switch command {
	case "rates":
		return rates(compiled, all)
	case "jobs":
		return (&model{compiled, map[string]stepTime{}}).jobRates()
	case "profile":
		return profileOf(kernel, compiled, all)
	}
	return "", fmt.Errorf("the command is %q, and must be registers, rates, profile or jobs", command)
}

// disassemble returns the H100's code for some workloads, for the arbiters and for cancel's targets.
func disassemble(fatbin string, all []workload) (map[sass.Key]*sass.Kernel, error) {
	names := append(launch.ArbiterKernels[:], launch.TargetsKernel)
	for _, w := range all {
		names = append(names, w.variant.Name())
	}
	compiled, err := dump(fatbin, "-sass", "-arch", h100.arch, "-fun", strings.Join(names, ","))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if compiled[sass.Key{Arch: h100.arch, Name: name}] == nil {
			return nil, fmt.Errorf("%s has no %s for %s: run make fatbin", fatbin, name, h100.arch)
		}
	}
	return compiled, nil
}

func dump(fatbin string, options ...string) (map[sass.Key]*sass.Kernel, error) {
	command := exec.Command("cuobjdump", append(options, "-res-usage", fatbin)...)
	command.Stderr = os.Stderr
	listing, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("reading %q with cuobjdump: %w", fatbin, err)
	}
	return sass.Parse(string(listing)), nil
}

func checkQuoted(table, page string) error {
	text, err := os.ReadFile(page)
	if err == nil && !strings.Contains(string(text), table) {
		return errors.New("the table in " + page + " is out of date: replace it with the one above")
	}
	return err
}
