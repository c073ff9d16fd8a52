package job

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/internal/summary"
)

// Outcome is what every job reports besides its score. docs/command-line.md promises its JSON keys.
type Outcome struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	// State is the checkpoint that was saved, if any.
	State string `json:"state,omitempty"`
	bank.Info
	Resumed        bool              `json:"resumed"`
	Interrupted    bool              `json:"interrupted"`
	Seconds        float64           `json:"seconds"`
	StepsPerSecond float64           `json:"steps_per_second"`
	Losses         []signalfile.Loss `json:"losses,omitempty"`
	Warnings       []string          `json:"warnings,omitempty"`
}

// Outcome describes a job whose files are committed.
func (o *Options) Outcome(m *Model, flow Flow, written signalfile.Report, console *Console) Outcome {
	// A coarse clock can measure no time at all, and JSON has no infinity.
	seconds := max(flow.Elapsed, 1).Seconds()
	return Outcome{
		Input: o.Input, Output: o.Output, State: m.SaveTo, Info: m.Info(), Resumed: m.Resumed, Interrupted: flow.Interrupted,
		Seconds: seconds, StepsPerSecond: float64(flow.Rows) * float64(len(m.Config.Filters)) / seconds,
		Losses: written.Losses, Warnings: console.Warnings(),
	}
}

// Footer is a line that lists the files written, among them the job's others, and the speed.
func (o Outcome) Footer(others ...string) string {
	files := []string{spellStream(o.Output, "standard output")}
	for _, path := range append(others, o.State) {
		if path != "" {
			files = append(files, path)
		}
	}
	return fmt.Sprintf("Wrote %s in %.2f s (%s).\n", strings.Join(files, ", "), o.Seconds, humanize.SIWithDigits(o.StepsPerSecond, 1, "steps/s"))
}

func spellStream(path, stream string) string {
	if path == standardStream {
		return stream
	}
	return path
}

// Result is what Run prints.
type Result struct {
	Outcome
	Events   string    `json:"events,omitempty"`
	Report   string    `json:"report,omitempty"`
	Triggers []Trigger `json:"triggers,omitempty"`
	summary.Summary
}

func (r *Result) String() string {
	table := r.Table()
	if r.Job == Identify && r.Total.Missing == r.Total.Samples {
		table = fmt.Sprintf("%s: %s, with no target to score them against.\n", r.Job, quantity(int64(r.Rows), "row"))
	}
	return table + "\n" + r.Footer(r.Events, r.Report)
}
