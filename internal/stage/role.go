package stage

// Role says what a job whose output stands in for its input may do to a channel. Package bank describes each.
type Role uint8

// The roles.
const (
	Filtered Role = iota
	PassedThrough
	Surveyed
)
