package bench

import (
	"maps"
	"slices"
)

// Goal is a figure that the GPU backend aims at on an H100, beside the measured one.
type Goal struct {
	Name     string  `json:"name"`
	Measured float64 `json:"measured"`
	// One of AtLeast and AtMost is set.
	AtLeast float64 `json:"at_least,omitempty"`
	AtMost  float64 `json:"at_most,omitempty"`
	// Verdict is "met" or "missed", or "not judged" at another size or on the simulated driver.
	Verdict string `json:"verdict"`
}

// These are the sizes of bank at which the goals are judged.
const narrowBank, wideBank, hugeBank = 4096, 65536, 1_000_000

// goals leaves out those whose steps gave nothing.
func (c *Check) goals() []Goal {
	goals := []Goal{}
	add := func(judged bool, g Goal) {
		switch {
		case !judged:
			g.Verdict = "not judged"
		case g.Measured >= g.AtLeast && (g.AtMost == 0 || g.Measured <= g.AtMost):
			g.Verdict = "met"
		default:
			g.Verdict = "missed"
		}
		goals = append(goals, g)
	}
	if r := c.Throughput; r != nil {
		judged := r.onHardwareWith(wideBank)
		add(judged, Goal{Name: "billion steps a second, host to host", Measured: r.StepsPerSecond / 1e9, AtLeast: 1.5})
		if rates := slices.Collect(maps.Values(c.Peers)); len(rates) > 0 {
			add(judged, Goal{Name: "times the fastest peer that ran", Measured: r.StepsPerSecond / slices.Max(rates), AtLeast: 15})
		}
		if clean := c.Jobs.find(cleaning.name); clean != nil {
			add(judged, Goal{Name: "percent of predict's speed in clean", Measured: 100 * clean.StepsPerSecond / r.StepsPerSecond, AtLeast: 80})
		}
		if cancel := c.Jobs.find(cancelling.name); cancel != nil {
			add(judged, Goal{Name: "billion outputs a second in cancel", Measured: cancel.StepsPerSecond / 1e9, AtLeast: 2})
		}
	}
	if r := c.Bandwidth; r != nil && r.Roofline != nil {
		add(r.onHardwareWith(wideBank), Goal{Name: "percent of the bandwidth, blocks of one", Measured: 100 * r.Roofline.Share, AtLeast: 70})
	}
	if r := c.Latency; r != nil {
		add(r.onHardwareWith(narrowBank), Goal{Name: "µs a call, median, blocks of one", Measured: 1e6 * r.Latency.Median, AtMost: 150})
	}
	if r := c.Capacity; r != nil {
		add(r.onHardwareWith(hugeBank), Goal{Name: "GiB for a million filters", Measured: hugeBank * r.BytesPerFilter / (1 << 30), AtMost: 20})
	}
	return goals
}

func (r *Result) onHardwareWith(filters int) bool { return !r.Simulated && r.Filters == filters }
