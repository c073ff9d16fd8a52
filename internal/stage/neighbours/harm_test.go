package neighbours

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
)

// probe is white noise of unit size on each channel, and so much that all share.
func probe(channels, rows int, common float64) signals {
	s := make(signals, channels)
	for c := range s {
		s[c] = make([]float64, rows)
		synth.Hiss(s[c], common, 0)
		synth.Hiss(s[c], 1, uint64(c+1))
	}
	return s
}

// addSpike adds a Ricker wavelet whose trough is about so many rows wide.
func addSpike(signal []float64, at int, depth, width float64) {
	for row := at - 40; row <= at+40; row++ {
		u := 2 * float64(row-at) / width
		signal[row] -= depth * (1 - u*u) * math.Exp(-u*u/2)
	}
}

func assertUnchanged(t *testing.T, r result) {
	t.Helper()
	for c := range r.channels {
		assert.Zero(t, r.changed(c), "channel %d", c)
		assert.Equal(t, 1.0, r.share(stage.Good, c, 0, len(r.In)/r.channels), "channel %d", c)
	}
}

func TestSpikesStayThoughTheyAreRare(t *testing.T) {
	s := probe(16, 3000, 1)
	addSpike(s[3], 1500, 12, 5)
	for c := range s {
		addSpike(s[c], 2500, 20*math.Exp(-math.Abs(float64(c-9))), 12)
	}
	assertUnchanged(t, onFile(t, s))
}

func TestALoneWaveStaysOnceItsShapeHasRecurred(t *testing.T) {
	s := probe(8, 6000, 1)
	for at := 1200; at < 4500; at += 700 {
		addSpike(s[3], at, 30+float64(at%300)/20, 14)
	}
	// These are as large and as brief, but the first has another shape, and the second then lasts.
	for k := range 30 {
		s[3][4700+k] += 30 * math.Sin(float64(k)/1.5)
	}
	addSpike(s[3], 5400, 30, 14)
	addMotion(s[3][5400:], 20)
	for _, r := range []result{onFile(t, s), live(t, s)} {
		assert.Less(t, r.share(stage.Good, 3, 1850, 1950), 1.0)
		assert.Equal(t, 1.0, r.share(stage.Good, 3, 2000, 4700))
		assert.Less(t, r.share(stage.Good, 3, 4700, 4730), 0.5)
		assert.Less(t, r.share(stage.Good, 3, 5500, 6000), 0.2)
	}
	assert.Equal(t, 1.0, offline(t, s).share(stage.Good, 3, 0, 4600), "hindsight spares the first ones too")
}

// asPlainLive cuts the first rows of a channel's change, as plain clean does with no row in sight.
func asPlainLive(b stage.Frame, channels, c, from, rows int) {
	for row := from; row < from+rows; row++ {
		b.Out[row*channels+c] = b.In[(from-1)*channels+c]
	}
}

func TestASaccadeThatPlainCleanHidesInTheWitnessesIsNoPop(t *testing.T) {
	s := generate(12, 2000, 3)
	for c := range s {
		size := 5 * s.deviation(c)
		// The eye channel has it most, and a row late.
		if c == 0 {
			floats.AddConst(2*size, s[c][1501:])
		} else {
			floats.AddConst(size, s[c][1500:])
		}
	}
	b := s.block()
	b.Next = nil
	for c := 1; c < len(s); c++ {
		asPlainLive(b, len(s), c, 1500, 1)
	}
	assert.Zero(t, repaired(t, b, ordinary(len(s))).changed(0))
}

func TestAJumpThatGoesOnRisingIsNoPopEvenLive(t *testing.T) {
	s := probe(8, 2000, 1)
	s[3][1499] = s[3][1498]
	floats.Add(s[3][1500:1504], []float64{15, 30, 30, 15})
	assert.Zero(t, live(t, s).share(stage.Pop, 3, 1501, 2000))
}

