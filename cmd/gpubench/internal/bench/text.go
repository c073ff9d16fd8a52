package bench

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

const meaningless = "The device is simulated: these speeds are meaningless."

func (p Point) String() string {
	return fmt.Sprintf("%d filters, %d features, blocks of %d", p.Filters, p.Features, p.Block)
}

// WriteText writes the result for people to read.
func (r Result) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "bank\t%s, %v, %d lags, %s signals\n", r.Algorithm, r.Point, r.Lags, r.Signal)
	fmt.Fprintf(out, "backend\t%s\n", r.backend())
	if r.Reason != "" {
		fmt.Fprintf(out, "no GPU\t%s\n", r.Reason)
	}
	fmt.Fprintf(out, "speed\t%s steps a second, host to host\n", metric(r.StepsPerSecond, ""))
	if r.KernelStepsPerSecond > 0 {
		fmt.Fprintf(out, "kernels alone\t%s steps a second, %s of their roofline\n", metric(r.KernelStepsPerSecond, ""), percent(r.Roofline.KernelShare))
	}
	if line := r.Roofline; line != nil {
		fmt.Fprintf(out, "roofline\t%s of %s steps a second, bound by %s\n", percent(line.Share), metric(line.StepsPerSecond, ""), line.Bound)
	}
	fmt.Fprintf(out, "a block\t%s least, %s median, %s at the 99th percentile, of %d\n",
		metric(r.Latency.Least, "s"), metric(r.Latency.Median, "s"), metric(r.Latency.P99, "s"), r.Blocks)
	fmt.Fprintf(out, "a filter\t%s\n", size(r.BytesPerFilter))
	fmt.Fprintf(out, "learned\t%.1f dB\n", r.Gain)
	if r.Simulated {
		fmt.Fprintln(out, meaningless)
	}
	return out.Flush()
}

func (r Result) backend() string {
	return fmt.Sprintf("%s (%s) on %s", r.Backend, r.Detail, r.Hardware)
}

// WriteText writes a table with a row for each point.
func (s Sweep) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, r := range s.Results {
		if i == 0 {
			fmt.Fprintf(out, "%s, %d lags, %s signals; %s on %s\n", r.Algorithm, r.Lags, r.Signal, r.Backend, r.Hardware)
			if r.Simulated {
				fmt.Fprintln(out, meaningless)
			}
			fmt.Fprintln(out, "filters\tfeatures\tblock\tbackend\tsteps/s\tkernels alone\troofline\tbound\tmedian block\t99th\ta filter\t")
		}
		share, bound := "-", "-"
		if r.Roofline != nil {
			share, bound = percent(r.Roofline.Share), r.Roofline.Bound
		}
		fmt.Fprintf(out, "%d\t%d\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t\n", r.Filters, r.Features, r.Block, r.Backend, metric(r.StepsPerSecond, ""),
			r.kernelsAlone(), share, bound, metric(r.Latency.Median, "s"), metric(r.Latency.P99, "s"), size(r.BytesPerFilter))
	}
	for _, f := range s.Failures {
		fmt.Fprintf(out, "FAILED %v: %s\n", f.Point, f.Error)
	}
	return out.Flush()
}

// WriteText writes a line for each backend and each mismatch.
func (v Verification) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, b := range v.Backends {
		word, cases := "ok", "cases"
		if len(b.Mismatches) > 0 {
			word = "FAILED"
		}
		if b.Small {
			cases = "small cases"
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%d of %d %s passed in %.1f s\n", word, b.Backend, b.Detail, b.Cases-len(b.Mismatches), b.Cases, cases, b.Seconds)
		for _, m := range b.Mismatches {
			fmt.Fprintf(out, "  %s: %s\n", m.Case, m.Error)
		}
	}
	if v.NoGPU != "" {
		fmt.Fprintln(out, "No GPU was checked:", v.NoGPU)
	}
	return out.Flush()
}

// WriteText writes a paragraph for the processor and for each GPU.
func (h Hardware) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "CPU: %s, %d threads\n", h.Processor, h.Threads)
	for _, set := range h.InstructionSets {
		fmt.Fprintf(out, "  %s\t%s multiply-adds a second on one core\n", set.Name, metric(set.MultiplyAdds, ""))
	}
	for _, g := range h.GPUs {
		fmt.Fprintf(out, "GPU %d: %s, compute capability %s, %d multiprocessors, driver for CUDA %s\n", g.Index, g.Name, g.Capability, g.Multiprocessors, g.Driver)
		if g.Unusable != "" {
			fmt.Fprintf(out, "  unusable\t%s\n", g.Unusable)
			continue
		}
		fmt.Fprintf(out, "  arithmetic\t%s multiply-adds a second\n", metric(g.MultiplyAdds, ""))
		fmt.Fprintf(out, "  memory\t%s, with %s free of %s\n", metric(g.MemoryBytes, "B/s"), size(float64(g.FreeMemory)), size(float64(g.TotalMemory)))
		fmt.Fprintf(out, "  link\t%s each way\n", metric(g.LinkBytes, "B/s"))
		if g.Simulated {
			fmt.Fprintln(out, " ", meaningless)
		}
	}
	if h.NoGPU != "" {
		fmt.Fprintln(out, "No GPU can be used:", h.NoGPU)
	}
	return out.Flush()
}

// metric gives three figures and a prefix, such as 4.25 M.
func metric(v float64, unit string) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	scaled, prefix := humanize.ComputeSI(rounded)
	return strings.TrimSpace(fmt.Sprintf("%.3g %s%s", scaled, prefix, unit))
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func size(bytes float64) string { return humanize.IBytes(uint64(bytes)) }
