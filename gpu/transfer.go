//go:build cuda && cgo && linux && amd64

package gpu

import (
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// items are some of those in an array on the device.
type items struct {
	array driver.Pointer
	// words is the size of each.
	words int
	list  []int32
}

func firstItems(array driver.Pointer, words, n int) items {
	list := make([]int32, n)
	for i := range list {
		list[i] = int32(i)
	}
	return items{array, words, list}
}

// initialise writes a section's places and feature maps, and a new state for every filter.
func (s *shard) initialise(section *section) error {
	l, fresh, places := &section.layout, section.layout.NewState(false), section.layout.Places()
	if err := s.stepping.Fill(section.matrices, len(section.filters)*l.MatrixWords(), 0); err != nil {
		return err
	}
	if err := s.write(firstItems(section.places, len(places), 1), func(words []float32, _ int) { copy(words, places) }); err != nil {
		return err
	}
	err := s.write(firstItems(section.featureMaps, l.MapWords(), len(section.maps)), func(words []float32, i int) {
		l.PackMap(words, s.spec.Maps[section.maps[i]])
	})
	if err != nil {
		return err
	}
	return s.write(firstItems(section.records, l.RecordWords(), len(section.filters)), func(words []float32, i int) {
		s.packRecord(words, section, i, &fresh)
	})
}

func (s *shard) packRecord(words []float32, section *section, index int, st *backend.State) {
	filter := section.filters[index]
	f := &s.spec.Filters[filter]
	section.layout.PackRecord(words, f, launch.Plan{Output: filter - s.first, Map: section.mapOf[f.Map], FirstColumn: s.firstColumn}, st)
}

// parcel is the part of a list of filters that is in one section, with their states.
type parcel struct {
	*section
	list   []int32
	states []*backend.State
}

// parcels sorts out the listed filters that the shard has.
func (s *shard) parcels(filters []int, states []backend.State) []parcel {
	parcels := make([]parcel, len(s.sections))
	for k, filter := range filters {
		if filter >= s.first && filter < s.first+len(s.places) {
			place := s.places[filter-s.first]
			p := &parcels[place.Section]
			p.section, p.list, p.states = s.sections[place.Section], append(p.list, int32(place.Index)), append(p.states, &states[k])
		}
	}
	return slices.DeleteFunc(parcels, func(p parcel) bool { return p.list == nil })
}

func (p parcel) recordItems() items { return items{p.records, p.layout.RecordWords(), p.list} }
func (p parcel) matrixItems() items { return items{p.matrices, p.layout.MatrixWords(), p.list} }

func (p parcel) hasMatrices() bool {
	return slices.ContainsFunc(p.states, func(st *backend.State) bool { return len(st.Matrix) > 0 })
}

// replace imports a parcel.
func (s *shard) replace(p parcel) error {
	var pack func(words []float32, i int)
	if p.hasMatrices() {
		pack = func(words []float32, i int) { p.layout.PackMatrix(words, p.states[i]) }
	}
	if err := s.write(p.matrixItems(), pack); err != nil {
		return err
	}
	if err := s.write(s.arbiterItems(p), func(words []float32, i int) { p.states[i].Arbiter.Pack(words) }); err != nil {
		return err
	}
	return s.write(p.recordItems(), func(words []float32, i int) { s.packRecord(words, p.section, int(p.list[i]), p.states[i]) })
}

// export fills the states of a parcel.
func (s *shard) export(p parcel) error {
	if err := s.read(s.arbiterItems(p), func(words []float32, i int) { p.states[i].Arbiter.Unpack(words) }); err != nil {
		return err
	}
	err := s.read(p.recordItems(), func(words []float32, i int) { p.layout.UnpackRecord(p.states[i], words) })
	if err != nil || !p.hasMatrices() {
		return err
	}
	return s.read(p.matrixItems(), func(words []float32, i int) { p.layout.UnpackMatrix(p.states[i], words) })
}

// write sets some items. pack gets their places in the list. If it is nil, they become zeros.
func (s *shard) write(to items, pack func(words []float32, i int)) error {
	return s.inBatches(to, func(list, packed driver.Window, first int) error {
		var from driver.Pointer
		if pack != nil {
			for i := range list.Width {
				pack(packed.Host[i*to.words:][:to.words], first+i)
			}
			if err := s.stepping.Upload(packed); err != nil {
				return err
			}
			from = packed.Device
		}
		err := s.stepping.Launch(s.scatterItems, stateGrid(list.Width),
			driver.Address(to.array), driver.Address(from), driver.Address(list.Device), driver.Int(to.words))
		if err != nil {
			return err
		}
		return s.stepping.Synchronize()
	})
}

// read is the reverse of write.
func (s *shard) read(from items, unpack func(words []float32, i int)) error {
	return s.inBatches(from, func(list, packed driver.Window, first int) error {
		err := s.stepping.Launch(s.gatherItems, stateGrid(list.Width),
			driver.Address(from.array), driver.Address(packed.Device), driver.Address(list.Device), driver.Int(from.words))
		if err != nil {
			return err
		}
		if err := s.stepping.Download(packed); err != nil {
			return err
		}
		if err := s.stepping.Synchronize(); err != nil {
			return err
		}
		for i := range list.Width {
			unpack(packed.Host[i*from.words:][:from.words], first+i)
		}
		return nil
	})
}

// batchSize is room for batchWords of items with their list, or for one if that is more.
func (s *shard) batchSize() (words int) {
	for _, section := range s.sections {
		l := &section.layout
		largest := 1 + max(l.RecordWords(), l.MatrixWords(), l.MapWords(), len(l.Places()), arbiter.Numbers)
		words = max(words, largest, min(largest*len(section.filters), s.batchWords))
	}
	return words
}

// inBatches uploads as much of the list as fits a batch, and gives move that, room for its items, and its place
// in the list, until it has covered all.
func (s *shard) inBatches(all items, move func(list, packed driver.Window, first int) error) error {
	if all.words == 0 {
		return nil
	}
	words, err := s.batchStaging.Take(s.batchRoom)
	if err != nil {
		return err
	}
	most := len(words) / (1 + all.words)
	for first := 0; first < len(all.list); first += most {
		n := copy(words[:most], launch.Words(all.list[first:]))
		list := driver.Whole(words[:n], s.batch)
		if err := s.stepping.Upload(list); err != nil {
			return err
		}
		if err := move(list, driver.Whole(words[n:][:n*all.words], s.batch.At(n)), first); err != nil {
			return err
		}
	}
	return nil
}
