package calibration

import "github.com/rffbank/rffbank/internal/engine/backend"

// Everything happens at fixed counts of a channel's own samples, so that blocks and neighbours do not matter.
const (
	// Probes is how many recent samples of each channel are kept: one from every stride.
	Probes = 64
	stride = 16
	// window is the time between reviews of the probes, which span two windows.
	window = Probes * stride / 2
	// glance is the time between looks at a channel that has not settled.
	glance = 2 * stride
)

// probeAt returns the count of the sample that is kept from stride number n. Its place in the stride is
// scrambled, so that no periodic signal is always met in one phase.
func probeAt(n int64) int64 {
	return n*stride + int64(uint64(n)*uint64(n)*0x9e3779b97f4a7c15>>32%stride)
}

// Role is what the filters use a channel for.
type Role uint8

// The roles. A channel that has several takes the last.
const (
	// Ignored channels are taken as they are.
	Ignored Role = iota
	Target
	Input
)

// Stage is how well a channel's units are known.
type Stage uint8

// The values are stored in checkpoints.
const (
	// Unwatched channels are taken as they are.
	Unwatched Stage = iota
	// Unseen channels have had no finite sample.
	Unseen
	// Rough channels have their first value as centre, and as scale about their largest step from it, if any.
	Rough
	// Settled channels have units from a window of samples.
	Settled
)

// Channel is what is known about one channel, apart from its probes.
type Channel struct {
	backend.Calibration
	// First is a rough channel's first finite sample, and Peak the farthest it has been from there.
	First, Peak float64
	// Age counts the reviews since a rough channel's scale was set.
	Age uint32
	// Changes counts the recalibrations.
	Changes uint32
	Stage   Stage
}

// Change gives a channel new units from a row of a block onwards. Row may be the one after the last.
type Change struct {
	Row, Channel int
	backend.Calibration
	// OldScale is 0 if the channel had none before, and so was zero to every model.
	OldScale float64
}

// Snapshot is all that a watch holds about one channel.
type Snapshot struct {
	Channel
	Seen   int64
	Probes [Probes]float32
}
