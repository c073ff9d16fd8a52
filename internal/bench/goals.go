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

// goals leaves out those whose steps gave nothing.
func (c *Check) goals() []Goal {
	goals := []Goal{}
	add := func(r *Result, filters int, g Goal) {
		switch {
		case r.Simulated || r.Filters != filters:
			g.Verdict = "not judged"
		case g.Measured >= g.AtLeast && (g.AtMost == 0 || g.Measured <= g.AtMost):
			g.Verdict = "met"
		default:
			g.Verdict = "missed"
		}
		goals = append(goals, g)
	}
	if r := c.Throughput; r != nil {
		add(r, 65536, Goal{Name: "billion steps a second, host to host", Measured: r.StepsPerSecond / 1e9, AtLeast: 1})
		if rates := slices.Collect(maps.Values(c.Peers)); len(rates) > 0 {
			add(r, 65536, Goal{Name: "times the fastest peer that ran", Measured: r.StepsPerSecond / slices.Max(rates), AtLeast: 10})
		}
	}
	if r := c.Bandwidth; r != nil && r.Roofline != nil {
		add(r, 65536, Goal{Name: "percent of the bandwidth, blocks of one", Measured: 100 * r.Roofline.Share, AtLeast: 70})
	}
	if r := c.Latency; r != nil {
		add(r, 4096, Goal{Name: "µs a call, median, blocks of one", Measured: 1e6 * r.Latency.Median, AtMost: 150})
	}
	if r := c.Capacity; r != nil {
		add(r, 1e6, Goal{Name: "GiB for a million filters", Measured: 1e6 * r.BytesPerFilter / (1 << 30), AtMost: 20})
	}
	return goals
}
