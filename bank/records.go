package bank

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/calibration"
	"github.com/rffbank/rffbank/internal/frames"
)

// Each part of a checkpoint has its writer and reader side by side here. A checksum does not vouch for the
// program that wrote the file, so the readers refuse values on which the step's guarantees would not hold.

func writeState(out *frames.Writer, st *backend.State) {
	out.Int(int64(st.Resets))
	out.Floats(st.Decay, st.Delta, st.Held)
	d := &st.Dictionary
	for _, values := range [][]float64{st.Matrix, st.W, st.S, st.P, st.Line, d.Centres, d.Coefficients, d.Counts, d.Inverse} {
		out.Floats(values...)
	}
	for _, c := range append([]backend.Channel{st.Target}, st.Inputs...) {
		out.Floats(c.Centre, c.Scale, c.Variance)
		out.Int(int64(c.Run))
	}
}

func readState(in *frames.Reader, st *backend.State, shape backend.Shape) {
	st.Resets = uint32(in.Int(math.MaxUint32))
	in.Scalars(&st.Decay, &st.Delta, &st.Held)
	for _, values := range [][]float64{st.Matrix, st.W, st.S, st.P, st.Line} {
		in.Floats(values)
	}
	outside := func(u float64) bool { return !(math.Abs(u) <= 2*shape.Limit) }
	if !(st.Decay > backend.FoldBelow/4 && st.Decay <= 1) || outside(st.Held) || slices.ContainsFunc(st.Line, outside) {
		in.Fail("has a decay or a delay line out of range")
	}

	d := &st.Dictionary
	for _, values := range []*[]float64{&d.Centres, &d.Coefficients, &d.Counts, &d.Inverse} {
		*values = in.AppendFloats((*values)[:0])
	}
	k, counts := len(d.Coefficients), 0
	if shape.Rule == backend.QKRLS {
		counts = k
	}
	if k > shape.Centres || len(d.Centres) != k*shape.Inputs() || len(d.Counts) != counts || len(d.Inverse) != k*k {
		in.Fail("has a dictionary whose parts disagree in size")
	}

	channel := func(c *backend.Channel) {
		in.Scalars(&c.Centre, &c.Scale, &c.Variance)
		c.Run = int(in.Int(backend.SpentRun))
		checkCalibration(in, c.Calibration)
		if !(c.Variance >= backend.ErrorFloor/2 && c.Variance <= math.MaxFloat32) {
			in.Fail("has a gauge out of range")
		}
	}
	channel(&st.Target)
	for j := range st.Inputs {
		channel(&st.Inputs[j])
	}
}

func checkCalibration(in *frames.Reader, c backend.Calibration) {
	if !(math.Abs(c.Centre) <= math.MaxFloat32 && (c.Scale == 0 || c.Scale >= backend.MinScale && c.Scale <= backend.MaxScale)) {
		in.Fail("has a calibration out of range")
	}
}

func writeWatched(out *frames.Writer, s calibration.Snapshot) {
	for _, v := range []int64{int64(s.Stage), int64(s.Age), int64(s.Changes), s.Seen} {
		out.Int(v)
	}
	out.Floats(s.Centre, s.Scale, s.First, s.Peak)
	var probes [calibration.Probes]float64
	for k, v := range s.Probes {
		probes[k] = float64(v)
	}
	out.Floats(probes[:]...)
}

func readWatched(in *frames.Reader) (s calibration.Snapshot) {
	s.Stage = calibration.Stage(in.Int(int64(calibration.Settled)))
	s.Age, s.Changes, s.Seen = uint32(in.Int(math.MaxUint32)), uint32(in.Int(math.MaxUint32)), in.Int(math.MaxInt64/2)
	in.Scalars(&s.Centre, &s.Scale, &s.First, &s.Peak)
	checkCalibration(in, s.Calibration)
	checkCalibration(in, backend.Calibration{Centre: s.First})
	var probes [calibration.Probes]float64
	in.Floats(probes[:])
	for k, v := range probes {
		s.Probes[k] = float32(v)
	}
	return s
}

func writeDelayed(out *frames.Writer, d *delayLine, column int) {
	values := make([]float64, d.depth)
	for k := range values {
		values[k] = float64(*d.at(column, k))
	}
	out.Floats(values...)
}

// readDelayed takes missing values only if gaps is set: a sample may be missing, and a forecast never is.
func readDelayed(in *frames.Reader, d *delayLine, column int, gaps bool) {
	values := make([]float64, d.depth)
	in.Floats(values)
	for k, v := range values {
		if !gaps && !(math.Abs(v) <= math.MaxFloat32) {
			in.Fail("has a forecast that is not finite")
		}
		*d.at(column, k) = float32(v)
	}
}
