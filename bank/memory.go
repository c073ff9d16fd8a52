package bank

import (
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage/calibration"
	"github.com/rffbank/rffbank/internal/stage/forecasts"
	"github.com/rffbank/rffbank/internal/stage/freerun"
)

// bookkeepingBytes is about what a bank takes in host memory besides its backends and feature maps.
func (c *Config) bookkeepingBytes(filters int) float64 {
	const perFilter, perChannel = 640, 4*calibration.Probes + 96
	bands := 0.0
	if c.Coverage > 0 {
		bands = 16 * float64(c.Horizon)
	}
	return float64(filters)*(perFilter+bands) + float64(c.width())*float64(perChannel+4*c.Delay)
}

// historyBytes is what the rows take that forecasts and free runs go over again.
func (p *plan) historyBytes() (bytes float64) {
	deepest := 0
	for _, d := range p.designs {
		deepest = max(deepest, forecasts.Depth(d.Season.list()))
	}
	if p.forecasts() {
		return 4 * float64(deepest) * float64(p.config.Channels)
	}
	for _, w := range p.wirings {
		if d := &p.designs[w.Design]; d.Feedback > 0 {
			bytes += 4 * freerun.HistoryRows * float64(d.candidates[0].shape.Sources())
		}
	}
	return bytes
}

// checkCandidatesFit refuses at once a bank whose feature maps or candidates alone are too large for the host. The backend's own,
// exact check comes only after bookkeeping that takes seconds for millions of filters.
func (p *plan) checkCandidatesFit() error {
	maps := p.config.bookkeepingBytes(p.countCandidates()) + p.historyBytes()
	for _, d := range p.designs {
		for _, m := range d.candidates {
			maps += 8 * float64(m.shape.Cosines*(len(m.shape.Taps)+1))
		}
	}
	if err := room.CheckFilters(maps, len(p.wirings)); err != nil {
		return err
	}
	each := make([]float64, len(p.designs))
	for k, d := range p.designs {
		for _, m := range d.ownModels() {
			each[k] += 4 * float64(m.shape.Triangle()+m.shape.Features())
		}
	}
	need := 0.0
	for _, w := range p.wirings {
		need += each[w.Design]
	}
	err := room.CheckFilters(need, len(p.wirings))
	if err != nil && (p.config.Backend == Auto || p.config.Backend == GPU) {
		if _, absent := gpu.Devices(p.config.Devices...); absent == nil || p.config.Backend == GPU {
			return absent
		}
	}
	return err
}
