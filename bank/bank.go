package bank

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
	"github.com/rffbank/rffbank/internal/stage/leaks"
)

// Bank is a set of filters and their state. Its methods may be called from any goroutine, and take turns.
type Bank struct {
	*plan
	// stages is nil once the bank is closed. filters is one of them, and so is leaks unless it is nil.
	stages            stageList
	filters           *filters.Stage
	leaks             *leaks.Stage
	features          featureSource
	info, offlineInfo Info

	turns
	samples  int64
	parts    stage.Cutter
	centring centring
}

// New checks the configuration and returns a bank that has seen no samples. Close it when done.
func New(c Config) (*Bank, error) {
	p, err := newPlan(c)
	if err != nil {
		return nil, err
	}
	return build(p, drawnOnce())
}

func build(p *plan, features featureSource) (*Bank, error) {
	if err := p.checkCandidatesFit(); err != nil {
		return nil, err
	}
	b := &Bank{plan: p, features: features, turns: newTurns()}
	if err := b.startStages(features); err != nil {
		return nil, errors.Join(err, b.stop())
	}
	b.noteOrigins()
	b.filters, b.leaks = find[*filters.Stage](b.stages), find[*leaks.Stage](b.stages)
	b.info, b.offlineInfo = b.stages.info(), b.offlineStages().info()
	b.parts = stage.Cutter{Rows: b.filters.PartRows(), Lookahead: b.stages.lookahead()}
	if b.config.Backend == GPU && b.info.Backend != GPU {
		return nil, errors.Join(&SettingError{"Backend", string(GPU), b.info.Reason}, b.stop())
	}
	return b, nil
}

// Config returns the bank's configuration, with every filter listed and all its defaults filled in.
// A setting in which a filter's candidates may differ stays zero.
func (b *Bank) Config() Config {
	b.lock()
	defer b.unlock()
	return b.expand()
}

// Samples returns how many rows the bank has stepped, those before a checkpoint included.
func (b *Bank) Samples() int64 {
	b.lock()
	defer b.unlock()
	return b.samples
}

// Health is what has happened to one filter.
type Health struct {
	// Resets counts the times its state turned non-finite and was cleared, which is a last resort.
	Resets int `json:"resets"`
	// Recalibrations counts the times a channel that it reads was given new units.
	Recalibrations int `json:"recalibrations"`
}

// Health returns each filter's counts.
func (b *Bank) Health() (health []Health, err error) {
	err = b.use(func() error {
		health, err = b.health(b.filters.All())
		return err
	})
	return health, err
}

func (b *Bank) health(filters []int) ([]Health, error) {
	counts, err := b.filters.Health(filters)
	if err != nil {
		return nil, err
	}
	health := make([]Health, len(counts))
	for i, c := range counts {
		health[i] = Health(c)
		if b.shares(filters[i]) {
			health[i].Recalibrations = b.leaks.Recalibrations(filters[i])
		}
	}
	return health, nil
}

// NewBuffer returns n zeros for use as input or output. On a GPU they are pinned, and blocks within them
// reach the device with no copy on the host. They stay valid after Close.
func (b *Bank) NewBuffer(n int) (buffer []float32, err error) {
	if n < 0 {
		return nil, fmt.Errorf("a buffer cannot hold %d values", n)
	}
	err = b.use(func() error {
		if err := room.Check(4*float64(n), fmt.Sprintf("%d values", n)); err != nil {
			return err
		}
		var pinner backend.Pinner = b.filters.Device()
		if b.leaks != nil && b.leaks.Pinner() != nil {
			pinner = b.leaks.Pinner()
		}
		buffer, err = pinner.NewBuffer(n)
		return err
	})
	return buffer, err
}

// Close frees the bank's threads and device memory. Closing again does nothing.
func (b *Bank) Close() error {
	b.lock()
	defer b.unlock()
	b.err = ErrClosed
	return b.stop()
}

func (b *Bank) stop() error {
	stages := b.stages
	b.stages = nil
	return stages.close()
}
