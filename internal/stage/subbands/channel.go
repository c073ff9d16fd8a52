package subbands

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

const (
	// levelSegments is the memory of a channel's level, which is no part of an echo.
	levelSegments = 64
	// peakSegments is half the memory of its peak: about a second, which outlasts the pauses within a sentence.
	peakSegments = 128
	// A channel takes a new scale when its peak is so many times above or below the last. The filters do as well
	// with scales that are out by this much.
	scaleRise, scaleFall = 8, 10
)

// channel is what is kept of a reference or a microphone.
type channel struct {
	// column is its place in a row.
	column int
	// samples end with the newest, and at least kept of them are there.
	samples []float32
	kept    int
	// level is the running mean of the last so many segments.
	level, segments float64
	// peak is the greatest deviation of a segment among the last age of them, and lastPeak among the peakSegments before.
	peak, lastPeak, age float64
	// scale is the peak at which the filters would now be started.
	scale float64
}

// newChannel has room for a batch of rows after those that it keeps.
func newChannel(column, kept, batch int) channel {
	c := channel{column: column, kept: kept, samples: make([]float32, kept, 2*kept+batch)}
	c.forget()
	return c
}

// fields lists the numbers that a checkpoint holds.
func (c *channel) fields() []*float64 {
	return []*float64{&c.level, &c.segments, &c.peak, &c.lastPeak, &c.age, &c.scale}
}

func (c *channel) clone() channel {
	twin := *c
	twin.samples = append(make([]float32, 0, cap(c.samples)), c.samples...)
	return twin
}

// forget makes all samples so far missing.
func (c *channel) forget() {
	for i := range c.samples {
		c.samples[i] = missing
	}
	c.level, c.segments = 0, 0
}

// append takes the channel's samples from rows of the given width.
func (c *channel) append(rows []float32, width int) {
	if len(c.samples)+len(rows)/width > cap(c.samples) {
		c.samples = slices.Delete(c.samples, 0, len(c.samples)-c.kept)
	}
	for at := c.column; at < len(rows); at += width {
		c.samples = append(c.samples, rows[at])
	}
}

// recent returns n samples, which end so many rows before the newest.
func (c *channel) recent(n, back int) []float32 { return c.samples[len(c.samples)-back-n:][:n] }

// analyse leaves the transform with the segment that ends so many rows back. It reports whether enough of that is
// there to learn from, and whether the channel has taken a new scale.
func (c *channel) analyse(t *transform, back int) (whole, rescaled bool) {
	segment, sum, count := c.recent(len(t.samples), back), 0.0, 0
	for _, v := range segment {
		if present(v) {
			sum += float64(v)
			count++
		}
	}
	if count > 0 {
		c.segments = min(c.segments+1, levelSegments)
		c.level += (sum/float64(count) - c.level) / c.segments
	}
	const mostMissing = 1.0 / 8
	whole = float64(len(segment)-count) <= mostMissing*float64(len(segment))
	return whole, c.followPeak(math.Sqrt(t.analyse(segment, c.level)))
}

func (c *channel) followPeak(deviation float64) (rescaled bool) {
	if c.age++; c.age > peakSegments {
		c.peak, c.lastPeak, c.age = 0, c.peak, 1
	}
	c.peak = max(c.peak, deviation)
	peak := max(c.peak, c.lastPeak)
	if rescaled = peak > scaleRise*c.scale || peak < c.scale/scaleFall; rescaled {
		c.scale = peak
	}
	return rescaled
}

// units are those in which a filter would now read the channel's bins.
func (c *channel) units() backend.Calibration {
	if c.scale < backend.MinScale {
		return backend.Calibration{}
	}
	return backend.Calibration{Scale: float64(float32(min(c.scale, backend.MaxScale)))}
}
