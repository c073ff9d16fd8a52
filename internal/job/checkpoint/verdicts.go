package checkpoint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage/trigger"
)

// A checkpoint keeps what the first rows showed in a channel's name, as in "ch3 {trigger}", and after that word what
// the rows since have shown. So a resumed run need not wait for rows to judge by, and judges as one whole run would.
var (
	verdictWords    = []string{trigger.Signal: "", trigger.Silent: "silent", trigger.Codes: "trigger", trigger.Counts: "counter"}
	nameWithVerdict = regexp.MustCompile(`(?s)^(.*) \{(silent|trigger|counter)(?: ([^{}]+))?\}$`)
)

// JoinVerdict returns the name under which a channel is saved.
func JoinVerdict(name string, f trigger.Follower) string {
	if f.Verdict == trigger.Signal {
		return name
	}
	return name + " {" + strings.TrimSpace(verdictWords[f.Verdict]+" "+f.Progress()) + "}"
}

// PutVerdicts adds the verdicts, by channel, to a new bank's names.
func PutVerdicts(c *bank.Config, verdicts map[int]trigger.Verdict) {
	for channel, verdict := range verdicts {
		c.Names[channel] = JoinVerdict(c.Names[channel], trigger.Follower{Verdict: verdict})
	}
}

// TakeVerdicts gives a bank's configuration its plain names back, and returns the verdicts by channel.
func TakeVerdicts(c *bank.Config) map[int]trigger.Follower {
	if !PassesTriggers(c.Job) {
		return nil
	}
	verdicts := map[int]trigger.Follower{}
	c.Names = slices.Clone(c.Names)
	for i, name := range c.Names {
		parts := nameWithVerdict.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		verdict := trigger.Verdict(slices.Index(verdictWords, parts[2]))
		if f, err := trigger.Resume(verdict, parts[3]); err == nil {
			c.Names[i], verdicts[i] = parts[1], f
		}
	}
	return verdicts
}

// PassesTriggers reports whether a job's output stands in for its input. A prediction does not: passing a
// channel through would forecast it from the answer.
func PassesTriggers(job bank.Job) bool { return job == bank.Clean || job == bank.Cancel }
