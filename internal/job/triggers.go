package job

import (
	"slices"

	"github.com/rffbank/rffbank/bank"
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

// assignRoles says which targets may pass through as triggers: those that --channels does not name.
func (in *input) assignRoles(s *Spec) (err error) {
	info := in.Info()
	if in.named, err = in.Named(s.Channels); err != nil || info.Live || s.Job != Clean && s.Job != Cancel {
		return err
	}
	roles := make([]bank.Role, len(info.Channels))
	for _, column := range in.wiring.targets {
		switch c := info.Channels[column]; {
		case in.named[c.Index]:
		case c.Trigger || trigger.IsName(c.Name):
			roles[column] = bank.PassedThrough
			// Its codes may have more digits than a float32.
			in.KeepExact()
		case !info.Long:
			// In a table of metrics, a count that is mostly zero is a signal like any other.
			roles[column] = bank.Surveyed
		}
	}
	in.config.Roles = roles
	return nil
}

const (
	passedThrough = "passed through as a trigger: %s; to filter one, name it in --channels"
	filteredLater = "taken for a trigger at first, and filtered once its values became a signal's: %s"
)

// noteTriggers names those that are known before the first row.
func (m *channelModel) noteTriggers() error {
	found, err := m.Triggers()
	m.noteSome(found, passedThrough, func(bank.Trigger) bool { return true })
	return err
}

// listTriggers returns those of the whole run, and names the ones that its rows have changed.
func (m *channelModel) listTriggers() (list []Trigger, err error) {
	found, err := m.Triggers()
	m.noteSome(found, passedThrough, func(t bank.Trigger) bool { return t.Late && t.Until == nil })
	m.noteSome(found, filteredLater, func(t bank.Trigger) bool { return t.Until != nil })
	for _, t := range found {
		by := ByLabel
		if t.ByValues {
			by = ByValues
		}
		list = append(list, Trigger{Index: slices.Index(m.targets, t.Channel), Name: m.config.Names[t.Channel], By: by, UntilRow: t.Until})
	}
	return list, err
}

func (m *channelModel) noteSome(found []bank.Trigger, format string, is func(bank.Trigger) bool) {
	var names []string
	for _, t := range found {
		if is(t) {
			names = append(names, m.config.Names[t.Channel])
		}
	}
	if names != nil {
		m.runner.note("note: " + m.runner.spell(format, phrase.Names(names)))
	}
}