func TestALoneJumpOfUnderThreeDeviationsIsNoPop(t *testing.T) {
	s := probe(8, 2000, 1.5)
	for c := range s {
		// The swings are slow, so the jump is far beyond any change.
		for row := 1; row < len(s[c]); row++ {
			s[c][row] = 0.9*s[c][row-1] + 0.1*s[c][row]
		}
	}
	for c := range s {
		s[c][1500] = s[c][1499]
	}
	synth.Pop(s[5], 1500, 2.5*s.deviation(5), 20)
	assertUnchanged(t, onFile(t, s))
}

func TestImpulsesAreNoEvidenceAndDoNotKeepAnOffsetFromSettling(t *testing.T) {
	truth := generate(12, 2500, 1)
	floats.AddConst(6*truth.deviation(5), truth[5][1600:])
	s := truth.clone()
	synth.Hiss(s[5][1550:1650], 5*truth.deviation(5), 1)
	for row := 1100; row < 2500; row += 12 {
		s[5][row] += 500
	}
	b := s.block()
	for row := 1100; row < 2500; row += 12 {
		b.Out[row*12+5] = float32(truth[5][row])
	}
	r := repaired(t, b, ordinary(12))
	assert.Zero(t, r.share(stage.Noise, 5, 0, 1540)+r.share(stage.Noise, 5, 2000, 2500))
}

func TestTheEndOfAPopIsNoImpulse(t *testing.T) {
	s := generate(12, 2000, 1)
	floats.AddConst(10*s.deviation(5), s[5][1500:1530])
	b := s.block()
	asPlainLive(b, 12, 5, 1530, 1)
	assert.Equal(t, 1.0, repaired(t, b, ordinary(12)).share(stage.Good, 5, 1530, 2000))
}

func TestAWaveThatTravelsAfterALullStays(t *testing.T) {
	const rows, onset = 3000, 1500
	s, wave := generate(24, rows, 1), synth.EEG(rows, rate, 7)
	for c := range s {
		start := onset + 3*c
		for row := start; row < rows; row++ {
			rise := 1 - math.Exp(-float64(row-start)/50)
			s[c][row] += 1e3 * rise * rise * wave[row-start]
		}
	}
	r := onFile(t, s)
	for c := range s {
		assert.Less(t, errorDB(s[c], r.channel(c), 0, rows), -40.0, c)
	}
}

func TestAChannelThatIsMutedUntilAnArrivalStays(t *testing.T) {
	s := generate(12, 1500, 1).centred()
	synth.Hold(s[5][:400], 0)
	assert.Equal(t, 1.0, offline(t, s).share(stage.Good, 5, 0, 400))
}

func TestHeldReadingsStay(t *testing.T) {
	s := generate(8, 80, 1)
	for c := range s {
		var held []float64
		for _, reading := range s[c] {
			held = append(held, slices.Repeat([]float64{reading}, 50)...)
		}
		// Each sensor reports in its own time.
		s[c] = held[3*c:][:3900]
	}
	floats.AddConst(2*s.deviation(4), s[4][2988:3088])
	assertUnchanged(t, onFile(t, s))
}

func TestAnOddBeatInOneOfTwoLeadsStays(t *testing.T) {
	s := generate(2, 2500, 1)
	addSpike(s[0], 2000, 8*s.deviation(0), 30)
	assertUnchanged(t, onFile(t, s))
}

func TestASmallDepartureFromGoodNeighboursStays(t *testing.T) {
	s := probe(8, 2500, 100)
	for row := 1500; row < 2000; row++ {
		s[3][row] += 40 * math.Sin(float64(row)/5)
	}
	assertUnchanged(t, onFile(t, s))
}

func TestALoudSpellOnAPoorlyExplainedChannelStays(t *testing.T) {
	s := probe(8, 2500, 1)
	floats.Scale(1.6, s[3][1500:1800])
	assertUnchanged(t, onFile(t, s))
}

