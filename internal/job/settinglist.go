package job

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/setting"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// reportHeading names the run in its report.
func (m *channelModel) reportHeading() report.Run {
	s := m.runner.spec
	return report.Run{Title: cmp.Or(s.Title, filepath.Base(phrase.Path(s.Input, "standard input"))), Settings: m.listSettings()}
}

// listSettings returns how a model ran, for its report. It leaves out what the algorithm does not use.
func (m *channelModel) listSettings() []report.Setting {
	c := &m.config
	list := []report.Setting{{Name: "backend", Value: fmt.Sprintf("%s (%s)", m.info.Backend, m.info.Detail)}}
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
		add(string(message.FieldOf(s.Name)), func(f bank.Filter) string {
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
