package job

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// Evidence is how a trigger was recognised.
type Evidence string

// The kinds of evidence.
const (
	ByLabel  Evidence = "label"
	ByValues Evidence = "values"
)

// Trigger is a channel that was passed through.
type Trigger struct {
	Index int      `json:"index"` // among the channels written
	Name  string   `json:"name"`
	By    Evidence `json:"by"`
	// UntilRow is the first row that was filtered after all, because the values had become a signal's.
	UntilRow *int64 `json:"until_row,omitempty"`
}

// bypass puts the input of triggers in place of their filters' output. The filters run all the same, so a bank
// and its checkpoint have one shape with or without them, and a filter is ready if its channel proves a signal.
type bypass []bypassed

type bypassed struct {
	Trigger
	column int
	// follower is of a Signal if the channel is known by its label.
	follower trigger.Follower
	// known is set if it was a trigger from the start of this run, and not merely silent.
	known bool
}

func newBypass(p possibleTriggers, m *model, targets []int) bypass {
	var b bypass
	add := func(column int, by Evidence, follower trigger.Follower) {
		found := Trigger{Name: m.config.Names[column], By: by}
		b = append(b, bypassed{Trigger: found, column: column, follower: follower, known: by == ByLabel || follower.IsTrigger()})
	}
	for _, column := range p.labelled {
		add(column, ByLabel, trigger.Follower{})
	}
	for _, column := range p.unlabelled {
		if follower := m.verdicts[column]; follower.Verdict != trigger.Signal {
			add(column, ByValues, follower)
		}
	}
	indexOf := make([]int, m.config.Channels)
	for index, column := range targets {
		indexOf[column] = index
	}
	for i := range b {
		b[i].Index = indexOf[b[i].column]
	}
	slices.SortFunc(b, func(x, y bypassed) int { return x.Index - y.Index })
	return b
}

func (c *bypassed) isTrigger() bool { return c.known || c.follower.IsTrigger() }

func (b bypass) apply(chunk *pipeline.Chunk) {
	channels, filters := len(chunk.In)/chunk.Rows, len(chunk.Out)/chunk.Rows
	for row := range chunk.Rows {
		in, out := chunk.In[row*channels:], chunk.Out[row*filters:]
		for i := range b {
			c := &b[i]
			switch v := in[c.column]; {
			case c.UntilRow != nil:
			case c.By == ByValues && !c.follower.Accepts(v):
				c.UntilRow = new(chunk.Start + int64(row))
			case c.isTrigger() && c.follower.Verdict != trigger.Counts || summary.Finite(v): // The gaps of a counter or a dead channel are filled as usual.
				out[c.Index] = v
			}
		}
	}
}

// remember puts what the rows so far have shown in the bank's names, for its checkpoint.
func (b bypass) remember(m *model) error {
	for _, c := range b {
		if c.By == ByLabel {
			continue
		}
		if c.UntilRow != nil {
			c.follower.Verdict = trigger.Signal
		}
		if err := m.Rename(c.column, checkpoint.JoinVerdict(c.Name, c.follower)); err != nil {
			return err
		}
	}
	return nil
}

// triggers leaves out the channels that were silent and have shown no code.
func (b bypass) triggers() []Trigger {
	var found []Trigger
	for _, c := range b {
		if c.isTrigger() {
			found = append(found, c.Trigger)
		}
	}
	return found
}

func (b bypass) noteAtStart(j *journal) {
	b.note(j, passedThrough, func(c *bypassed) bool { return c.known })
}

func (b bypass) noteAtEnd(j *journal) {
	b.note(j, passedThrough, func(c *bypassed) bool { return !c.known && c.isTrigger() && c.UntilRow == nil })
	b.note(j, "taken for a trigger at first, and filtered once its values became a signal's: %s",
		func(c *bypassed) bool { return c.isTrigger() && c.UntilRow != nil })
}

const passedThrough = "passed through as a trigger: %s; to filter one, name it in --channels"

func (b bypass) note(j *journal, format string, is func(*bypassed) bool) {
	var names []string
	for i := range b {
		if is(&b[i]) {
			names = append(names, b[i].Name)
		}
	}
	if names != nil {
		j.note("note: " + fmt.Sprintf(format, phrase.Names(names)))
	}
}
