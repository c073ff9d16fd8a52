package subbands

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
)

// Survey looks for the path from some references to some microphones in the first rows of a recording.
//
// It cuts the rows into stretches, and correlates reference and microphone in each with every frequency given the same
// weight. That leaves one sharp peak where an echo arrives, whatever the signal, and none for a tone or a drift.
// The squares are added up lag by lag, leaving out the largest, so that a path counts only if two stretches show it.
type Survey struct {
	// Channels is the width of a row. Rate is the sample rate, or 0 if that is unknown.
	Channels                int
	References, Microphones []int
	Rate                    float64
	// Lags is how many were asked for, or 0.
	Lags int
}

const (
	// A stretch is about two seconds, and shows lags of up to half its length either way.
	stretchSeconds, usualStretch, leastStretch, mostStretch = 2, 1 << 15, 1 << 10, 1 << 16
	leastStretches, mostStretches                           = 4, 10
	// mostValues bounds the memory of the rows. With more than mostChannels that would leave too few of them.
	mostValues, mostChannels = 1 << 23, 64
	// Up to slowRate a signal is an EEG or the like, whose leaks are short. From soundRate on, it may be a sound.
	slowRate, soundRate = 1024, 8000
	// The microphones of one room hear an echo at about the same time, so a few of them are enough.
	surveyedReferences, surveyedMicrophones = 2, 2

	// usualLags are those that cancel reads unless it is told. They reach a path if one of them has begunShare of its
	// peak, and they miss at most mostTail of it.
	usualLags, begunShare, mostTail = 8, 0.03, 0.25
	// A path is given spareHops at each end, over which segments spread it. It goes on for at least leastHops, or
	// 104 ms, since a room rings on beneath the noise of the survey.
	spareHops, leastHops = 3, 13
)

// Rows is how many the survey can use. It is 0 if there are too many channels, or the rate is too low.
func (s Survey) Rows() int {
	if s.Channels > mostChannels || s.Rate > 0 && s.Rate <= slowRate {
		return 0
	}
	return min(mostStretches*s.longestStretch(), mostValues/s.Channels)
}

func (s Survey) longestStretch() int {
	if s.Rate == 0 {
		return usualStretch
	}
	return powerOfTwoUpTo(int(min(max(1.5*stretchSeconds*s.Rate, leastStretch), mostStretch)))
}

func powerOfTwoUpTo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// Find returns the path in some rows, if they show one.
func (s Survey) Find(rows []float32) (Echo, bool) {
	// A glance settles most leaks, at a small part of the cost. A sound may ring on for longer than it shows.
	const glanceRows = 2 * leastStretches * leastStretch
	if glance := glanceRows * s.Channels; !s.IsSound() && len(rows) > 2*glance {
		if echo, found := s.find(rows[:glance]); echo.Reached && !IsLong(len(s.References), s.Lags) {
			return echo, found
		}
	}
	return s.find(rows)
}

func (s Survey) find(rows []float32) (Echo, bool) {
	stretch := min(s.longestStretch(), powerOfTwoUpTo(len(rows)/s.Channels/leastStretches))
	if stretch < leastStretch {
		return Echo{}, false
	}
	strengths := s.correlate(rows[:min(len(rows), mostStretches*stretch*s.Channels)], stretch)
	echo, found := strengths.echo()
	if !found {
		return Echo{}, false
	}
	// A leak of another shape than its reference, as between two leads of an ECG, spreads to both sides of lag 0.
	// Its peak and its tail then say nothing, so a tail counts only in a sound.
	reach := cmp.Or(s.Lags, usualLags)
	begun := strengths.greatest(-usualLags, reach) >= begunShare*strengths.at(echo.Peak)
	echo.Reached = begun && (!s.IsSound() || strengths.tail(echo, reach) <= mostTail)
	if begun {
		echo.First, echo.Peak = max(echo.First, 0), max(echo.Peak, 0)
	}
	return echo, true
}

// PathOf returns a path that holds an echo, with room for it to move.
func (s Survey) PathOf(e Echo) Path {
	p := Path{Lags: 1}.WithHop(len(s.References), s.Rate)
	if p.Delay = e.First - spareHops*p.Hop; e.First >= 0 {
		p.Delay = max(p.Delay, 0)
	}
	p.Delay = min(max(p.Delay, -MaxLags), MaxLags)
	end := max(e.Last+spareHops*p.Hop, e.First+leastHops*p.Hop)
	if s.Lags > 0 {
		end = e.First + s.Lags
	}
	return Path{Delay: p.Delay, Lags: min(end-p.Delay, MaxLags)}.WithHop(len(s.References), s.Rate)
}

