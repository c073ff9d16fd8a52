// Package summary scores a job per channel as its samples stream past, in memory that does not grow
// with their number.
//
// A gain is 10 log₁₀(baseline's mean squared error / job's mean squared error), so more is better.
//
// A few impulses would swamp both errors and make every gain 0 dB, so a sample is set aside when
// the baseline and the job both miss it by over 5 times the baseline's recent mean absolute error.
// A miss by the job alone always counts. Also set aside are a baseline that merely repeats such a
// sample, and a channel's first 32 rows, which set the scale. The raw gains set nothing aside:
// they are what the output shows, so the headline, the table and the warnings go by them.
package summary

import (
	"fmt"

	"github.com/rffbank/rffbank/bank"
)

// Config describes the job to score.
type Config struct {
	// Job says what the output is scored against:
	//
	//   - Predict scores input − output against repeating the sample Horizon rows back.
	//   - Cancel scores the output's variance against the input's, so it gains nothing by removing an offset.
	//   - Identify scores input − output against the variance of the input, which is the target.
	//   - Clean has no gain. It counts the samples replaced and the missing ones filled.
	Job     bank.Job
	Names   []string // one a channel
	Horizon int      // for Predict; 0 means 1
	// Lengths gives each channel's rows when series end at different rows; the input is NaN
	// from there on. Nil means that all run to the end.
	Lengths []int
}

func (c *Config) validate() error {
	switch {
	case c.Job != bank.Predict && c.Job != bank.Cancel && c.Job != bank.Identify && c.Job != bank.Clean:
		return fmt.Errorf("summary: job %q is unknown; use predict, cancel, identify or clean", c.Job)
	case len(c.Names) == 0:
		return fmt.Errorf("summary: the %s job has no channels; give one name a channel", c.Job)
	case c.Horizon < 0:
		return fmt.Errorf("summary: horizon is %d; use 1 or more", c.Horizon)
	case c.Lengths != nil && len(c.Lengths) != len(c.Names):
		return fmt.Errorf("summary: %d lengths for %d channels; give one a channel, or none", len(c.Lengths), len(c.Names))
	}
	return nil
}

// RowsOf returns how many of the first rows belong to a channel, the rest being padding.
func (c *Config) RowsOf(channel, rows int) int {
	if c.Lengths == nil {
		return rows
	}
	return min(rows, c.Lengths[channel])
}

// baseline names what a gain is measured against.
func (c *Config) baseline() string {
	switch {
	case c.Job == bank.Clean:
		return ""
	case c.Job == bank.Cancel:
		return "the input's variance"
	case c.Job == bank.Identify:
		return "the target's variance"
	case c.Horizon > 1:
		return fmt.Sprintf("repeating the sample %d back", c.Horizon)
	}
	return "repeating the last sample"
}
