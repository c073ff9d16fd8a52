// Package trigger tells the channels in which a recorder marks events or which it records beside its data, from
// those that a job is to change.
package trigger

import "regexp"

// "Marker 1" is not among these, because in motion capture it is a position.
var names = regexp.MustCompile(`(?i)^(?:` +
	`(?:trig|triggers?|trg|ttl)[ _-]?\d*` +
	`|(?:sti|uppt)[ _-]?\d+` +
	`|(?:status|markers?|events?|trigger)(?:[ _-]?(?:codes?|id|markers?|channel))?` +
	`)$`)

// IsName reports whether recorders give this name to a trigger, status or marker channel.
func IsName(name string) bool { return names.MatchString(name) }
