package bank

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/bands"
	"github.com/rffbank/rffbank/internal/stage/calibration"
	"github.com/rffbank/rffbank/internal/stage/neighbours"
)

// Bank is a set of filters and their state. Its methods may be called from any goroutine, and take turns.
type Bank struct {
	*plan
	spec backend.Spec
	// outputs has the place of each of the bank's filters among those of the spec.
	outputs []backend.Output
	info    Info
	// readers lists, for each column of the backend's input, the sources of filters that take their units from it.
	readers [][]reader
	// chunk is the most rows stepped between two looks at the context.
	chunk int

	turns
	// backend is nil once the bank is closed.
	backend backend.Backend
	samples int64
	// runningFree says that the last rows stepped were a FreeRun of every filter.
	runningFree bool
	watch       *calibration.Watch
	// array is nil without Config.Array.
	array *neighbours.Repairer
	// hum is nil without Config.Mains.
	hum *humStage
	// bands has one for each filter, or is nil without Config.Coverage.
	bands    []bands.Band
	bandRule bands.Rule
	// targets delays the channels by Delay, and wide then holds the backend's input.
	targets delayLine
	wide    []float32
	// These are kept only so that a step need not allocate them.
	channelLengths, filterLengths []int
	// filterTargets has each filter's Target, packed so that a sparse step does not read the whole spec.
	filterTargets []int
	changes       []backend.Change
	deviations    []float32
}

// New checks the configuration and returns a bank that has seen no samples. Close it when done.
func New(c Config) (*Bank, error) {
	p, err := newPlan(c)
	if err != nil {
		return nil, err
	}
	b, err := build(p, (*model).drawMap)
	if err != nil {
		return nil, err
	}
	if err := b.restart(); err != nil {
		return nil, errors.Join(err, b.stop())
	}
	return b, nil
}

func build(p *plan, features func(*model) backend.FeatureMap) (*Bank, error) {
	if err := p.checkModelsFit(); err != nil {
		return nil, err
	}
	b := &Bank{
		plan: p, spec: p.spec(features), outputs: p.outputs(), turns: newTurns(),
		targets: newDelayLine(p.config.Channels, p.config.Delay),
	}
	if err := b.start(); err != nil {
		return nil, err
	}
	b.chunk = b.chunkRows()
	b.startWatch()
	b.startBands()
	if err := errors.Join(b.startArray(), b.startHum()); err != nil {
		return nil, errors.Join(err, b.stop())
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
		health, err = b.health(b.everyFilter())
		return err
	})
	return health, err
}

func (b *Bank) health(filters []int) ([]Health, error) {
	health, at := make([]Health, len(filters)), 0
	err := b.eachOf(filters, func(i int, states []backend.State) {
		for k := range states {
			health[at].Resets += int(states[k].Resets)
		}
		f := &b.spec.Filters[b.outputs[i].First]
		for source := range 1 + len(f.Inputs) {
			if b.isCalibrated(source) {
				health[at].Recalibrations += b.watch.Changes(f.Channel(source))
			}
		}
		at++
	})
	if err != nil {
		return nil, err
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
		if err := checkMemory(4*float64(n), len(b.wires)); err != nil {
			return fmt.Errorf("a buffer of %d values: %w", n, err)
		}
		buffer, err = b.newBuffer(n)
		return err
	})
	return buffer, err
}

func (b *Bank) newBuffer(n int) ([]float32, error) {
	if pinner, ok := b.backend.(backend.Pinner); ok && n > 0 {
		return pinner.NewBuffer(n)
	}
	return make([]float32, n), nil
}

// Close frees the bank's threads and device memory. Closing again does nothing.
func (b *Bank) Close() error {
	b.lock()
	defer b.unlock()
	b.err = ErrClosed
	return b.stop()
}

func (b *Bank) stop() error {
	if b.backend == nil {
		return nil
	}
	b.watch.Close()
	if b.array != nil {
		b.array.Close()
	}
	if b.hum != nil {
		b.hum.pool.Close()
	}
	err := b.backend.Close()
	b.backend = nil
	return err
}
