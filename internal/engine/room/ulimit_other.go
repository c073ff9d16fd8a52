//go:build !linux

package room

// underUlimit reports no limit, since only Linux enforces one.
func underUlimit() (room uint64, limited bool) { return 0, false }
