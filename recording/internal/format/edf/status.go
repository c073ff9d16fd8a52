package edf

import (
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// unscaleCodes reads a Status channel as its digital values, if its physical ones cannot be codes. Recorders
// often give it the electrodes' range, which would turn the codes into fractions of a microvolt.
func (f *file) unscaleCodes(channels []format.Channel, records int64, s *format.Source) error {
	for i, c := range channels {
		t := &f.channels[i]
		if !c.Trigger && !strings.EqualFold(c.Name, "Status") || t.scale.gain == 1 {
			continue
		}
		whole, err := f.holdsWholeNumbers(*t, records)
		if err != nil {
			return err
		}
		if !whole {
			t.scale, channels[i].Unit = identity(f.stored), ""
			s.Note(c.Name + " holds codes, so it is read as digital values and not in the range that the header gives it")
		}
	}
	return nil
}

// holdsWholeNumbers reports whether each of a signal's physical values is the nearest step to a whole number.
func (f *file) holdsWholeNumbers(t track, records int64) (bool, error) {
	p := make([]byte, t.samples*f.stored.Size)
	for record := range records {
		if _, err := f.in.ReadAt(p, f.header.size()+record*f.recordBytes()+int64(t.first*f.stored.Size)); err != nil {
			return false, err
		}
		for bits := range slices.Chunk(p, f.stored.Size) {
			v := t.scale.physical(f.stored.Value(f.stored.Load(bits)))
			// Some writers truncate where others round, so a whole step is allowed.
			if math.Abs(v-math.Round(v)) > math.Abs(t.scale.gain) {
				return false, nil
			}
		}
	}
	return true, nil
}
