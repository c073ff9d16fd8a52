package ulimit

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/mem"
)

// Available returns the bytes that the system and the container would give before they kill the process.
func Available() uint64 {
	// Where a figure cannot be read, there is no such limit to check.
	available := uint64(math.MaxInt)
	if system, err := mem.VirtualMemory(); err == nil {
		available = min(available, system.Available)
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		available = min(available, container)
	}
	return available
}

// Afford refuses to allocate so many bytes for something, unless every limit leaves room for them.
func Afford(bytes int64, what string) error {
	// The heap grows in steps of 64 MiB, and asking costs more than a small allocation does.
	const negligible, heapStep = 4 << 20, 64 << 20
	if bytes < negligible {
		return nil
	}
	room := Available()
	if left, limited := Room(); limited {
		room = min(room, left-min(left, heapStep))
	}
	if uint64(bytes) > room {
		return fmt.Errorf("%s needs about %s of memory, and %s is left", what, humanize.IBytes(uint64(bytes)), humanize.IBytes(room))
	}
	return nil
}
