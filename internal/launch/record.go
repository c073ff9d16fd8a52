package launch

import (
	"unsafe"

	"github.com/rffbank/rffbank/internal/backend"
)

// record is a view of everything about one filter but its matrix and its feature map. Its twin is in layout.cuh.
type record struct {
	*header
	inputs        []channel
	line, w, s, p []float32
}

func (l Layout) record(words []float32) record {
	take := func(n int) (part []float32) {
		part, words = words[:n], words[n:]
		return part
	}
	r := record{header: (*header)(unsafe.Pointer(&take(headerWords)[0]))}
	if l.Sources > 0 {
		r.inputs = unsafe.Slice((*channel)(unsafe.Pointer(&take(l.Sources * channelWords)[0])), l.Sources)
	}
	r.line, r.w, r.s, r.p = take(l.lineWords()), take(l.Features()), take(l.directionWords()), take(l.directionWords())
	return r
}

// Origin is the first input channel and the first feature map that a device holds. Its records count from these.
type Origin struct{ Channel, Map int }

// PackRecord writes a filter and its state, but for the matrix, into RecordWords words.
func (l Layout) PackRecord(words []float32, f *backend.Filter, from Origin, st *backend.State) {
	r := l.record(words)
	*r.header = header{
		Target: packChannel(st.Target, f.Target-from.Channel), Map: int32(f.Map - from.Map),
		Forget: float32(f.Forget), Gamma: float32(f.Gamma), Ridge: float32(f.Ridge), Rate: float32(f.Rate),
		Threshold2: float32(f.Threshold * f.Threshold),
		Held:       float32(st.Held), Decay: float32(st.Decay), Delta: float32(st.Delta), Resets: st.Resets,
	}
	for k, column := range f.Inputs {
		r.inputs[k] = packChannel(st.Inputs[k], column-from.Channel)
	}
	convert(r.line, st.Line)
	convert(r.w, st.W)
	convert(r.s, st.S)
	convert(r.p, st.P)
}

// UnpackRecord reads a state, but for the matrix.
func (l Layout) UnpackRecord(st *backend.State, words []float32) {
	r := l.record(words)
	st.Target, st.Resets = r.Target.unpack(), r.Resets
	st.Held, st.Decay, st.Delta = float64(r.Held), float64(r.Decay), float64(r.Delta)
	for k, c := range r.inputs {
		st.Inputs[k] = c.unpack()
	}
	convert(st.Line, r.line)
	convert(st.W, r.w)
	convert(st.S, r.s)
	convert(st.P, r.p)
}

// PackMatrix writes a state's matrix into MatrixWords words. The kernels need the padding to be zero.
func (l Layout) PackMatrix(words []float32, st *backend.State) {
	convert(words, st.Matrix)
	clear(words[len(st.Matrix):l.MatrixWords()])
}

// UnpackMatrix reads a state's matrix, unless that is nil.
func (l Layout) UnpackMatrix(st *backend.State, words []float32) {
	convert(st.Matrix, words[:len(st.Matrix)])
}

func packChannel(c backend.Channel, column int) channel {
	return channel{
		Column: int32(column), Centre: float32(c.Centre), Scale: float32(c.Scale), Gain: float32(c.Gain()),
		Variance: float32(c.Variance), Run: int32(c.Run),
	}
}

func (c channel) unpack() backend.Channel {
	return backend.Channel{
		Calibration: backend.Calibration{Centre: float64(c.Centre), Scale: float64(c.Scale)},
		Gauge:       backend.Gauge{Variance: float64(c.Variance), Run: int(c.Run)},
	}
}

func convert[To, From float32 | float64](to []To, from []From) {
	for i, v := range from {
		to[i] = To(v)
	}
}
