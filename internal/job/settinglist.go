package job

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/report"
)

// listSettings returns how a model ran, for its report. It leaves out what the algorithm does not use.
func listSettings(m *Model) []report.Setting {
	c := &m.Config
	list := []report.Setting{{Name: "backend", Value: fmt.Sprintf("%s (%s)", m.Info().Backend, m.Info().Detail)}}
	add := func(name string, of func(bank.Filter) string) {
		value := of(c.Filters[0])
		if slices.ContainsFunc(c.Filters, func(f bank.Filter) bool { return f.Settings != c.Filters[0].Settings && of(f) != value }) {
			value = "differs by channel"
		}
		if value != "" && value != "0" {
			list = append(list, report.Setting{Name: name, Value: value})
		}
	}
	add("inputs", func(f bank.Filter) string { return abridge(pick(c.Names, f.Inputs)) })
	add("algorithm", func(f bank.Filter) string { return spell(f.Algorithm) })
	add("features", func(f bank.Filter) string { return spell(f.Features) })
	add("lags", func(f bank.Filter) string { return spell(f.Lags) })
	add("bandwidth", func(f bank.Filter) string { return fmt.Sprintf("%.4g", f.Bandwidth) })
	add("forget", func(f bank.Filter) string { return spell(f.Forget) })
	add("gamma", func(f bank.Filter) string { return spell(f.Gamma) })
	add("ridge", func(f bank.Filter) string { return spell(f.Ridge) })
	add("rate", func(f bank.Filter) string { return spell(f.Rate) })
	add("threshold", func(f bank.Filter) string { return spell(f.Threshold) })
	add("spacing", func(f bank.Filter) string { return spell(f.Spacing) })
	add("min-error", func(f bank.Filter) string { return spell(f.MinError) })
	add("seed", func(f bank.Filter) string { return spell(f.Seed) })
	add("delay", func(bank.Filter) string { return spell(c.Delay) })
	if c.Textbook {
		list = append(list, report.Setting{Name: "textbook", Value: "yes"})
	}
	if c.FixedScale {
		list = append(list, report.Setting{Name: "fixed-scale", Value: "yes"})
	}
	return list
}
