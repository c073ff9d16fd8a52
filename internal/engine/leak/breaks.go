package leak

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// ForgetRows keeps what has been learned, for rows that do not follow on from the last.
func (s *Shared) ForgetRows() {
	clear(s.Taught[:])
	for r := range s.References {
		s.References[r].Started, s.References[r].Gap = false, 0
	}
}

// MoveCentre is for a reference whose level has jumped at a break. The jump is then no part of any leak.
func (s *Shared) MoveCentre(reference int, by float64) {
	r := &s.References[reference]
	for _, units := range []*backend.Calibration{&r.Units, &r.Due} {
		units.Centre = min(max(units.Centre+by, -math.MaxFloat32), math.MaxFloat32)
	}
}

// rejoin is for a batch whose first row does not follow on from the last. A reference's level there may be a wave that
// leaks, or a jump of its own. So each target leaves out of its estimate, for good, what it does not show of that.
func (c *canceller[F]) rejoin(b *Batch[F]) error {
	return c.EachTarget(true, func(i int, t *Target) {
		estimate := t.Base
		for feature, w := range t.Mix {
			estimate += w * float64(vector(b.Runs[FeaturesAt:], feature)[b.First])
		}
		t.Base -= t.Bound.Rejoin(float64(b.In[c.inputs[i]]), estimate)
	})
}
