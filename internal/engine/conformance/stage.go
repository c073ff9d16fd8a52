package conformance

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// stage is a trained filter and its next samples, for a scenario to change.
type stage struct {
	*backend.State
	shape backend.Shape
	trial *trial
	index int
}

func (s stage) filter() *backend.Filter { return &s.trial.spec.Filters[s.index] }

func (s stage) sample(source, t int) *float32 {
	return &s.trial.in[t*s.trial.spec.Channels+s.filter().Channel(source)]
}

func (s stage) target(t int) *float32 { return s.sample(backend.Target, t) }

// last is the filter's last input, or its target if it has none. input and channel are its samples and state.
func (s stage) last() int                { return len(s.Sources) - 1 }
func (s stage) input(t int) *float32     { return s.sample(s.last(), t) }
func (s stage) channel() *backend.Source { return &s.Sources[s.last()] }

// predict makes the next prediction y, if the filter has linear terms, and otherwise 0. It also empties the delay
// lines, so that the next sample of an input is its own jump.
func (s stage) predict(y float64) {
	clear(s.W)
	if s.shape.Linear {
		s.W[len(s.W)-1] = y
	}
	for _, source := range s.Sources {
		clear(source.Line)
	}
}

// outlier makes the next sample an outlier of the given size, in a run that has room only for a gross one.
func (s stage) outlier(size float32) {
	s.predict(0)
	*s.input(0), s.channel().Gauge = size, backend.Gauge{Variance: 0.25, Run: backend.MaxRun}
}

// huge gives the target units in which a prediction of 100 is past the largest float32.
func (s stage) huge(y float64, sample float32) {
	s.predict(y)
	s.Sources[backend.Target].Calibration = backend.Calibration{Scale: backend.MaxScale}
	*s.target(0) = sample
}

// turning sets s and p so that the step finds β² p·p at about the given multiple of its bound. With R large
// along p and no ridge, α is nearly 0 and s' is θe z, so β² p·p/s'·s' is |s'|²|p|²/|s|⁴.
func (s stage) turning(multiple float64) {
	if !s.shape.Rule.HasMatrix() {
		return
	}
	s.predict(0)
	s.filter().Gamma, s.filter().Ridge, *s.target(0) = 1, 0, 1
	clear(s.S)
	clear(s.P)
	// |z|² is about 1 from the cosines, and 1 more from the constant. Here θe is 1.
	size := 1.0
	if s.shape.Linear {
		size = math.Sqrt(1 + min(float64(s.shape.Cosines), 1))
	}
	s.S[0] = 1e-3
	s.P[len(s.P)-1] = s.S[0] * s.S[0] * math.Sqrt(multiple*backend.RestartRatio) / size
}

// aboutToFold makes the next step take the pending decay just below FoldBelow.
func (s stage) aboutToFold() {
	s.filter().Forget, s.Decay = 0.875, 1.125*backend.FoldBelow
	floats.Scale(1/s.Decay, s.Matrix)
}

// bendDown makes the curvature negative in every direction.
func (s stage) bendDown() {
	shift := 30 + floats.Norm(s.Matrix, 2)*2
	for i := range s.P {
		s.Matrix[i*(i+1)/2+i] -= shift
	}
}

// alongOldestTap empties R and the delay lines, and points p along the last tap's linear term, where z is then 0.
// So p·q is δ p·p exactly. s is at right angles to p.
func (s stage) alongOldestTap(sLength, pLength, delta float64) {
	if !s.shape.Rule.HasMatrix() || !s.shape.Linear {
		return
	}
	s.predict(0)
	s.filter().Ridge, s.Delta = 0, delta
	clear(s.Matrix)
	clear(s.S)
	clear(s.P)
	s.S[len(s.S)-1], s.P[len(s.P)-2] = sLength, pLength
}

func (s stage) change(row, source int, kind backend.ChangeKind, centre, scale float64) {
	units := backend.Calibration{Centre: centre, Scale: scale}
	s.trial.changes = append(s.trial.changes, backend.Change{Filter: s.index, Row: row, Source: source, Kind: kind, Units: units})
}
