package bench

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
)

// WriteText writes the hardware, every measurement in one table, the goals and how each step went.
func (c *Check) WriteText(w io.Writer) error {
	var errs []error
	fmt.Fprintln(w, "gpubench", c.Version)
	if c.Hardware != nil {
		errs = append(errs, c.Hardware.WriteText(w))
	}
	if c.Conformance != nil {
		fmt.Fprintln(w)
		errs = append(errs, c.Conformance.WriteText(w))
	}
	if all := c.measurements(); len(all.Results)+len(all.Failures) > 0 {
		fmt.Fprintln(w)
		errs = append(errs, all.WriteText(w))
	}
	if c.Jobs != nil {
		fmt.Fprintln(w)
		errs = append(errs, c.Jobs.WriteText(w))
	}

	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out)
	if r := c.Throughput; r != nil {
		fmt.Fprintf(out, "%s: %s steps a second, and %s in kernels alone\n", r.Detail, metric(r.StepsPerSecond, ""), r.kernelsAlone())
	}
	for _, name := range peers {
		if rate, ok := c.Peers[name]; ok {
			fmt.Fprintf(out, "%s: %s steps a second\n", name, metric(rate, ""))
		}
	}
	if len(c.Goals) > 0 {
		fmt.Fprintln(out, "\ngoal on an H100\taim\tmeasured\tverdict")
	}
	for _, g := range c.Goals {
		aim := fmt.Sprint("≥ ", g.AtLeast)
		if g.AtMost > 0 {
			aim = fmt.Sprint("≤ ", g.AtMost)
		}
		fmt.Fprintf(out, "%s\t%s\t%.4g\t%s\n", g.Name, aim, g.Measured, g.Verdict)
	}
	fmt.Fprintln(out)
	for _, s := range c.Steps {
		fmt.Fprintf(out, "%s\t%s\t%d s\t%s\n", s.Name, s.Status, s.Seconds, s.Reason)
	}
	if c.Passed {
		fmt.Fprintln(out, "PASSED")
	} else {
		fmt.Fprintln(out, "FAILED")
	}
	return errors.Join(append(errs, out.Flush())...)
}

// measurements puts the points of the goals after those of the sweep.
func (c *Check) measurements() (all Sweep) {
	if c.Sweep != nil {
		all.Results, all.Failures = append(all.Results, c.Sweep.Results...), c.Sweep.Failures
	}
	for _, r := range []*Result{c.Throughput, c.Bandwidth, c.Latency, c.Capacity} {
		if r != nil {
			all.Results = append(all.Results, *r)
		}
	}
	return all
}
