package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

type result struct {
	bank.Info
	Rows    int     `json:"rows"`
	Signals []score `json:"signals"`
	Report  string  `json:"report,omitempty"`
	// These are for clean --array.
	Repairs     []repair `json:"repairs"`
	ArrayReport string   `json:"array_report,omitempty"`

	channels int
}

// score holds errors against the undamaged signal over the second half, in dB of its variance. Each is the
// median of a kind's channels.
type score struct {
	Name      string  `json:"name"`
	Damaged   float64 `json:"damaged_db"`
	Cleaned   float64 `json:"cleaned_db"`
	LinearRLS float64 `json:"linear_rls_db"`
	Predicted float64 `json:"predicted_db"`
}

// measure scores the kind whose channels start at first.
func measure(name string, channels []channel, first int, cleaned, predicted []float32, lags int) score {
	median := func(estimate func(c int) []float64) float64 {
		errors := make([]float64, perKind)
		for i := range errors {
			truth := channels[first+i].truth[rows/2:]
			// The truth goes first because ErrorDB skips what is missing from its second argument.
			errors[i] = baseline.ErrorDB(truth, estimate(first + i)[rows/2:]) - 10*math.Log10(stat.Variance(truth, nil))
		}
		slices.Sort(errors)
		return stat.Quantile(0.5, stat.Empirical, errors, nil)
	}
	return score{
		Name:      name,
		Damaged:   median(func(c int) []float64 { return channels[c].damaged }),
		Cleaned:   median(func(c int) []float64 { return synth.Channel(cleaned, len(channels), c) }),
		LinearRLS: median(func(c int) []float64 { return baseline.RLS{Lags: lags, Forget: 0.999}.Predict(channels[c].damaged) }),
		Predicted: median(func(c int) []float64 { return synth.Channel(predicted, len(channels), c) }),
	}
}

func (r result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d channels of %d samples: %g%% are hit by impulses, %g%% are lost, and one channel is dead.\n",
		r.channels, r.Rows, 100*damage.Impulses, 100*damage.Gaps)
	text.WriteString("Error against the undamaged signal, in dB of its variance (lower is better):\n\n")
	fmt.Fprintf(&text, "%33s%33s\n", "clean", "predict")
	fmt.Fprintf(&text, "%-14s%10s%9s%9s%16s%9s%9s\n", "", "damaged", "cleaned", "gain", "linear RLS", "bank", "gain")
	for _, s := range r.Signals {
		fmt.Fprintf(&text, "  %-12s%10.1f%9.1f%+9.1f%16.1f%9.1f%+9.1f\n",
			s.Name, s.Damaged, s.Cleaned, s.Damaged-s.Cleaned, s.LinearRLS, s.Predicted, s.LinearRLS-s.Predicted)
	}
	writeRepairs(&text, r.Repairs)
	if r.Report != "" {
		fmt.Fprintf(&text, "\nEach channel's traces, spectra and learning curve are in %s\n", r.Report)
		fmt.Fprintf(&text, "The array's map of damage, and its repairs before and after, are in %s\n", r.ArrayReport)
	}
	text.WriteString("On a file of your own, try: rffbank clean FILE -o cleaned.csv --report report.html\n")
	return text.String()
}
