package stage

// Role says what a job whose output stands in for its input may do to a channel. Package bank describes each.
type Role uint8

// The roles.
const (
	Filtered Role = iota
	PassedThrough
	Surveyed
	Auxiliary
	Bad
)

// Passes reports whether the channel comes out as it went in, whatever its values.
func (r Role) Passes() bool { return r == PassedThrough || r == Auxiliary }