// IsSound reports whether the rate is that of a sound, which may begin with a long silence, and whose delay may jump.
func (s Survey) IsSound() bool { return s.Rate >= soundRate }

// Joined returns an echo whose path also holds one that was found later. That is the first, if its path does so already.
func (s Survey) Joined(e, later Echo) Echo {
	p := s.PathOf(e)
	earliest, latest := min(p.Delay+p.Hop, e.First), p.Delay+p.Lags-leastHops*p.Hop/2
	if s.Lags > 0 || later.First < 0 || later.First >= earliest && later.First <= latest {
		return e
	}
	e.First = min(e.First, later.First)
	e.Last = max(e.Last, later.Last, later.First+(leastHops-spareHops)*p.Hop)
	return e
}

// LagsFor returns those that would hold an echo from lag 0 on.
func (s Survey) LagsFor(e Echo) int {
	if e.IsShort() {
		return e.Last + 1
	}
	s.Lags = 0
	p := s.PathOf(e)
	return min(max((p.Delay+p.Lags+p.Hop-1)/p.Hop*p.Hop, 2*backend.MaxTaps), MaxLags)
}

func (s Survey) correlate(rows []float32, stretch int) profile {
	c := newCorrelator(stretch, s.Channels)
	references, microphones := spread(s.References, surveyedReferences), spread(s.Microphones, surveyedMicrophones)
	phases := make([][]complex128, len(references))
	sum, largest, squares := make(profile, stretch), make([]float64, stretch), make([]float64, stretch)
	var heard []complex128
	for ; len(rows) >= stretch*s.Channels; rows = rows[stretch*s.Channels:] {
		for i, column := range references {
			phases[i] = c.phases(phases[i], rows, column)
		}
		clear(squares)
		for _, column := range microphones {
			heard = c.phases(heard, rows, column)
			for _, played := range phases {
				c.addSquares(squares, heard, played)
			}
		}
		for lag, v := range squares {
			sum[lag], largest[lag] = sum[lag]+v, max(largest[lag], v)
		}
	}
	floats.Sub(sum, largest)
	return slices.Concat(sum[stretch/2:], sum[:stretch/2])
}

// spread picks up to so many of a list, evenly.
func spread(list []int, most int) (picked []int) {
	n := min(len(list), most)
	for i := range n {
		picked = append(picked, list[i*len(list)/n])
	}
	return picked
}

type correlator struct {
	fft            realFFT
	width          int
	taper, samples []float64
	product        []complex128
}

func newCorrelator(stretch, width int) *correlator {
	c := &correlator{
		fft: newFFT(stretch), width: width,
		taper: make([]float64, stretch), samples: make([]float64, stretch), product: make([]complex128, stretch/2+1),
	}
	// Without a smooth taper, the edges of two stretches would look alike at lag 0.
	for i := range c.taper {
		edge := min(float64(min(i, stretch-1-i))/float64(stretch/8), 1)
		c.taper[i] = edge * edge * (3 - 2*edge)
	}
	return c
}

// phases returns the transform of a column's differences, with every frequency at a size of 1 or 0.
func (c *correlator) phases(to []complex128, rows []float32, column int) []complex128 {
	for i := 1; i < len(c.samples); i++ {
		c.samples[i] = 0
		if now, before := rows[i*c.width+column], rows[(i-1)*c.width+column]; present(now) && present(before) {
			c.samples[i] = (float64(now) - float64(before)) * c.taper[i]
		}
	}
	c.samples[0] = 0
	to = c.fft.Coefficients(room.Resized(to, len(c.product)), c.samples)
	for i, v := range to {
		if power := real(v)*real(v) + imag(v)*imag(v); power > 0 {
			to[i] = scaled(v, 1/math.Sqrt(power))
		}
	}
	return to
}

func (c *correlator) addSquares(squares []float64, heard, played []complex128) {
	for i, v := range played {
		c.product[i] = heard[i] * complex(real(v), -imag(v))
	}
	for lag, v := range c.fft.Sequence(c.samples, c.product) {
		squares[lag] += v * v
	}
}
