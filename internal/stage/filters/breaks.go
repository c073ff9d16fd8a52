package filters

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// startAfresh is for a frame that follows a break. Each filter keeps its model, and takes its channels to have stood
// at their values in the first row.
func (s *Stage) startAfresh(f *stage.Frame) error {
	first := f.Input()[:s.Spec.Channels]
	if !f.Frozen && !f.FreeRun {
		s.followLevels(first)
	}
	isIdle := func(i int) bool { return s.Filters[i].Count == 0 || f.Length(s.Filters[i].Target) == 0 }
	return s.change(slices.DeleteFunc(s.All(), isIdle), func(i int, states []backend.State) {
		for k := range states {
			candidate := &s.Spec.Filters[s.Filters[i].First+k]
			limit := s.Spec.Shapes[candidate.Shape].Limit
			for source := range states[k].Sources {
				column := candidate.Channel(source)
				states[k].Hold(source, float64(first[column]), s.watch.Calibration(column), limit)
			}
		}
		switch a, sample := &states[0].Arbiter, float64(first[s.TargetColumn(i)]); s.Filters[i].Kind {
		case arbiter.Repairing:
			a.Repair.Resume(sample)
		case arbiter.FallingBack:
			a.Fallback.Known = 0
		}
	})
}

// followLevels moves the centre of each channel whose level has jumped, if only its own past predicts it or the filters
// cancel. Such a model holds at any level, and would otherwise be lost when the watch noticed.
func (s *Stage) followLevels(first []float32) {
	readsOthers := func(r reader) bool { return len(s.Spec.Filters[r.filter].Inputs) > 0 }
	for column, readers := range s.readers {
		if s.Cancels || !slices.ContainsFunc(readers, readsOthers) {
			s.watch.Follow(column, first[column])
		}
	}
}
