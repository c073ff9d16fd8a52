package job

import (
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// Evidence is why a channel was passed through.
type Evidence string

// The kinds of evidence.
const (
	ByLabel  Evidence = "label"
	ByValues Evidence = "values"
	// ByType is for a channel that is no trigger, and whose type or label shows that it is not data.
	ByType Evidence = "type"
)

// Trigger is a channel that was passed through.
type Trigger struct {
	Index int      `json:"index"` // among the channels written
	Name  string   `json:"name"`
	By    Evidence `json:"by"`
	// UntilRow is the first row that was filtered after all, because the values had become a signal's.
	UntilRow *int64 `json:"until_row,omitempty"`
}

// assignRoles says which targets may pass through: those that --channels does not name.
func (in *input) assignRoles(s *Spec) (err error) {
	info := in.Info()
	if in.named, err = in.Named(s.Channels); err != nil || info.Live || s.Job != Clean && s.Job != Cancel {
		return err
	}
	roles := make([]bank.Role, len(info.Channels))
	auxiliary := in.auxiliaryTargets()
	for i, column := range in.wiring.targets {
		switch c := info.Channels[column]; {
		case in.named[c.Index] && c.Bad:
			roles[column] = bank.Bad
		case in.named[c.Index]:
		case c.Trigger || trigger.IsName(c.Name):
			roles[column] = bank.PassedThrough
		case auxiliary[i]:
			roles[column] = bank.Auxiliary
		case c.Bad:
			roles[column] = bank.Bad
		case !info.Long:
			// In a table of metrics, a count that is mostly zero is a signal like any other.
			roles[column] = bank.Surveyed
		}
	}
	if slices.ContainsFunc(roles, bank.Role.Passes) {
		// What passes may have more digits than a float32.
		in.KeepExact()
	}
	in.config.Roles = roles
	return nil
}

// auxiliaryTargets reports which targets are not data. Labels decide if the input has no types, except in a table of metrics.
func (in *input) auxiliaryTargets() []bool {
	info := in.Info()
	typed, labels := make([]bool, len(in.wiring.targets)), make([]string, len(in.wiring.targets))
	for i, c := range pick.At(info.Channels, in.wiring.targets) {
		typed[i], labels[i] = c.Auxiliary, c.Name
	}
	if info.Typed || info.Long {
		return typed
	}
	return trigger.FindAuxiliary(labels)
}

const (
	passedThrough = "passed through as a trigger: %s; to filter one, name it in --channels"
	notData       = "passed through, since only data channels are changed: %s; to filter one, name it in --channels"
	filteredLater = "taken for a trigger at first, and filtered once its values became a signal's: %s"
)

// noteTriggers names those that are known before the first row.
func (m *channelModel) noteTriggers() error {
	found, err := m.Triggers()
	m.noteSome(found, passedThrough, func(t bank.Trigger) bool { return !t.Auxiliary })
	m.noteSome(found, notData, func(t bank.Trigger) bool { return t.Auxiliary })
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
		} else if t.Auxiliary {
			by = ByType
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
