//go:build !linux

package ulimit

// Room reports no limit, since only Linux enforces one.
func Room() (room uint64, limited bool) { return 0, false }
