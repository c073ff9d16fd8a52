package launch

import (
	"unsafe"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// record is a view of everything about one filter but its matrix and its feature map.
type record struct {
	*Header
	inputs           []Source
	history, w, s, p []float32
	centred          [3][]float32
}

func (l *Layout) record(words []float32) record {
	take := func(n int) (part []float32) {
		part, words = words[:n], words[n:]
		return part
	}
	r := record{Header: (*Header)(unsafe.Pointer(&take(headerWords)[0]))}
	if l.inputs() > 0 {
		r.inputs = unsafe.Slice((*Source)(unsafe.Pointer(&take(l.inputs() * sourceWords)[0])), l.inputs())
	}
	r.history, r.w, r.s, r.p = take(l.history.Length), take(l.Features()), take(l.directionWords()), take(l.directionWords())
	for k := range r.centred {
		r.centred[k] = take(l.centredWords())
	}
	return r
}

func (r record) source(k int) *Source {
	if k == backend.Target {
		return &r.Target
	}
	return &r.inputs[k-1]
}

// Plan is where a device has a filter's output and feature map, and the first column of the input that it holds.
type Plan struct{ Output, Map, FirstColumn int }

// PackRecord writes a filter and its state, but for the matrix, into RecordWords words.
func (l *Layout) PackRecord(words []float32, f *backend.Filter, plan Plan, st *backend.State) {
	r := l.record(words)
	*r.Header = Header{
		Output: int32(plan.Output), Map: int32(plan.Map),
		Forget: float32(f.Forget), Gamma: float32(f.Gamma), Ridge: float32(f.Ridge), Rate: float32(f.Rate),
		Threshold2: float32(f.Threshold * f.Threshold),
		Held:       float32(st.Held), Decay: float32(st.Decay), Delta: float32(st.Delta), Resets: st.Resets,
		CentringRate: float32(f.Centring), Smoothing: float32(f.Smoothing), Recovery: float32(f.Recovery),
		Centring: Centring{float32(st.TargetMean), float32(st.Size), float32(st.Best), float32(st.Age)},
	}
	clear(r.history)
	for k := range st.Sources {
		s := &st.Sources[k]
		*r.source(k) = Source{
			Column: int32(f.Channel(k) - plan.FirstColumn), Centre: float32(s.Centre), Scale: float32(s.Scale), Gain: float32(s.Gain()),
			Variance: float32(s.Variance), Run: int32(s.Run),
		}
		convert(r.history[l.history.Lines[k]:], s.Line)
	}
	convert(r.history[l.history.Forecasts:], st.Forecasts)
	convert(r.w, st.W)
	convert(r.s, st.S)
	convert(r.p, st.P)
	for k, v := range st.Vectors() {
		convert(r.centred[k], v)
	}
}

// UnpackRecord reads a state, but for the matrix.
func (l *Layout) UnpackRecord(st *backend.State, words []float32) {
	r := l.record(words)
	st.Held, st.Decay, st.Delta, st.Resets = float64(r.Held), float64(r.Decay), float64(r.Delta), r.Resets
	for k := range st.Sources {
		to, from := &st.Sources[k], r.source(k)
		to.Calibration = backend.Calibration{Centre: float64(from.Centre), Scale: float64(from.Scale)}
		to.Gauge = backend.Gauge{Variance: float64(from.Variance), Run: int(from.Run)}
		r.readHistory(to.Line, l.history.Lines[k])
	}
	r.readHistory(st.Forecasts, l.history.Forecasts)
	convert(st.W, r.w)
	convert(st.S, r.s)
	convert(st.P, r.p)
	for k, v := range st.Vectors() {
		convert(v, r.centred[k])
	}
	c := &r.Centring
	st.TargetMean, st.Size, st.Best, st.Age = float64(c.TargetMean), float64(c.Size), float64(c.Best), float64(c.Age)
}

func (r record) readHistory(to []float64, place int) {
	for i := range to {
		to[i] = float64(r.history[(int(r.Newest)+place+i)%len(r.history)])
	}
}

// PackMatrix writes a state's matrix into MatrixWords words. The kernels need the padding to be zero.
func (l *Layout) PackMatrix(words []float32, st *backend.State) {
	convert(words, st.Matrix)
	clear(words[len(st.Matrix):l.MatrixWords()])
}

// UnpackMatrix reads a state's matrix, unless that is nil.
func (l *Layout) UnpackMatrix(st *backend.State, words []float32) {
	convert(st.Matrix, words[:len(st.Matrix)])
}

func convert[To, From float32 | float64](to []To, from []From) {
	for i, v := range from {
		to[i] = To(v)
	}
}
