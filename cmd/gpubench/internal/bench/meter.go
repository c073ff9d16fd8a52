package bench

import (
	"runtime"

	"github.com/rffbank/rffbank/bank"
)

// meter measures memory taken since it was made: the growth of Go's live heap, and the fall in the free
// memory of the GPUs.
type meter struct {
	devices    []int
	heap, free float64
}

func newMeter(r bank.Runtime) *meter {
	m := &meter{devices: r.Devices}
	if r.Backend == bank.Auto || r.Backend == bank.GPU {
		m.free = m.freeOnDevices()
	}
	m.heap = liveHeap()
	return m
}

// leaveOut does not count what allocate takes on the host.
func (m *meter) leaveOut(allocate func()) {
	before := liveHeap()
	allocate()
	m.heap += liveHeap() - before
}

func (m *meter) used(on bank.Backend) (host, device float64) {
	host = max(liveHeap()-m.heap, 0)
	if on == bank.GPU {
		device = max(m.free-m.freeOnDevices(), 0)
	}
	return host, device
}

func (m *meter) freeOnDevices() (bytes float64) {
	// If there is none, the bank says why.
	devices, _ := chosenDevices(m.devices)
	for _, d := range devices {
		bytes += float64(d.FreeMemory)
	}
	return bytes
}

func liveHeap() float64 {
	var stats runtime.MemStats
	// What has a finalizer, or waits in a pool, outlives one collection.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
