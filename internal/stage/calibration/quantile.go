package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/room"
)

// buckets is the size of the histogram that narrows the search for a quantile.
const buckets = 256

// estimator holds some finite samples, and room to work on them.
type estimator struct {
	samples []float32
	// bucket has each sample's, and near the samples in the buckets that hold a wanted rank.
	bucket []uint8
	near   []float32
}

// take replaces the samples with the finite ones of a column of a block, and counts them.
func (e *estimator) take(block []float32, width, column int) int {
	samples, n := room.Resized(e.samples, len(block)/width), 0
	for i := column; i < len(block); i += width {
		samples[n] = block[i]
		if finite(block[i]) {
			n++
		}
	}
	e.samples = samples[:n]
	return n
}

// quantiles returns three of the samples' quantiles, in rising order. Each lies between two neighbouring ranks.
//
// A histogram says which buckets hold those ranks, and only their samples are searched. That is exact, and
// several times quicker than selecting among all the samples.
func (e *estimator) quantiles(shares [3]float64) (values [3]float64) {
	last := len(e.samples) - 1
	var ranks [6]int
	for i, share := range shares {
		ranks[2*i] = int(share * float64(last))
		ranks[2*i+1] = min(ranks[2*i]+1, last)
	}
	places := e.narrow(ranks)
	for i, share := range shares {
		low, high := float64(nth(e.near, places[2*i])), float64(nth(e.near, places[2*i+1]))
		values[i] = low + (share*float64(last)-float64(ranks[2*i]))*(high-low)
	}
	return values
}

// narrow sets near, and returns the rank there of each of the samples' ranks.
func (e *estimator) narrow(ranks [6]int) (places [6]int) {
	counts := e.histogram()
	var wanted [buckets]uint8
	b, below, kept := 0, 0, 0
	for i, rank := range ranks {
		// Among very few samples, a rank may be less than the one before.
		if rank < below {
			b, below, kept = 0, 0, 0
		}
		for below+int(counts[b]) <= rank {
			below += int(counts[b])
			kept += int(counts[b]) * int(wanted[b])
			b++
		}
		wanted[b], places[i] = 1, kept+rank-below
	}
	kept += int(counts[b])
	near, bucket, n := room.Resized(e.near, kept+1), e.bucket[:len(e.samples)], 0
	for i, v := range e.samples {
		near[n] = v
		n += int(wanted[bucket[i]])
	}
	e.near = near[:n]
	return places
}

// histogram sets each sample's bucket, which rises with its value, and counts the samples in each.
func (e *estimator) histogram() (counts [buckets]int32) {
	// Any range would be right. That of a few samples is quick to find, and seldom holds an impulse.
	const few = 32
	low, high := e.samples[0], e.samples[0]
	for i := 0; i < len(e.samples); i += len(e.samples)/few + 1 {
		low, high = min(low, e.samples[i]), max(high, e.samples[i])
	}
	// The range takes up the middle half of the buckets.
	width := max(float64(high)-float64(low), math.SmallestNonzeroFloat32)
	// A gain that is neither 0 nor infinite gives no NaN, and rounding never puts two samples out of order.
	gain := float32(min(buckets/2/width, math.MaxFloat32))
	e.bucket = room.Resized(e.bucket, len(e.samples))
	fillBuckets(e.bucket, &counts, e.samples, low, gain)
	return counts
}

// fillBuckets is a function of its own so that all of its values stay in registers.
//
//go:noinline
func fillBuckets(bucket []uint8, counts *[buckets]int32, samples []float32, origin, gain float32) {
	bucket = bucket[:len(samples)]
	for i, v := range samples {
		place := (v-origin)*gain + buckets/4
		b := uint8(int32(place))
		if !(place > 0) {
			b = 0
		}
		if place >= buckets {
			b = buckets - 1
		}
		bucket[i] = b
		counts[b]++
	}
}

// nth moves the k-th smallest value to v[k], with none larger before it and none smaller after, and returns
// it.
func nth(v []float32, k int) float32 {
	for {
		pivot := v[k]
		less := partition(v, pivot)
		if k < less {
			v = v[:less]
			continue
		}
		v, k = v[less:], k-less
		// Without this, a channel that repeats one value would take quadratic time.
		equal := partition(v, math.Nextafter32(pivot, float32(math.Inf(1))))
		if k < equal {
			return pivot
		}
		v, k = v[equal:], k-equal
	}
}

// partition moves the values below a bound to the front, and counts them. It has no branch to mispredict.
func partition(v []float32, bound float32) (below int) {
	for i, x := range v {
		v[i], v[below] = v[below], x
		step := 0
		if x < bound {
			step = 1
		}
		below += step
	}
	return below
}
