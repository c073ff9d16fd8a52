// Package launch is what the host must know to launch the kernels: how filters lie in device memory, and
// which kernel takes which shape.
package launch

import (
	"math"
	"unsafe"

	"github.com/rffbank/rffbank/internal/backend"
)

// channel is Channel in layout.cuh.
type channel struct {
	Column              int32
	Centre, Scale, Gain float32
	Variance            float32
	Run                 int32
}

// header is Header in layout.cuh.
type header struct {
	Target                     channel
	Map                        int32
	Forget, Gamma, Ridge, Rate float32
	Threshold2                 float32
	Held, Decay, Delta         float32
	Resets                     uint32
}

// A word is the four bytes of a float32.
const (
	headerWords  = int(unsafe.Sizeof(header{}) / 4)
	channelWords = int(unsafe.Sizeof(channel{}) / 4)
)

// Layout gives the sizes and places of a filter's parts in device memory.
type Layout struct{ backend.Shape }

func (l Layout) lineWords() int { return l.Lines() * l.Depth() }

// directionWords is the length of s and of p.
func (l Layout) directionWords() int {
	if l.Rule.HasMatrix() {
		return l.Features()
	}
	return 0
}

// RecordWords is the distance between records, which keeps each header aligned.
func (l Layout) RecordWords() int {
	return roundUp(headerWords+l.Sources*channelWords+l.lineWords()+l.Features()+2*l.directionWords(), 4)
}

// MatrixWords is the distance between matrices. It is 0 if the rule has none.
func (l Layout) MatrixWords() int { return roundUp(l.Triangle(), 4) }

// MapWords is the distance between feature maps.
func (l Layout) MapWords() int { return (l.Inputs() + 1) * l.Cosines }

// PackMap writes a feature map into MapWords words: the phases, then the frequencies of each input in turn.
func (l Layout) PackMap(words []float32, m backend.FeatureMap) {
	n := l.Inputs()
	for i := range l.Cosines {
		words[i] = float32(m.Phase[i])
		for j, freq := range m.Freq[i*n:][:n] {
			words[(j+1)*l.Cosines+i] = float32(freq)
		}
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// CosineScale is the factor of each cosine.
func (l Layout) CosineScale() float64 { return math.Sqrt(2 / float64(max(l.Cosines, 1))) }

// LinearScale is the factor of each input among the linear terms.
func (l Layout) LinearScale() float64 { return 1 / math.Sqrt(float64(l.Inputs())) }
