package room

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// underUlimit returns the bytes that the process may still map, and whether ulimit -v or -d limits that.
func underUlimit() (room uint64, limited bool) {
	var size, resident, shared, text, unused, data uint64 // in pages
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &size, &resident, &shared, &text, &unused, &data) // What cannot be read counts as unused.
	}
	room = math.MaxUint64
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: size, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur != math.MaxUint64 {
			room = min(room, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())))
		}
	}
	return room, room != math.MaxUint64
}
