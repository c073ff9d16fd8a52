package kernels

import (
	"unsafe"

	"github.com/rffbank/rffbank/internal/backend"
)

// Channel is the struct of that name in layout.cuh.
type Channel struct {
	Column              int32
	Centre, Scale, Gain float32
	Variance            float32
	Run                 int32
}

// Header is the struct of that name in layout.cuh.
type Header struct {
	Target                     Channel
	Map                        int32
	Forget, Gamma, Ridge, Rate float32
	Threshold2                 float32
	Held, Decay, Delta         float32
	Resets                     uint32
}

// A word is the four bytes of a float32.
const (
	headerWords  = int(unsafe.Sizeof(Header{}) / 4)
	channelWords = int(unsafe.Sizeof(Channel{}) / 4)
)

// Layout gives the sizes and places of a filter's parts in device memory.
type Layout struct{ backend.Shape }

// Record is a view of everything about one filter but its matrix and its feature map.
type Record struct {
	*Header
	Inputs        []Channel
	Line, W, S, P []float32
}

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

// Record returns a view of the record at the start of words.
func (l Layout) Record(words []float32) Record {
	take := func(n int) (part []float32) {
		part, words = words[:n], words[n:]
		return part
	}
	return Record{
		Header: (*Header)(unsafe.Pointer(&take(headerWords)[0])),
		Inputs: channels(take(l.Sources * channelWords)),
		Line:   take(l.lineWords()),
		W:      take(l.Features()),
		S:      take(l.directionWords()),
		P:      take(l.directionWords()),
	}
}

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

func channels(words []float32) []Channel {
	if len(words) == 0 {
		return nil
	}
	return unsafe.Slice((*Channel)(unsafe.Pointer(&words[0])), len(words)/channelWords)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
