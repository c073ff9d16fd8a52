package bank

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/calibration"
)

// ErrClosed is the error of a call on a closed bank.
var ErrClosed = errors.New("the bank is closed")

// Bank is a set of filters and their state. Its methods may be called from any goroutine, and take turns.
type Bank struct {
	*plan
	info     Info
	sections []*section
	places   []place
	// readers lists the filters that read each column of the backends' input.
	readers [][]int
	// chunk is the most rows stepped between two looks at the context.
	chunk int

	mu sync.Mutex
	// err, once set, is the answer to every call.
	err     error
	samples int64
	watch   *calibration.Watch
	// targets delays the channels by Delay, and forecasts the output by Horizon−1.
	targets, forecasts delayLine
	// wide holds the backends' input when there is a Delay, and scores the scores that Clean needs but
	// the caller did not ask for.
	wide, scores []float32
	lengths      []int
}

// New checks the configuration and returns a bank that has seen no samples. Close it when done.
func New(c Config) (*Bank, error) {
	p, err := newPlan(c)
	if err != nil {
		return nil, err
	}
	b, err := build(p, mapKey.draw)
	if err != nil {
		return nil, err
	}
	if err := b.applyCalibration(); err != nil {
		return nil, errors.Join(err, b.stop())
	}
	return b, nil
}

func build(p *plan, features func(mapKey) backend.FeatureMap) (*Bank, error) {
	if err := p.checkModelsFit(); err != nil {
		return nil, err
	}
	b := &Bank{plan: p, readers: make([][]int, p.config.width())}
	b.sections, b.places = p.divide()
	need := 0.0
	for _, s := range b.sections {
		need += 8 * float64(len(s.keys)) * float64(s.spec.Cosines*(s.spec.Inputs()+1))
	}
	if err := checkMemory(need, len(p.wires)); err != nil {
		return nil, err
	}
	for _, s := range b.sections {
		for _, key := range s.keys {
			s.spec.Maps = append(s.spec.Maps, features(key))
		}
	}
	if err := b.start(); err != nil {
		return nil, err
	}
	b.chunk = b.chunkRows()

	watched := make([]bool, len(b.readers))
	for i, w := range p.wires {
		for _, c := range w.Inputs {
			b.readers[c], watched[c] = append(b.readers[c], i), !p.config.Textbook
		}
		// Labels are taken as they are.
		if c := p.target(i); p.config.Job != Classify {
			b.readers[c], watched[c] = append(b.readers[c], i), !p.config.Textbook
		}
	}
	b.watch = calibration.NewWatch(watched, p.config.FixedScale)
	b.forecasts = newDelayLine(len(p.wires), p.config.Horizon-1)
	b.targets = newDelayLine(p.config.Channels, p.config.Delay)
	for c := range p.config.Channels {
		b.targets.fill(c, float32(math.NaN()))
	}
	return b, nil
}

// Config returns the bank's configuration, with every filter listed and all its defaults filled in.
func (b *Bank) Config() Config { return b.expand() }

// Samples returns how many rows the bank has stepped, those before a checkpoint included.
func (b *Bank) Samples() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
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
func (b *Bank) Health() ([]Health, error) {
	health := make([]Health, len(b.wires))
	err := b.use(func() error {
		for c, filters := range b.readers {
			for _, i := range filters {
				health[i].Recalibrations += b.watch.Changes(c)
			}
		}
		return b.eachState(false, func(i int, st *backend.State) error {
			health[i].Resets = int(st.Resets)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return health, nil
}

// eachState visits a copy of every filter's state, section by section.
func (b *Bank) eachState(matrices bool, visit func(filter int, st *backend.State) error) error {
	for _, s := range b.sections {
		err := s.batches(matrices, func(first int, states []backend.State) error {
			if err := s.Export(first, states); err != nil {
				return b.fail(err)
			}
			for k := range states {
				if err := visit(s.columns[first+k], &states[k]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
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
		if pinner, ok := b.sections[0].Backend.(backend.Pinner); ok && n > 0 {
			buffer, err = pinner.NewBuffer(n)
			return err
		}
		buffer = make([]float32, n)
		return nil
	})
	return buffer, err
}

// Close frees the bank's threads and device memory. Closing again does nothing.
func (b *Bank) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.err = ErrClosed
	return b.stop()
}

func (b *Bank) stop() error {
	var errs []error
	for _, s := range b.sections {
		if s.Backend != nil {
			errs, s.Backend = append(errs, s.Close()), nil
		}
	}
	return errors.Join(errs...)
}

// use runs a call in its turn, if the bank still works.
func (b *Bank) use(call func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return b.err
	}
	return call()
}

// fail notes a backend's error, after which the state is unknown and must be neither stepped nor saved.
func (b *Bank) fail(err error) error {
	if err != nil {
		b.err = fmt.Errorf("the bank stopped at an earlier error: %w", err)
	}
	return err
}
