package filters

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// Each part of a checkpoint has its writer and reader side by side here. A checksum does not vouch for the
// program that wrote the file, so the readers refuse values on which the step's guarantees would not hold.

// WriteState adds a filter's state to a record, but for its arbiter.
func WriteState(out *records.Writer, st *backend.State) {
	oldestFirst := slices.Clone(st.Forecasts)
	slices.Reverse(oldestFirst)
	out.Floats(oldestFirst...)
	out.Int(int64(st.Resets))
	out.Floats(st.Decay, st.Delta, st.Held)
	var lines []float64
	for _, source := range st.Sources {
		lines = append(lines, source.Line...)
	}
	d := &st.Dictionary
	for _, values := range [][]float64{st.Matrix, st.W, st.S, st.P, lines, d.Centres, d.Coefficients, d.Samples, d.Square} {
		out.Floats(values...)
	}
	for _, source := range st.Sources {
		out.Floats(source.Centre, source.Scale, source.Variance)
		out.Int(int64(source.Run))
	}
	if len(st.Mean) > 0 {
		writeCentring(out, &st.Centring)
	}
}

// ReadState reads what WriteState wrote.
func ReadState(in *records.Reader, st *backend.State, shape *backend.Shape) {
	in.Floats(st.Forecasts)
	slices.Reverse(st.Forecasts)
	if slices.ContainsFunc(st.Forecasts, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }) {
		in.Fail("has a forecast that is not finite")
	}
	st.Resets = uint32(in.Int(math.MaxUint32))
	in.Scalars(&st.Decay, &st.Delta, &st.Held)
	for _, values := range [][]float64{st.Matrix, st.W, st.S, st.P} {
		in.Floats(values)
	}
	lines := readLines(in, st.Sources)
	outside := func(u float64) bool { return !(math.Abs(u) <= 2*shape.Limit) }
	if !(st.Decay > backend.FoldBelow/4 && st.Decay <= 1) || outside(st.Held) || slices.ContainsFunc(lines, outside) {
		in.Fail("has a decay or a delay line out of range")
	}
	readDictionary(in, &st.Dictionary, shape)
	for k := range st.Sources {
		source := &st.Sources[k]
		in.Scalars(&source.Centre, &source.Scale, &source.Variance)
		source.Run = int(in.Int(backend.SpentRun))
		calibration.CheckUnits(in, source.Calibration)
		if !(source.Variance >= backend.ErrorFloor/2 && source.Variance <= math.MaxFloat32) {
			in.Fail("has a gauge out of range")
		}
	}
	if shape.Centred {
		readCentring(in, &st.Centring)
	}
}

func writeCentring(out *records.Writer, c *backend.Centring) {
	for _, values := range c.Vectors() {
		out.Floats(values...)
	}
	out.Floats(c.TargetMean, c.Size, c.Best, c.Age)
}

func readCentring(in *records.Reader, c *backend.Centring) {
	for _, values := range c.Vectors() {
		in.Floats(values)
	}
	in.Scalars(&c.TargetMean, &c.Size, &c.Best, &c.Age)
	if !(c.Age >= 0 && c.Age <= backend.OldestAge && c.Size >= 0 && c.Best >= 0) {
		in.Fail("has an age or a size of error out of range")
	}
}

// readLines fills the delay lines, and returns them end to end.
func readLines(in *records.Reader, sources []backend.Source) []float64 {
	var lines []float64
	for _, source := range sources {
		lines = append(lines, source.Line...)
	}
	in.Floats(lines)
	rest := lines
	for _, source := range sources {
		rest = rest[copy(source.Line, rest):]
	}
	return lines
}

func readDictionary(in *records.Reader, d *backend.Dictionary, shape *backend.Shape) {
	for _, values := range []*[]float64{&d.Centres, &d.Coefficients, &d.Samples, &d.Square} {
		*values = in.AppendFloats((*values)[:0])
	}
	k := len(d.Coefficients)
	samples, square := 0, k*k
	switch shape.Rule {
	case backend.QKRLS, backend.KCG:
		samples = k
	case backend.KLMS:
		square = 0
	}
	if k > shape.Centres || len(d.Centres) != k*len(shape.Taps) || len(d.Samples) != samples || len(d.Square) != square {
		in.Fail("has a dictionary whose parts disagree in size")
	}
}

func writeDelayed(out *records.Writer, d *delayLine, column int) {
	values := make([]float64, d.depth)
	for k := range values {
		values[k] = float64(d.row(k)[column])
	}
	out.Floats(values...)
}

func readDelayed(in *records.Reader, d *delayLine, column int) {
	values := make([]float64, d.depth)
	in.Floats(values)
	for k, v := range values {
		d.row(k)[column] = float32(v)
	}
}
