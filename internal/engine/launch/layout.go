// Package launch is what the host must know to launch the kernels: how filters lie in device memory, and
// which kernel takes which shape.
package launch

//go:generate go run ./gen ../../../kernels

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// A word is the four bytes of a float32.
const (
	headerWords = int(unsafe.Sizeof(Header{}) / 4)
	sourceWords = int(unsafe.Sizeof(Source{}) / 4)
	// SpanWords and ChangeWords are the sizes of a Span and a Change.
	SpanWords   = int(unsafe.Sizeof(Span{}) / 4)
	ChangeWords = int(unsafe.Sizeof(Change{}) / 4)
)

// Layout gives the sizes and places of a filter's parts in device memory.
type Layout struct {
	backend.Shape
	history backend.History
}

// NewLayout lays out a shape.
func NewLayout(s backend.Shape) Layout { return Layout{s, s.History()} }

func (l *Layout) inputs() int { return len(l.history.Lines) - 1 }

// directionWords is the length of s and of p.
func (l *Layout) directionWords() int {
	if l.Rule.HasMatrix() {
		return l.Features()
	}
	return 0
}

// centredWords is the length of each vector of a Centring.
func (l *Layout) centredWords() int {
	if l.Centred {
		return l.Features()
	}
	return 0
}

// RecordWords is the distance between records.
func (l *Layout) RecordWords() int {
	return headerWords + l.inputs()*sourceWords + l.history.Length + l.Features() + 2*l.directionWords() + 3*l.centredWords()
}

// MatrixWords is the distance between matrices. It is 0 if the rule has none.
func (l *Layout) MatrixWords() int { return scalar.RoundUp(l.Triangle(), 4) }

// MapWords is the distance between feature maps.
func (l *Layout) MapWords() int { return (len(l.Taps) + 1) * l.Cosines }

// PackMap writes a feature map into MapWords words: the phases, then the frequencies of each tap in turn.
func (l *Layout) PackMap(words []float32, m backend.FeatureMap) {
	n := len(l.Taps)
	for i := range l.Cosines {
		words[i] = float32(m.Phase[i])
		for j, freq := range m.Freq[i*n:][:n] {
			words[(j+1)*l.Cosines+i] = float32(freq)
		}
	}
}

// Places returns what Launch.Places points to.
func (l *Layout) Places() []float32 {
	var places []int32
	for _, place := range slices.Concat(l.history.Taps, l.history.Lines, []int{l.history.Forecasts}) {
		places = append(places, int32(place))
	}
	return Words(places)
}

// NewLaunch fills in what depends on the shape alone.
func (l *Layout) NewLaunch() Launch {
	return Launch{
		RecordWords: Int(l.RecordWords()), Rule: Int(l.Rule), Cosines: Int(l.Cosines), Features: Int(l.Features()),
		Taps: Int(len(l.Taps)), Inputs: Int(l.inputs()), History: Int(l.history.Length), Horizon: Int(l.Horizon),
		Change: newBool(l.Change), OwnPast: newBool(l.ReadsOwnPast()), Finish: Int(l.Finish),
		Centred: newBool(l.Centred), Capped: newBool(l.Capped), Paired: newBool(l.Paired),
		Limit: newFloat(l.Limit), CosineScale: newFloat(l.CosineScale()), LinearScale: newFloat(l.LinearScale()),
		PerWidening: newFloat(1 / l.Widening),
	}
}

// CosineScale is the factor of each cosine.
func (l *Layout) CosineScale() float64 { return math.Sqrt(2 / float64(max(l.Cosines, 1))) }

// LinearScale is the factor of each tap among the linear terms.
func (l *Layout) LinearScale() float64 { return 1 / math.Sqrt(float64(len(l.Taps))) }
