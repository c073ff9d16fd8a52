package bench

import (
	"fmt"
	"sync"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
)

// measured keeps each ceiling once it is known, so that all the points of a sweep have the same.
var measured = struct {
	sync.Mutex
	sets    map[string]float64
	devices map[int]gpu.Ceilings
}{sets: map[string]float64{}, devices: map[int]gpu.Ceilings{}}

// peak returns the multiply-adds a second of one core.
func peak(instructionSet string) float64 {
	measured.Lock()
	defer measured.Unlock()
	if _, ok := measured.sets[instructionSet]; !ok {
		measured.sets[instructionSet] = cpu.PeakMultiplyAdds(instructionSet)
	}
	return measured.sets[instructionSet]
}

func ceilingsOf(d gpu.Device) (gpu.Ceilings, error) {
	measured.Lock()
	defer measured.Unlock()
	if _, ok := measured.devices[d.Index]; !ok {
		c, err := gpu.Measure(d.Index)
		if err != nil {
			return c, fmt.Errorf("measuring the ceilings: %w", err)
		}
		measured.devices[d.Index] = c
	}
	return measured.devices[d.Index], nil
}
