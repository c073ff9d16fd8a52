package neighbours

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
)

// addMotion adds slow waves of about the given deviation, which start from nothing.
func addMotion(stretch []float64, deviation float64) {
	for row := range stretch {
		t := float64(row)
		stretch[row] += deviation * (math.Sin(t/17) + math.Sin(t/41)) * min(t/30, 1)
	}
}

// centred takes each channel's mean out.
func (s signals) centred() signals {
	for c := range s {
		floats.AddConst(-floats.Sum(s[c])/float64(len(s[c])), s[c])
	}
	return s
}

func TestSmoothMotionIsRepaired(t *testing.T) {
	truth := generate(16, 3000, 1)
	damaged := truth.clone()
	addMotion(damaged[7][1500:2140], 3*truth.deviation(7))
	now, waiting, later := live(t, damaged), onFile(t, damaged), offline(t, damaged)
	left := func(r result) float64 { return errorDB(truth[7], r.channel(7), 1400, 2300) }
	assert.Less(t, left(now), -8.0)
	assert.Less(t, left(waiting), left(now)-3)
	assert.Less(t, left(later), -18.0)
	assert.Zero(t, waiting.changed(6)+waiting.changed(8))
}

func TestOfflineMotionThatCrossesTheEstimateIsOneStretch(t *testing.T) {
	s := generate(12, 2500, 1)
	size := 5 * s.deviation(7)
	addMotion(s[7][1500:1700], size)
	addMotion(s[7][1710:1900], size)
	assert.Zero(t, offline(t, s).share(stage.Good, 7, 1650, 1780))
}

func TestARepairIsCentredOnTheEstimate(t *testing.T) {
	truth := generate(16, 2500, 1)
	damaged, size := truth.clone(), truth.deviation(7)
	for k := range 100 {
		damaged[7][1500+k] += 2 * size * float64(k) / 100
	}
	synth.Hiss(damaged[7][1600:1800], 8*size, 1)
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		assert.InDelta(t, floats.Sum(truth[7][1620:1800])/180, floats.Sum(repair(t, damaged).channel(7)[1620:1800])/180, 0.4*size)
	})
}

func TestNoiseIsFoundWithinAFewRowsWithoutHindsight(t *testing.T) {
	s := generate(12, 1600, 1)
	s[5][1500] += s.deviation(5)
	synth.Hiss(s[5][1501:], 4*s.deviation(5), 1)
	assert.Zero(t, live(t, s).share(stage.Good, 5, 1504, 1600))
}

func TestANearlyDeadChannelIsFlat(t *testing.T) {
	truth := generate(12, 2500, 1)
	damaged := truth.clone()
	synth.Hold(damaged[5][1500:], damaged[5][1499])
	synth.Hiss(damaged[5][1500:], 0.1, 1)
	r := onFile(t, damaged)
	assert.Equal(t, 1.0, r.share(stage.Flat, 5, 1700, 2500))
	assert.Less(t, errorDB(truth[5], r.channel(5), 1700, 2500), -12.0)
}

var faultsFromTheStart = map[string]func(signal []float64, deviation float64){
	"missing": func(s []float64, _ float64) { synth.Hold(s, nan) },
	"dead":    func(s []float64, _ float64) { synth.Hold(s, 0) },
	"noise":   func(s []float64, deviation float64) { synth.Hiss(s, 30*deviation, math.Float64bits(deviation)) },
}

func TestChannelsThatAreBadFromTheStartAreRebuiltByOrder(t *testing.T) {
	truth := generate(32, 1500, 1).centred()
	for name, fail := range faultsFromTheStart {
		damaged, bad := truth.clone(), []int{8, 20, 21}
		for _, c := range bad {
			fail(damaged[c], truth.deviation(c))
		}
		r := onFile(t, damaged)
		for _, c := range bad {
			assert.Zero(t, r.share(stage.Good, c, 0, 1500), "%s %d", name, c)
			assert.Less(t, errorDB(truth[c], r.channel(c), 0, 1500), -12.0, "%s %d", name, c)
		}
	}
}

func TestWithoutOrderABadChannelIsReportedAndLeft(t *testing.T) {
	// Two far channels of the probe would do as well as the near ones, which shows no order.
	for _, truth := range []signals{generate(32, 1200, 1).shuffled(), probe(32, 1200, 4)} {
		for name, fail := range faultsFromTheStart {
			damaged := truth.clone()
			fail(damaged[8], truth.deviation(8))
			r := onFile(t, damaged)
			assert.Zero(t, r.share(stage.Good, 8, 0, 1200), name)
			assert.LessOrEqual(t, r.changed(8), briefRows, name)
		}
	}
}

func TestANoisyChannelKeepsALevelOfItsOwn(t *testing.T) {
	truth := generate(16, 1200, 1).centred()
	floats.AddConst(1e4, truth[8])
	damaged := truth.clone()
	faultsFromTheStart["noise"](damaged[8], truth.deviation(8)/3)
	assert.Less(t, errorDB(truth[8], onFile(t, damaged).channel(8), 0, 1200), -3.0)
}

func TestAChannelInMotionFromTheStartIsRebuiltByItsOwnWeightsAndRecovers(t *testing.T) {
	truth := generate(16, 6000, 1).shuffled()
	damaged := truth.clone()
	addMotion(damaged[7][:3000], 5*truth.deviation(7))
	r := onFile(t, damaged)
	assert.Equal(t, 1.0, r.share(stage.Noise, 7, 0, 3000))
	assert.Less(t, errorDB(truth[7], r.channel(7), 1500, 3000), -8.0)
	assert.Equal(t, 1.0, r.share(stage.Good, 7, 5000, 6000))
}

func TestABadChannelIsNamedUnderAnAverageReference(t *testing.T) {
	s := generate(12, 1500, 1).shuffled()
	synth.Hiss(s[7], 10*s.deviation(7), 1)
	for row := range s[0] {
		mean := 0.0
		for c := range s {
			mean += s[c][row] / float64(len(s))
		}
		for c := range s {
			s[c][row] = math.Round(s[c][row] - mean)
		}
	}
	r := onFile(t, s)
	for c := range s {
		assert.Equal(t, c == 7, r.share(stage.Good, c, 0, 1500) < 0.5, c)
	}
}

func TestChannelsWithTheSameHumDoNotExcuseOneAnother(t *testing.T) {
	s := generate(24, 1500, 1)
	for _, c := range []int{4, 16} {
		size := s.deviation(c)
		for row := range s[c] {
			s[c][row] += 6 * size * math.Sin(1.2*float64(row))
		}
	}
	r := onFile(t, s)
	assert.Zero(t, r.share(stage.Good, 4, 0, 1500)+r.share(stage.Good, 16, 0, 1500))
}

func TestAChannelInOtherUnitsIsNotBad(t *testing.T) {
	s := generate(12, 1500, 1)
	floats.Scale(1000, s[5])
	assertUnchanged(t, onFile(t, s))
}
