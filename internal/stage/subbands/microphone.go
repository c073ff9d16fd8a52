package subbands

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/bound"
)

// agreement is the running slope of a signal on an estimate of it. That is 1 if the estimate is a part of the signal.
type agreement float64

// moments are the sums over a segment that a slope is made of.
type moments struct{ signal, estimate, cross float64 }

func (m *moments) add(signal, estimate float64) {
	m.signal += signal * signal
	m.estimate += estimate * estimate
	m.cross += signal * estimate
}

func (m *moments) addBin(signal, estimate complex128) {
	m.add(real(signal), real(estimate))
	m.add(imag(signal), imag(estimate))
}

// follow takes one segment. That counts most where signal and estimate are of a size, and not at all where one swamps
// the other. So a pause, a second talker or a pop in a reference leaves the slope as it was. So does a
// gap, whose sums are NaN.
func (a *agreement) follow(m moments, rate float64) {
	if total := m.signal + m.estimate; total > 0 {
		*a += agreement(rate * m.signal / total * (m.cross - float64(*a)*m.estimate) / total)
	}
}

// share is 0 at a slope of none or less, and rises to 1 at a slope of all.
func (a agreement) share(none, all float64) float64 {
	return min(max((float64(a)-none)/(all-none), 0), 1)
}

const (
	// The estimate is used once its slope is one that chance does not reach, until it falls to one that chance does.
	// That takes about a third of a second of echo.
	trustRate, trustedSlope, chanceSlope = 0.2, 0.5, 0.25
	// The choice between the two filters follows the talk from syllable to syllable, in bands of so many bins. Segments
	// overlap, so the quick filter has learned from most of the rows that it predicts, and chance gives it a slope of 0.4.
	mixRate, steadySlope, quickSlope = 0.5, 0.4, 0.9
	bandBins                         = 16
	// loudest is the most that an estimate may multiply a segment's power by. Under a second talker a true one may add a little.
	loudest = 1.25
)

// microphone is a channel whose echo is removed.
type microphone struct {
	channel
	// trust compares the microphone with the estimate of its echo.
	trust agreement
	// trusted says that the estimate is being used. stale says that the filters are to start again at the next
	// review, unless it is.
	trusted, stale bool
	// bands compare what the steady filter leaves with what the quick one would take from that.
	bands []agreement
	// echo is the sum of the segments that have been estimated. Its first hop is whole, and is being written out.
	echo  []float64
	bound bound.Passing
}

func newMicrophone(column int, p Path, batch int) microphone {
	return microphone{
		channel: newChannel(column, p.Latency()+1, batch), stale: true,
		bands: slices.Repeat([]agreement{1}, steadyBins/bandBins), echo: make([]float64, p.segment()),
	}
}

func (m *microphone) fields() []*float64 {
	fields := append(m.channel.fields(), (*float64)(&m.trust))
	for i := range m.bands {
		fields = append(fields, (*float64)(&m.bands[i]))
	}
	return append(fields, m.bound.Fields()...)
}

func (m *microphone) clone() microphone {
	twin := *m
	twin.channel, twin.bands, twin.echo = m.channel.clone(), slices.Clone(m.bands), slices.Clone(m.echo)
	return twin
}

func (m *microphone) forget() {
	m.channel.forget()
	clear(m.echo)
}

// mix sets some bins to the filters' predictions of what was heard, each band from the filter that is doing better.
func (m *microphone) mix(bins []complex128, heard, predicted spectrum) {
	for bin := range bins {
		bins[bin] = predicted.at(steadyBins + bin)
	}
	for band := range m.bands {
		var sums moments
		share := m.bands[band].share(steadySlope, quickSlope)
		for bin := band * bandBins; bin < (band+1)*bandBins; bin++ {
			steady := predicted.at(bin)
			more := bins[bin] - steady
			bins[bin] = steady + scaled(more, share)
			sums.addBin(heard.at(bin)-steady, more)
		}
		m.bands[band].follow(sums, mixRate)
	}
}

// wouldHarm reports whether taking some bins from what was heard would leave it louder, as after a pop in a reference.
func wouldHarm(bins []complex128, heard spectrum) bool {
	var sums moments
	for bin, v := range bins {
		sums.addBin(heard.at(bin), v)
	}
	return sums.signal-2*sums.cross+sums.estimate > loudest*sums.signal
}

// addSegment moves the echo on by a hop, and adds the filters' prediction of a segment, if that can be believed.
// The segment ends so many rows before the newest.
func (m *microphone) addSegment(t *transform, heard, predicted spectrum, back int) {
	m.mix(t.bins, heard, predicted)
	believed := m.trusted && !wouldHarm(t.bins, heard)
	hop, estimate := len(m.echo)/hopsPerSegment, t.synthesise()
	clear(m.echo[copy(m.echo, m.echo[hop:]):])
	if believed {
		// The squares of the windows that overlap at a row add up to 1/hop.
		for i, v := range estimate {
			m.echo[i] += float64(hop) * t.window[i] * v
		}
	}
	m.judge(m.recent(hop, back), estimate[len(estimate)-hop:], t.window[len(estimate)-hop:])
}

// judge compares the last hop of a segment with its estimate, which has been through a window. Only those rows are
// new to the filters. It takes their differences, since a quick filter can follow any slow wave.
func (m *microphone) judge(heard []float32, estimate, window []float64) {
	var sums moments
	for i := 1; i < len(heard); i++ {
		if present(heard[i]) && present(heard[i-1]) {
			rise := float64(heard[i]) - float64(heard[i-1])
			sums.add(rise*window[i], estimate[i]-estimate[i-1]*window[i]/window[i-1])
		}
	}
	m.trust.follow(sums, trustRate)
	switch slope := float64(m.trust); {
	case slope > trustedSlope:
		m.trusted = true
	case slope < chanceSlope && m.trusted:
		// The path has changed, and a new filter finds it sooner than one that is sure of the old.
		m.trusted, m.stale = false, true
	}
}

func scaled(v complex128, factor float64) complex128 { return complex(factor*real(v), factor*imag(v)) }
