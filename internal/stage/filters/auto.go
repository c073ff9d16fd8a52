package filters

import (
	"errors"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// A load is a number of default filters, or what would take as long to step.
const (
	// usualWork is about backend.Shape.Work for a default filter.
	usualWork = 8000
	// loadPerThread takes a core 15 µs a row, which is what one row takes on a card however few its filters are.
	// With more, the card is the faster even for blocks of one row, so block sizes play no part.
	loadPerThread = 128
	// loadPerCard fills a large card about twice.
	loadPerCard = 16384
)

// loadOf counts a large filter as one, since it is as much slower on a card as on a core.
func loadOf(spec *backend.Spec) (load float64) {
	each := make([]float64, len(spec.Shapes))
	for k, shape := range spec.Shapes {
		each[k] = min(float64(shape.Work())/usualWork, 1)
	}
	for i := range spec.Filters {
		load += each[spec.Filters[i].Shape]
	}
	return load
}

// Place decides where a load runs. It calls open for the GPUs, if they are to be used, and returns an Info without
// its Detail. If that names another backend, the caller opens it.
func (r Runtime) Place(load float64, open func(devices []int) error) (stage.Info, error) {
	switch {
	case r.Backend == GPU:
		return stage.Info{Backend: GPU}, open(r.Devices)
	case r.Backend != Auto:
		return stage.Info{Backend: r.Backend}, nil
	}
	err := r.tryCards(load*max(r.Growth, 1), open)
	if err == nil {
		return stage.Info{Backend: GPU}, nil
	}
	return stage.Info{Backend: CPU, Reason: err.Error(), Suspect: errors.Is(err, gpu.ErrMismatch)}, nil
}

// tryCards says why, if the load is not to be on a GPU. It touches the driver only for a load that is.
func (r Runtime) tryCards(load float64, open func(devices []int) error) error {
	switch {
	case !gpu.BuiltIn || len(r.Devices) > 0:
		// Whoever names the cards wants them used.
		return open(r.Devices)
	case r.Before == CPU:
		return errors.New("the checkpoint was made on the CPU, and carries on there to the same bits")
	case r.Before != GPU && load < float64(loadPerThread*r.Threads):
		return fmt.Errorf("a bank this small is faster on the CPU: it is the work of %.0f default filters, and a card pays from %d",
			math.Ceil(load), loadPerThread*r.Threads)
	}
	devices, err := gpu.FirstUsable(int(math.Ceil(load / loadPerCard)))
	if err != nil {
		return err
	}
	if err := open(devices); !errors.Is(err, gpu.ErrNoRoom) {
		return err
	}
	return open(nil)
}
