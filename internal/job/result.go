package job

import (
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/recording"
)

// Summary is the score of each channel, with their medians and totals. It has the keys that
// docs/reference.md lists under JSON, and its Table method lays them out for a terminal.
type Summary = summary.Summary

// Classification is the same for each label column of Classify.
type Classification = summary.Classification

// Result describes a run whose files are written.
type Result struct {
	// Rows is the rows filtered, and Steps that times the filters.
	Rows, Steps int64
	Elapsed     time.Duration
	Backend     bank.Info
	// Output is the file that was written. A run that ends early replaces none, so it may differ from the one asked for.
	Output string
	// Resumed is set if the bank came from a checkpoint. State is the checkpoint that was saved, if any.
	Resumed bool
	State   string

	// Losses counts what the output's format could not hold.
	Losses   []recording.Loss
	Warnings []string
	// Triggers are the channels that Clean or Cancel passed through.
	Triggers []Trigger
	// Chosen is the candidate that each channel of Cancel or Identify ended on.
	Chosen []Chosen
	// Seasons are those that each channel's forecast used. It is nil if there was no forecast.
	Seasons []Seasons

	// Classify fills Classification, and the other jobs Summary.
	Summary        Summary
	Classification Classification
}
