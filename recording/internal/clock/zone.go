package clock

import (
	"time"
	_ "time/tzdata" // Windows and bare containers have no zones of their own.
)

// Zone returns a zone by its name, such as Europe/Berlin or +01:00. It returns nil for any other.
func Zone(name string) *time.Location {
	if fixed, err := time.Parse("-07:00", name); err == nil {
		_, offset := fixed.Zone()
		return time.FixedZone(name, offset)
	}
	if zone, err := time.LoadLocation(name); err == nil && name != "" {
		return zone
	}
	return nil
}
