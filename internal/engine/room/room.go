// Package room refuses an allocation that the system, the container or the shell's limit would answer by ending the process.
package room

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/mem"
)

// Check refuses so many bytes, unless they fit. The error names what needs them.
func Check(bytes float64, what string) error {
	if Fits(bytes) {
		return nil
	}
	free, limit := available()
	return fmt.Errorf("%s would need %s of memory, and %s leaves %s", what, humanize.IBytes(uint64(bytes)), limit, humanize.IBytes(free))
}

// CheckFilters is Check for what a bank keeps.
func CheckFilters(bytes float64, filters int) error {
	if err := Check(bytes, fmt.Sprintf("%d filters", filters)); err != nil {
		return fmt.Errorf("%w; use fewer filters or features", err)
	}
	return nil
}

// Fits reports whether so many more bytes can be allocated.
func Fits(bytes float64) bool {
	// Asking the system takes longer than allocating this much.
	const negligible = 4 << 20
	if bytes < negligible {
		return true
	}
	free, _ := available()
	return bytes <= float64(free)
}

// available returns the bytes that are left under the tightest limit, and names it.
// Where a figure cannot be read, there is no such limit to check.
func available() (free uint64, limit string) {
	free, limit = math.MaxInt, "the system"
	if system, err := mem.VirtualMemory(); err == nil {
		free = min(free, system.Available)
	}
	if container, err := memlimit.FromCgroup(); err == nil && container < free {
		free, limit = container, "the container"
	}
	if addresses, limited := underUlimit(); limited {
		// Go's heap takes addresses 64 MiB at a time, and garbage waits for the collector.
		const arena = 64 << 20
		if usable := (max(addresses, arena) - arena) / 9 * 8; usable < free {
			free, limit = usable, "ulimit"
		}
	}
	return free, limit
}
