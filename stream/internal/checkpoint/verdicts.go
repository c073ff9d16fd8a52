package checkpoint

import (
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/trigger"
)

// A checkpoint keeps what the first rows showed in a channel's name, as in "ch3 {trigger}". So a resumed run
// need not wait for rows to judge by, and cannot judge otherwise than the run that it continues.
var verdictSuffixes = map[trigger.Verdict]string{trigger.Silent: " {silent}", trigger.Codes: " {trigger}", trigger.Counts: " {counter}"}

// PutVerdicts adds the verdicts, by channel, to a new bank's names.
func PutVerdicts(c *bank.Config, verdicts map[int]trigger.Verdict) {
	for channel, verdict := range verdicts {
		c.Names[channel] += verdictSuffixes[verdict]
	}
}

// TakeVerdicts gives a bank's configuration its plain names back, and returns the verdicts by channel.
func TakeVerdicts(c *bank.Config) map[int]trigger.Verdict {
	if !PassesTriggers(c.Job) {
		return nil
	}
	verdicts := map[int]trigger.Verdict{}
	c.Names = slices.Clone(c.Names)
	for verdict, suffix := range verdictSuffixes {
		for i, name := range c.Names {
			if plain, marked := strings.CutSuffix(name, suffix); marked && verdicts[i] == trigger.Signal {
				c.Names[i], verdicts[i] = plain, verdict
			}
		}
	}
	return verdicts
}

// PassesTriggers reports whether a job's output stands in for its input. A prediction does not: passing a
// channel through would forecast it from the answer.
func PassesTriggers(job bank.Job) bool { return job == bank.Clean || job == bank.Cancel }
