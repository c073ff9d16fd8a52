package command

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream"
)

// Outcome is what every job reports besides its score. docs/command-line.md promises its JSON keys.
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

// Result is what Run prints.
type Result struct {
	Outcome
	Triggers []stream.Trigger `json:"triggers,omitempty"`
	Chosen   []stream.Chosen  `json:"chosen,omitempty"`
	summary.Summary
}

func (r *Result) String() string {
	table := r.Table()
	if r.Job == summary.Identify && r.Total.Missing == r.Total.Samples {
		table = fmt.Sprintf("%s: %s, with no target to score them against.\n", r.Job, phrase.Count(r.Rows, "row"))
	}
	return table + describeChosen(r.Chosen) + "\n" + r.footer()
}

// classified is what Run prints for classify.
type classified struct {
	Outcome
	summary.Classification
}

func (c classified) String() string { return c.Table() + "\n" + c.footer() }
