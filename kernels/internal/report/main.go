// Command report prints the compiler's figures for the step kernels in a fatbin, and fails if one is over its
// budget. It needs cuobjdump and nvdisasm on PATH.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/rffbank/rffbank/kernels/internal/sass"
)

func main() {
	page := flag.String("quoted-in", "", "check that this `file` has the table, and print nothing")
	flag.Parse()
	if err := run(flag.Arg(0), *page); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(fatbin, page string) error {
	dump := exec.Command("cuobjdump", "-res-usage", "-sass", fatbin)
	dump.Stderr = os.Stderr
	listing, err := dump.Output()
	if err != nil {
		return fmt.Errorf("disassembling %q: %w", fatbin, err)
	}
	compiled := sass.Parse(string(listing))
	if err := checkComplete(compiled); err != nil {
		return err
	}
	figures, overBudget := table(compiled), checkBudgets(compiled)
	if page == "" {
		fmt.Print(figures)
		return overBudget
	}
	text, err := os.ReadFile(page)
	if err == nil && !strings.Contains(string(text), figures) {
		err = fmt.Errorf("the kernel table in %s is out of date: replace it with the output of make kernel-report", page)
	}
	return errors.Join(overBudget, err)
}
