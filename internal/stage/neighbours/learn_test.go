package neighbours

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/synth"
)

func TestWeightsStaySmallWhereNeighboursAreNearlyEqual(t *testing.T) {
	// Only the difference of the two taps, a thousandth of their size, holds the target.
	m := model{tapCount: 2, rows: 1, moments: moments{1, 0, 1, 1e-3, 1, 1 + 1e-6}}
	assert.Less(t, math.Abs(m.without(0, &new(scratch).solver).weights[0]), 10.0)
}

func TestAFaintNeighbourIsFoundAmongMany(t *testing.T) {
	s := probe(100, 1000, 0)
	floats.AddScaled(s[10], 0.3, s[70])
	assert.Equal(t, tap{channel: 70}, calibrated(t, s.block(), ordinary(100)).channels[10].model.taps()[0])
}

func TestFarChannelsAreSearchedOnlyWhereNearOnesFail(t *testing.T) {
	const channels = 400
	s := probe(channels, 200, 0)
	floats.AddScaled(s[0], 3, s[channels-1])
	floats.AddScaled(s[1], 100, s[channels-2])
	floats.AddScaled(s[2], 5, s[channels-2])
	array := calibrated(t, s.block(), ordinary(channels))
	assert.Equal(t, tap{channel: channels - 1}, array.channels[0].model.taps()[0])
	assert.Equal(t, tap{channel: 2}, array.channels[1].model.taps()[0])
}

func TestManyNeighboursAverageTheirNoiseOut(t *testing.T) {
	truth := probe(24, 1600, 3)
	damaged := truth.clone()
	synth.Hold(damaged[5][1000:], nan)
	// The channel's own noise is at −10 dB, and two neighbours would leave −8.3.
	assert.Less(t, errorDB(truth[5], onFile(t, damaged).channel(5), 1000, 1600), -9.0)
}

func TestAShortGapContinuesTheChannelsOwnRhythm(t *testing.T) {
	truth := probe(6, 1600, 10)
	for row := range truth[2] {
		truth[2][row] += 8 * math.Sin(0.8*float64(row))
	}
	damaged := truth.clone()
	synth.Hold(damaged[2][1500:1506], nan)
	assert.Less(t, errorDB(truth[2], onFile(t, damaged).channel(2), 1500, 1506), -13.0)
}

func TestAnIsolatedChannelFindsANeighbourThatComesLater(t *testing.T) {
	s := probe(24, reviewRows+2*windowRows, 0)
	floats.AddScaled(s[2][1500:], 1.5, s[20][1500:])
	assert.NotContains(t, onFile(t, s).isolated, 2)
}

func TestSlowDriftIsNoDamage(t *testing.T) {
	s := generate(8, 4000, 1)
	size := s.deviation(3)
	for row := 1000; row < 4000; row++ {
		s[3][row] += size * float64(row-1000) / 300
	}
	assertUnchanged(t, onFile(t, s))
}

func TestACalmArrayCostsLittle(t *testing.T) {
	const rows = 5 * windowRows
	b := generate(6, rows, 1).block()
	s, rested := calibrated(t, b, ordinary(6)), 0
	for row := range rows {
		step(t, s, part(b, 6, row, row+1))
		rested += int(bit(s.channels[2].rests(int64(row))))
	}
	assert.Greater(t, rested, rows*3/4)
	assert.Less(t, s.channels[2].model.rows, rows/2.0)
}
