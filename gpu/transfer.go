//go:build cuda && cgo && linux && amd64

package gpu

import (
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/backend"
)

// initialise writes the feature maps, and a new state for every slot.
func (s *shard) initialise() error {
	l, fresh := s.layout, s.layout.NewState()
	if err := s.stepping.Zero(s.matrices, s.slots()*l.MatrixWords()); err != nil {
		return err
	}
	err := s.write(s.featureMaps, l.MapWords(), 0, len(s.maps), func(words []float32, i int) { l.PackMap(words, s.maps[i]) })
	if err != nil {
		return err
	}
	return s.write(s.records, l.RecordWords(), 0, s.slots(), func(words []float32, i int) {
		l.PackRecord(words, &s.filters[min(i, len(s.filters)-1)], s.origin, &fresh)
	})
}

// replace imports the states of the filters that start at index first of the shard.
func (s *shard) replace(first int, states []backend.State) (err error) {
	l := s.layout
	if slices.ContainsFunc(states, hasMatrix) {
		err = s.write(s.matrices, l.MatrixWords(), first, len(states), func(words []float32, i int) {
			l.PackMatrix(words, &states[i])
		})
	} else {
		err = s.stepping.Zero(s.matrices.At(first*l.MatrixWords()), len(states)*l.MatrixWords())
	}
	if err != nil {
		return err
	}
	return s.write(s.records, l.RecordWords(), first, len(states), func(words []float32, i int) {
		l.PackRecord(words, &s.filters[first+i], s.origin, &states[i])
	})
}

// export fills the states of the filters that start at index first of the shard.
func (s *shard) export(first int, states []backend.State) error {
	l := s.layout
	err := s.read(s.records, l.RecordWords(), first, len(states), func(words []float32, i int) { l.UnpackRecord(&states[i], words) })
	if err != nil || !slices.ContainsFunc(states, hasMatrix) {
		return err
	}
	return s.read(s.matrices, l.MatrixWords(), first, len(states), func(words []float32, i int) { l.UnpackMatrix(&states[i], words) })
}

func hasMatrix(st backend.State) bool { return len(st.Matrix) > 0 }

// write sets n items of an array on the device, from item first on. pack gets their numbers from 0.
func (s *shard) write(base driver.Pointer, itemWords, first, n int, pack func(words []float32, i int)) error {
	return s.inBatches(base.At(first*itemWords), itemWords, n, func(w driver.Window, from, to int) error {
		for i := from; i < to; i++ {
			pack(w.Host[(i-from)*itemWords:][:itemWords], i)
		}
		if err := s.stepping.Upload(w); err != nil {
			return err
		}
		return s.stepping.Synchronize()
	})
}

// read is the reverse of write.
func (s *shard) read(base driver.Pointer, itemWords, first, n int, unpack func(words []float32, i int)) error {
	return s.inBatches(base.At(first*itemWords), itemWords, n, func(w driver.Window, from, to int) error {
		if err := s.stepping.Download(w); err != nil {
			return err
		}
		if err := s.stepping.Synchronize(); err != nil {
			return err
		}
		for i := from; i < to; i++ {
			unpack(w.Host[(i-from)*itemWords:][:itemWords], i)
		}
		return nil
	})
}

// inBatches gives move a window from staging to the items from … to−1, until it has covered all n.
func (s *shard) inBatches(start driver.Pointer, itemWords, n int, move func(w driver.Window, from, to int) error) error {
	if itemWords == 0 {
		return nil
	}
	items := max(s.batchWords/itemWords, 1)
	for from := 0; from < n; from += items {
		to := min(from+items, n)
		words, err := s.batch.Take((to - from) * itemWords)
		if err != nil {
			return err
		}
		if err := move(driver.Whole(words, start.At(from*itemWords)), from, to); err != nil {
			return err
		}
	}
	return nil
}
