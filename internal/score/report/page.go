package report

import (
	"cmp"
	_ "embed" // the page's sources
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/internal/score/summary"
)

var (
	//go:embed page/page.html
	markup string
	//go:embed page/page.css
	style template.CSS
	//go:embed page/chart.js
	chartScript template.JS
	//go:embed page/changes.js
	changesScript template.JS
	//go:embed page/damage.js
	damageScript template.JS
	//go:embed page/page.js
	pageScript template.JS

	pageTemplate = template.Must(template.New("page").Parse(markup))
)

// These bound the size of the page. Every channel is listed, but beyond maxPlotted not all have plots, and only
// the worst maxWithChanges show their largest changes.
const (
	maxPlotted     = 4096
	maxWithChanges = 1024
)

// Run is what only the caller knows about a job.
type Run struct {
	Title    string // such as the name of the input file
	Settings []Setting
	Restarts []summary.Restarts // one a channel, or nil
	// These are for clean --array. The log is illustrated and closed.
	Array  *summary.Array
	Damage *damage.Log
}

// Setting is one line of the page's table of settings.
type Setting struct{ Name, Value string }

type page struct {
	Run
	Summary summary.Summary
	Data    pageData
	Style   template.CSS
	Scripts []template.JS
}

// pageData is what the scripts read.
type pageData struct {
	Job        bank.Job    `json:"job"`
	Baseline   string      `json:"baseline"`
	Rows       int         `json:"rows"`
	SampleRate float64     `json:"sampleRate"`
	Channels   []entry     `json:"channels"` // worst first
	Damage     *damageData `json:"damage,omitempty"`
}

type entry struct {
	summary.Channel
	Unit  string `json:"unit,omitempty"`
	Plots *plots `json:"plots,omitempty"`
}

// WriteHTML writes the page for the rows so far.
func (c *Collector) WriteHTML(w io.Writer, run Run) error {
	sum := c.Summary(run.Restarts)
	sum.Array = run.Array
	data := pageData{Job: sum.Job, Baseline: sum.Baseline, Rows: sum.Rows, SampleRate: c.config.SampleRate, Damage: damageOf(run)}
	mostChanged := c.mostChanged()
	for rank, score := range sum.WorstFirst() {
		e := entry{Channel: score}
		if c.config.Units != nil {
			e.Unit = c.config.Units[score.Index]
		}
		headsPage := slices.Contains(mostChanged, score.Index)
		if headsPage || isPlotted(rank, len(sum.Channels)) {
			e.Plots = c.plots(score.Index)
			if !headsPage && rank >= maxWithChanges {
				e.Plots.Changes = nil
			}
		}
		data.Channels = append(data.Channels, e)
	}
	p := page{Run: run, Summary: sum, Data: data, Style: style, Scripts: []template.JS{chartScript, changesScript, pageScript}}
	if data.Damage != nil {
		p.Scripts = slices.Insert(p.Scripts, 0, damageScript)
	}
	if err := pageTemplate.Execute(w, p); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// mostChanged returns the channels of the changes that head the page, which need plots however well they scored.
func (c *Collector) mostChanged() []int {
	const shown = 8 // mostShown in changes.js
	if len(c.channels) <= maxWithChanges {
		return nil
	}
	channels, relative := make([]int, len(c.channels)), make([]float64, len(c.channels))
	for i := range channels {
		channels[i] = i
		all := c.allChanges(i)
		if found := all.found(); len(found) > 0 {
			relative[i] = found[0].size / all.deviation()
		}
	}
	slices.SortStableFunc(channels, func(a, b int) int { return cmp.Compare(relative[b], relative[a]) })
	return channels[:shown]
}

// isPlotted gives half of the plots to the worst channels and spreads the rest evenly up to the best.
func isPlotted(rank, channels int) bool {
	const half = maxPlotted / 2
	if rank < half {
		return true
	}
	stride := (channels - 1) / half
	return (channels-1-rank)%stride == 0
}
