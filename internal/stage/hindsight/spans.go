package hindsight

import (
	"math"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// blockRows is such that a filter has learned a new loudness by the time that three blocks have shown it,
// and has not forgotten an old one for long before the spans do.
const blockRows = 128

// A block is the rows of a filter's output since its last whole one.
type block struct {
	low, high float32
	rows      int16
}

var emptyBlock = block{low: math.MaxFloat32, high: -math.MaxFloat32}

// add takes the next output, and reports whether the block is whole.
func (b *block) add(v float32) bool {
	if v < b.low {
		b.low = v
	}
	if v > b.high {
		b.high = v
	}
	b.rows++
	return b.rows == blockRows
}

// end adds the span of a block, from its lowest to its highest output, to those before it.
func (b *block) end(spans *robust.Scale) {
	if b.low <= b.high {
		spans.Add(float64(b.high) - float64(b.low))
	}
	*b = emptyBlock
}

// usualSpan is the span that recurs. It is infinite until a block has shown one.
func usualSpan(spans *robust.Scale) float64 {
	if len(spans.Sizes()) == 0 {
		return math.Inf(1)
	}
	return spans.Recurring()
}

func writeSpans(w *records.Writer, b block, spans *robust.Scale) {
	w.Int(int64(b.rows))
	w.Floats(float64(b.low), float64(b.high))
	w.Floats(spans.Sizes()...)
}

func readSpans(r *records.Reader) (b block, spans robust.Scale) {
	var low, high float64
	b.rows = int16(r.Int(blockRows - 1))
	r.Scalars(&low, &high)
	b.low, b.high = float32(low), float32(high)
	return b, robust.ScaleOf(r.AppendFloats(nil))
}