func TestAJumpThatTheNeighboursShareALittleIsNoPop(t *testing.T) {
	s := probe(8, 2000, 1)
	for c := range s {
		s[c][1499] = 0
		s[c][1500] = 0
		synth.Pop(s[c], 1500, 8, 2)
	}
	synth.Pop(s[3], 1500, 24, 2)
	assertUnchanged(t, live(t, s))
}

func TestUnrelatedChannelsAreIsolated(t *testing.T) {
	assert.Len(t, onFile(t, probe(12, 2000, 0)).isolated, 12)
}

func TestAShortCalibrationGivesAFewWeights(t *testing.T) {
	truth := probe(40, 200, 3)
	damaged := truth.clone()
	synth.Hold(damaged[5][100:200], nan)
	b := damaged.block()
	s := calibrated(t, part(b, 40, 0, 64), ordinary(40))
	assert.Len(t, s.channels[5].model.taps(), 4)
	step(t, s, b)
	assert.Less(t, errorDB(truth[5], synth.Channel(b.Out, 40, 5), 100, 200), -6.0)
}

func TestWhatPlainCleanRemovesStaysRemoved(t *testing.T) {
	truth := generate(12, 2000, 1)
	damaged := truth.clone()
	for c := 3; c < 9; c++ {
		damaged[c][1500] += 1e4
	}
	damaged[5][1700] += 1e4
	b := damaged.block()
	// Plain clean holds the last sample. It has missed one channel of the shared glitch.
	for _, i := range []int{1500*12 + 3, 1500*12 + 4, 1500*12 + 5, 1500*12 + 7, 1500*12 + 8, 1700*12 + 5} {
		b.Out[i] = b.In[i-12]
	}
	r := repaired(t, b, ordinary(12))
	for _, c := range []int{3, 4, 5, 7, 8} {
		assert.InDelta(t, truth[c][1500], r.channel(c)[1500], 2*truth.deviation(c), c)
		assert.Equal(t, stage.Impulse, r.Damage[1500*12+c])
	}
	assert.InDelta(t, truth[5][1700], r.channel(5)[1700], 0.2*truth.deviation(5))
}

func TestPassedChannelsAreNotChangedAndBadOnesAreNotRead(t *testing.T) {
	truth := generate(12, 2000, 1)
	s, channels := truth.clone(), ordinary(12)
	channels[0].Passed, channels[11].Bad = true, true
	s[0], s[11] = slices.Clone(s[5]), slices.Clone(s[5])
	synth.Pop(s[0], 1490, 500, 50)
	addSpike(s[11], 1550, 10, 30)
	synth.Hold(s[0][1800:1810], nan)
	synth.Hold(s[5][1500:1600], nan)
	b := s.block()
	array := calibrated(t, b, channels)
	step(t, array, b)
	r := result{Frame: b, channels: 12}
	assert.Zero(t, r.changed(0))
	assert.Less(t, errorDB(truth[5], r.channel(5), 1500, 1600), -15.0)
	for c := range s {
		assert.False(t, slices.ContainsFunc(array.channels[c].model.taps(), func(t tap) bool { return t.channel == 0 || t.channel == 11 }), c)
	}
}

func TestNewLevelsAfterABreakAreNoDamage(t *testing.T) {
	s := generate(12, 2500, 1)
	floats.AddConst(1000, s[5][1500:])
	b := s.block()
	before, after := part(b, 12, 0, 1500), part(b, 12, 1500, 2500)
	before.Next, after.AfterBreak = []float32{}, true
	assertUnchanged(t, offlineIn(t, 12, before, after))

	array := calibrated(t, b, ordinary(12))
	step(t, array, before)
	step(t, array, after)
	assertUnchanged(t, result{Frame: b, channels: 12})
}

// shuffled puts the channels in an order that says nothing of space.
func (s signals) shuffled() signals {
	s = s.clone()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	return s
}
