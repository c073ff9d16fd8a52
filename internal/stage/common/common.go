// Package common makes a reference of what all the channels of an array share, such as the noise of a probe's
// reference site or of a fibre's laser. The filters then take from each channel as much of it as that channel has.
//
// Each sample is first put in units of its channel's spread, about its level: u = (x − centre)/spread. The row's
// common part m is one Newton step of Huber's location, from the median m₀ of a few of them:
//
//	m = m₀ + Σ clip(u − m₀, ±c) / #{|u − m₀| < c}
//
// The limit c follows how far the channels usually lie from m. So spikes, bad channels and waves that only some channels have
// count for little. Unrelated channels have a mean too, and to take that would only mix them. So there is no reference unless
// m is clearly stronger than theirs would be.
package common

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// FewestChannels have a common part that is not mostly their own.
const FewestChannels = 4

const (
	// The levels take one row in so many, and remember so many of those.
	sampling, levelMemory = 8, 256
	// reach is the spreads beyond which a sample moves its level no further.
	reach = 4
	// medianChannels are enough to start from.
	medianChannels = 15
	// clipDistances is c, in units of the mean clipped distance from m. For Gaussian channels that is 0.7 deviations.
	clipDistances = 1.4
	// leastDistance keeps c above 0 where all channels are the same.
	leastDistance = 1e-6
	// rowMemory is that of the distance, and of the powers that say whether anything is shared.
	rowMemory = 2048
	// The channels begin to share when m has this many times the power of a mean of unrelated ones, and cease to under the second.
	sharing, notSharing = 2.5, 1.75
	// greatestCommon, in spreads, bounds what one row adds to those powers.
	greatestCommon = 30
)

// Stage adds one column to each row of the input, which is the reference.
type Stage struct {
	members []int  // the channels of the array
	unsound []bool // by member: it is no part of the reference
	state

	// These follow from the levels.
	gains []float64 // 1/spread, or 0 for a channel that is unsound or has not moved
	unit  float64   // the median spread, which puts m back in the channels' units

	units, few []float64 // u of the row in hand, and those that the median is taken of
	out        []float32
}

type state struct {
	levels []robust.Level // by member
	phase  int64          // rows, modulo the sampling
	// drift is how far the levels have moved together, which m leaves out. It is in the channels' units.
	drift float64
	// Running means over so many rows: the distance from m, m², and the m² of unrelated channels.
	rows, distance, power, chancePower float64
	shares                             bool
}

// New returns a stage for the listed channels, of which those that are unsound are no part of the reference.
func New(members []int, unsound []bool) *Stage {
	n := len(members)
	s := &Stage{members: members, unsound: unsound, gains: make([]float64, n), units: make([]float64, 0, n), few: make([]float64, 0, medianChannels)}
	s.levels, s.distance = make([]robust.Level, n), 1
	return s
}

// Calibrate takes the levels from the first rows, and sees whether they share anything. It gives them their reference too.
func (s *Stage) Calibrate(first *stage.Frame) error {
	in := first.Input()
	for i, c := range s.members {
		s.levels[i] = robust.NewLevel(in[c:], len(in)/first.Rows(), levelMemory/2)
	}
	start := s.clone()
	for range 2 {
		first.SetInput(in)
		s.rewind(start)
		s.extend(first)
	}
	s.rewind(start)
	return nil
}

// Offline starts each pass from the same levels.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	start := s.clone()
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		s.rewind(start)
		return earlier.Then(s.Step)(ctx, rows, visit)
	}
}

func (s *state) clone() state {
	clone := *s
	clone.levels = slices.Clone(s.levels)
	return clone
}

// rewind goes back to the levels of an earlier state. What was learned of the sharing stays.
func (s *Stage) rewind(to state) {
	copy(s.levels, to.levels)
	s.phase, s.drift = to.phase, to.drift
	s.setGains()
}

// Step gives later stages the frame's rows with their reference.
func (s *Stage) Step(f *stage.Frame) error {
	if f.AfterBreak {
		for i := range s.levels {
			s.levels[i].ForgetCentre()
		}
		s.phase = 0
	}
	if f.Rows() > 0 {
		s.extend(f)
	}
	return nil
}

func (s *Stage) extend(f *stage.Frame) {
	in := f.Input()
	width := len(in) / f.Rows()
	s.out = room.Resized(s.out, len(in)+f.Rows())
	for out := s.out; len(in) > 0; in, out = in[width:], out[width+1:] {
		copy(out, in[:width])
		out[width] = s.reference(in[:width])
	}
	f.SetInput(s.out)
	// An array's channels keep in step, and the reference would have no length.
	f.Lengths = nil
}

// reference returns a row's common part in the channels' units, or NaN if it has none.
func (s *Stage) reference(row []float32) float32 {
	if s.phase == 0 {
		s.follow(row)
	}
	s.phase = (s.phase + 1) % sampling
	units := s.units[:0]
	for i, c := range s.members {
		if x := row[c]; x-x == 0 && s.gains[i] > 0 {
			units = append(units, (float64(x)-s.levels[i].Centre)*s.gains[i])
		}
	}
	if len(units) < FewestChannels {
		return float32(math.NaN())
	}
	common := s.locate(units)
	if !s.shares {
		return float32(math.NaN())
	}
	return scalar.Narrow(s.drift + common*s.unit)
}

// locate returns m, and judges whether the channels share it.
func (s *Stage) locate(units []float64) float64 {
	n, start := len(units), s.roughMedian(units)
	limit := clipDistances * max(s.distance, leastDistance)
	var sum, distance, squares, inside float64
	for _, u := range units {
		size := math.Abs(u - start)
		clipped := min(size, limit)
		sum += math.Copysign(clipped, u-start)
		distance += clipped
		squares += clipped * clipped
		inside += 0.5 + math.Copysign(0.5, limit-size)
	}
	inside = max(inside, float64(n)/2)
	common := start + sum/inside

	s.rows = min(s.rows+1, rowMemory)
	s.distance += (distance/float64(n) - s.distance) / s.rows
	s.power += (min(common*common, greatestCommon*greatestCommon) - s.power) / s.rows
	s.chancePower += (squares/(inside*inside)*float64(n)/float64(n-1) - s.chancePower) / s.rows
	s.shares = s.power > sharing*s.chancePower || s.shares && s.power > notSharing*s.chancePower
	return common
}

// follow moves the levels.
func (s *Stage) follow(row []float32) {
	var moved, moving float64
	for i, c := range s.members {
		level := &s.levels[i]
		before, known := level.Centre, level.HasCentre()
		level.Follow(row[c], 1, reach, levelMemory)
		if known && s.gains[i] > 0 {
			moved += (level.Centre - before) * s.gains[i]
			moving++
		}
	}
	s.drift += s.unit * moved / max(moving, 1)
	s.setGains()
}

func (s *Stage) setGains() {
	spreads := s.units[:0]
	for i := range s.levels {
		s.gains[i] = 0
		if spread := s.levels[i].Spread; spread > 0 && !s.unsound[i] {
			s.gains[i], spreads = 1/spread, append(spreads, spread)
		}
	}
	s.unit = s.roughMedian(spreads)
}

// roughMedian returns the median of a few of the values, evenly spaced.
func (s *Stage) roughMedian(values []float64) float64 {
	n, few := len(values), s.few[:min(len(values), medianChannels)]
	if n == 0 {
		return 0
	}
	for k := range few {
		few[k] = values[(2*k+1)*n/(2*len(few))]
	}
	upper := robust.Median(few)
	return (few[(len(few)-1)/2] + upper) / 2
}

// Close has nothing to free.
func (*Stage) Close() error { return nil }
