package job

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// listSettings returns how a model ran, for its report. It leaves out what the algorithm does not use.
func listSettings(m *model) []report.Setting {
	c := &m.config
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
	add("inputs", func(f bank.Filter) string { return phrase.Names(pick.At(c.Names, f.Inputs)) })
	for _, s := range setting.TableOf[bank.Settings]() {
		add(setting.Flag(s.Name), func(f bank.Filter) string {
			if v := s.In(&f.Settings); v.CanFloat() && v.Float() > 0 {
				return fmt.Sprintf("%.6g", v.Float())
			}
			return s.Spell(&f.Settings)
		})
	}
	add("delay", func(bank.Filter) string { return fmt.Sprint(c.Delay) })
	add("mains", func(bank.Filter) string { return fmt.Sprint(c.Mains) })
	if c.Array {
		list = append(list, report.Setting{Name: "array", Value: "yes"})
	}
	if c.Textbook {
		list = append(list, report.Setting{Name: "textbook", Value: "yes"})
	}
	if c.FixedScale {
		list = append(list, report.Setting{Name: "fixed-scale", Value: "yes"})
	}
	return list
}
