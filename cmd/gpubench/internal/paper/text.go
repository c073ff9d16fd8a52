package paper

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/bank"
)

// WriteText writes the tables and sweeps for people to read.
func (r *Results) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(out, "Runs: %d. Backend: %s (%s); QKRLS and KRMC-NC in float64 on the CPU.\n", r.Runs, r.Backend, r.Detail)
	fmt.Fprintln(out, "MSE is the test error in dB, of the mean over runs and of the median run. Time is milliseconds a run.")
	if r.Simulated {
		fmt.Fprintln(out, "The device is simulated: our times are meaningless.")
	}
	for _, t := range r.Tables {
		fmt.Fprintf(out, "\n%s\n", heading("Table", t.Number, t.Title))
		fmt.Fprintln(out, "algorithm\tMSE\tpaper\tmedian\tsize\tpaper\ttime\tpaper\t")
		for _, row := range t.Rows {
			p := row.Published
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%.0f\t%d\t%.2f\t%.0f\t\n",
				printedName(row.Algorithm), phases(row.MSE), phases(p.MSE), phases(row.Median), row.Size, p.Size, 1000*row.Seconds, 1000*p.Seconds)
		}
	}

	fmt.Fprintf(out, "\n%s\nγ\tMSE\t\n", heading("Figure", "2", gammaTitle))
	for _, p := range r.Gammas {
		fmt.Fprintf(out, "%g\t%.2f\t\n", p.Gamma, p.MSE)
	}
	fmt.Fprintf(out, "The best γ is %g; the paper's is %g.\n", r.BestGamma, publishedGamma)

	fmt.Fprintf(out, "\n%s\nm\tMSE\ttime\t\n", heading("Figure", "3", featuresTitle))
	for _, p := range r.Features {
		fmt.Fprintf(out, "%d\t%.2f\t%.2f\t\n", p.Features, p.MSE, 1000*p.Seconds)
	}
	fmt.Fprintf(out, "The least m within %g dB of the best is %d; the paper's knee is at %d.\n", kneeMargin, r.Knee, publishedKnee)
	r.writeCosts(out)
	return out.Flush()
}

func (r *Results) writeCosts(out io.Writer) {
	fmt.Fprintf(out, "\n%s\nMicroseconds a step, and the size of the state, in float64 on one thread.\nsamples\t", costHeading)
	for _, c := range r.Costs {
		fmt.Fprintf(out, "%s\tstate\t", strings.ToUpper(string(c.Algorithm)))
	}
	for i, point := range r.Costs[0].Points {
		fmt.Fprintf(out, "\n%d\t", point.Samples)
		for _, c := range r.Costs {
			fmt.Fprintf(out, "%.1f\t%s\t", 1e6*c.Points[i].Seconds, humanize.IBytes(uint64(c.Points[i].Bytes)))
		}
	}
	fmt.Fprintln(out)
}

// printedName is the paper's name for an algorithm.
func printedName(a bank.Algorithm) string {
	if a == bank.KRMC {
		return "KRMC-NC"
	}
	return strings.ToUpper(string(a))
}

func phases(dB []float64) string {
	if dB == nil {
		return "N/A"
	}
	cells := make([]string, len(dB))
	for i, v := range dB {
		cells[i] = fmt.Sprintf("%.2f", v)
	}
	return strings.Join(cells, " / ")
}
