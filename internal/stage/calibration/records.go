package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// CheckUnits refuses those that a backend cannot hold.
func CheckUnits(in *records.Reader, c backend.Calibration) {
	if !(math.Abs(c.Centre) <= math.MaxFloat32 && (c.Scale == 0 || c.Scale >= backend.MinScale && c.Scale <= backend.MaxScale)) {
		in.Fail("has a calibration out of range")
	}
}

// Write adds the snapshot to a checkpoint's record.
func (s Snapshot) Write(out *records.Writer) {
	for _, v := range []int64{int64(s.Stage), int64(s.Age), int64(s.Changes), s.Seen} {
		out.Int(v)
	}
	out.Floats(s.Centre, s.Scale, s.First, s.Peak)
	var probes [Probes]float64
	for k, v := range s.Probes {
		probes[k] = float64(v)
	}
	out.Floats(probes[:]...)
}

// ReadSnapshot reads what Write wrote.
func ReadSnapshot(in *records.Reader) (s Snapshot) {
	s.Stage = Stage(in.Int(int64(Settled)))
	s.Age, s.Changes, s.Seen = uint32(in.Int(math.MaxUint32)), uint32(in.Int(math.MaxUint32)), in.Int(math.MaxInt64/2)
	in.Scalars(&s.Centre, &s.Scale, &s.First, &s.Peak)
	CheckUnits(in, s.Calibration)
	CheckUnits(in, backend.Calibration{Centre: s.First})
	var probes [Probes]float64
	in.Floats(probes[:])
	for k, v := range probes {
		s.Probes[k] = float32(v)
	}
	return s
}
