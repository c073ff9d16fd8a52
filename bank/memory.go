package bank

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// bookkeepingBytes is about what a bank takes in host memory besides its backends and feature maps.
func (c *Config) bookkeepingBytes(filters int) float64 {
	const perFilter, perChannel = 640, 4*calibration.Probes + 96
	bands := 0.0
	if c.Coverage > 0 {
		bands = 8 * float64(c.Horizon)
	}
	return float64(filters)*(perFilter+bands) + float64(c.width())*float64(perChannel+4*c.Delay)
}

// checkModelsFit refuses at once a bank whose feature maps or models alone are too large for the host. The backend's own,
// exact check comes only after bookkeeping that takes seconds for millions of filters.
func (p *plan) checkModelsFit() error {
	maps := p.config.bookkeepingBytes(p.countModels())
	for _, r := range p.recipes {
		for _, m := range r.models {
			maps += 8 * float64(m.shape.Cosines*(len(m.shape.Taps)+1))
		}
	}
	if err := checkMemory(maps, len(p.wires)); err != nil {
		return err
	}
	each := make([]float64, len(p.recipes))
	for k, r := range p.recipes {
		for _, m := range r.models {
			each[k] += 4 * float64(m.shape.Triangle()+m.shape.Features())
		}
	}
	need := 0.0
	for _, w := range p.wires {
		need += each[w.Recipe]
	}
	err := checkMemory(need, len(p.wires))
	if err != nil && (p.config.Backend == Auto || p.config.Backend == GPU) {
		if _, absent := gpu.DevicesAt(p.config.Devices); absent == nil || p.config.Backend == GPU {
			return absent
		}
	}
	return err
}

// checkMemory refuses an allocation that the system or the container would answer by killing the process.
func checkMemory(need float64, filters int) error {
	if fitsInMemory(need) {
		return nil
	}
	return fmt.Errorf("%d filters need %s of memory, and %s is available; use fewer filters or features",
		filters, humanize.IBytes(uint64(need)), humanize.IBytes(availableMemory()))
}

func fitsInMemory(need float64) bool {
	const negligible = 1 << 24
	return need < negligible || need <= float64(availableMemory())
}

func availableMemory() uint64 {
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
