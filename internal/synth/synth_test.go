package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The expected values in the next two tests come from an independent Python implementation.

func TestMackeyGlass(t *testing.T) {
	u := MackeyGlass(100)
	// Chaos has amplified rounding for 3000 time units before the first sample.
	assert.InDeltaSlice(t, []float64{1.06770548, 1.17821394, 1.20003966}, u[:3], 1e-4)
	assert.InDelta(t, 0.64925812, u[99], 1e-2)
	assert.Equal(t, u, MackeyGlass(200)[:100])
	assert.Equal(t, 0.3490666278438138, MackeyGlass(5000)[4999], "it is the same series on every processor")
}

func TestSystem(t *testing.T) {
	assert.InEpsilon(t, -0.27063845736912434, Stationary.Series(40)[39], 1e-9)
	assert.InEpsilon(t, 5.410807598519726e-06, BeforeSwitch.Series(40)[39], 1e-9)
	assert.InEpsilon(t, 1.4625098025657872, AfterSwitch.Series(40)[39], 1e-9)
	assert.Equal(t, []float64{0.1}, Stationary.Series(1))
}

func TestNoiseHasTheStatedCharacteristicFunction(t *testing.T) {
	for _, noise := range []Noise{PaperNoise, {Share: 1, Alpha: 0.8, Dispersion: 0.1}, {Sigma: 0.2}} {
		series := noise.Series(100_000, 1)
		for _, at := range []float64{1, 5, 30} {
			var got float64
			for _, v := range series {
				got += math.Cos(at*v) / float64(len(series))
			}
			want := (1-noise.Share)*math.Exp(-noise.Sigma*noise.Sigma*at*at/2) +
				noise.Share*math.Exp(-noise.Dispersion*math.Pow(at, noise.Alpha))
			assert.InDelta(t, want, got, 0.008, "%+v at %v", noise, at)
		}
	}
}

func TestTheSeedDecidesTheSignal(t *testing.T) {
	for name, generate := range map[string]func(uint64) []float64{
		"noise":  func(seed uint64) []float64 { return PaperNoise.Series(500, seed) },
		"ECG":    func(seed uint64) []float64 { return ECG(500, 250, seed) },
		"EEG":    func(seed uint64) []float64 { return EEG(500, 250, seed) },
		"damage": func(seed uint64) []float64 { return Damage{Impulses: 0.1}.Apply(Stationary.Series(500), seed) },
	} {
		assert.Equal(t, generate(1), generate(1), name)
		assert.NotEqual(t, generate(1), generate(2), name)
	}
}

func TestECGBeatsAtARestingPulse(t *testing.T) {
	for seed := range uint64(8) {
		minute := ECG(60*360, 360, seed)
		threshold, beats := 0.65*floats.Max(minute), 0
		for i := 1; i < len(minute); i++ {
			if minute[i-1] < threshold && minute[i] >= threshold {
				beats++
			}
		}
		assert.InDelta(t, 70, beats, 17)
		assert.InDelta(t, 1.15, floats.Max(minute), 0.45)
	}
}

func TestEEGHasAnAlphaRhythm(t *testing.T) {
	const rate, seconds = 256, 64
	signal := EEG(rate*seconds, rate, 3)
	assert.InDelta(t, 20, stat.StdDev(signal, nil), 8)
	var power [rate/2 + 1]float64
	for i, c := range fourier.NewFFT(len(signal)).Coefficients(nil, signal) {
		power[(i+seconds/2)/seconds] += real(c)*real(c) + imag(c)*imag(c)
	}
	assert.InDelta(t, 10, 4+floats.MaxIdx(power[4:]), 1)
	assert.Greater(t, power[2], 30*power[60])
}

func TestDamageHitsTheStatedShares(t *testing.T) {
	signal := Stationary.Series(200_000)
	deviation := stat.PopStdDev(signal, nil)
	var impulses, lost int
	for i, v := range (Damage{Impulses: 0.02, Gaps: 0.01, GapLength: 5}).Apply(signal, 1) {
		if math.IsNaN(v) {
			lost++
		} else if v != signal[i] {
			impulses++
			assert.InDelta(t, 12.5, math.Abs(v-signal[i])/deviation, 7.5)
		}
	}
	assert.InEpsilon(t, 4000, impulses, 0.1)
	assert.InEpsilon(t, 2000, lost, 0.15)
	assert.Equal(t, signal, Damage{}.Apply(signal, 1))
}

func TestInterleave(t *testing.T) {
	block := Interleave([]float64{1, 2, 3}, []float64{4, 5, 6})
	assert.Equal(t, []float32{1, 4, 2, 5, 3, 6}, block)
	assert.Equal(t, []float64{4, 5, 6}, Channel(block, 2, 1))
}
