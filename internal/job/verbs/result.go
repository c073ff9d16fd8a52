package verbs

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// Outcome is what every job reports besides its score. docs/reference.md promises its JSON keys.
type Outcome struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	// State is the checkpoint that was saved, if any.
	State  string `json:"state,omitempty"`
	Events string `json:"events,omitempty"`
	Report string `json:"report,omitempty"`
	// Ahead is the rows of a forecast. The files of the errors to expect follow.
	Ahead      int    `json:"ahead,omitempty"`
	Lower      string `json:"lower,omitempty"`
	Upper      string `json:"upper,omitempty"`
	Deviations string `json:"deviations,omitempty"`
	ZScores    string `json:"z_scores,omitempty"`
	bank.Info
	Resumed        bool             `json:"resumed"`
	Interrupted    bool             `json:"interrupted"`
	Seconds        float64          `json:"seconds"`
	StepsPerSecond float64          `json:"steps_per_second"`
	Losses         []recording.Loss `json:"losses,omitempty"`
	Warnings       []string         `json:"warnings"`
}

// footer is a line that lists the files written, and the speed.
func (o Outcome) footer() string {
	files := []string{phrase.Path(o.Output, "standard output")}
	if o.Ahead > 0 {
		files[0] = fmt.Sprintf("the next %s to %s", phrase.Count(o.Ahead, "row"), files[0])
	}
	for _, path := range []string{o.Lower, o.Upper, o.Deviations, o.ZScores, o.Events, o.Report, o.State} {
		if path != "" {
			files = append(files, path)
		}
	}
	return fmt.Sprintf("Wrote %s in %.2f s (%s).\n", strings.Join(files, ", "), o.Seconds, humanize.SIWithDigits(o.StepsPerSecond, 1, "steps/s"))
}

// Result is the result of a job.
type Result struct {
	Outcome
	Triggers []job.Trigger `json:"triggers,omitempty"`
	Chosen   []job.Chosen  `json:"chosen,omitempty"`
	Seasons  []job.Seasons `json:"seasons,omitempty"`
	summary.Summary
}

func (r *Result) String() string {
	table := r.Table()
	if r.Job == bank.Identify && r.Total.Missing == r.Total.Samples {
		table = fmt.Sprintf("%s: %s, with no target to score them against.\n", r.Job, phrase.Count(r.Rows, "row"))
	}
	return table + describeChosen(r.Chosen) + describeSeasons(r.Seasons) + "\n" + r.footer()
}

// classified is the result of classify.
type classified struct {
	Outcome
	summary.Classification
}

func (c classified) String() string { return c.Table() + "\n" + c.footer() }

// ResultOf describes a job that has run.
func ResultOf(s job.Spec, done *job.Result, interrupted bool, warnings []string) fmt.Stringer {
	// A coarse clock can measure no time at all, and JSON has no infinity.
	seconds := max(done.Elapsed, 1).Seconds()
	outcome := Outcome{
		Input: s.Input, Output: done.Output, State: done.State, Events: s.Events, Report: s.Report,
		Ahead: s.Ahead, Lower: s.Lower, Upper: s.Upper, Deviations: s.Deviations, ZScores: s.ZScores,
		Info: done.Backend, Resumed: done.Resumed, Interrupted: interrupted,
		Seconds: seconds, StepsPerSecond: float64(done.Steps) / seconds, Losses: done.Losses, Warnings: append([]string{}, warnings...),
	}
	if s.Job == job.Classify {
		return classified{outcome, done.Classification}
	}
	return &Result{outcome, done.Triggers, done.Chosen, done.Seasons, done.Summary}
}
