package neighbours

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
)

func TestEachKindIsFoundAndRepaired(t *testing.T) {
	truth := generate(16, 3000, 1)
	cases := []struct {
		kind    stage.Mark
		lengths []int
		apply   func(stretch []float64, deviation float64)
	}{
		{stage.Gap, []int{1, 60, 900}, func(s []float64, _ float64) { synth.Hold(s, nan) }},
		{stage.Pop, []int{30, 300}, func(s []float64, deviation float64) { synth.Pop(s, 0, 10*deviation, float64(len(s))/2) }},
		{stage.Flat, []int{60, 900}, func(s []float64, _ float64) { synth.Hold(s, s[0]) }},
		{stage.Noise, []int{60, 900}, func(s []float64, deviation float64) { synth.Hiss(s, 4*deviation, 1) }},
	}
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		for _, test := range cases {
			for _, length := range test.lengths {
				const c, from = 7, 1500
				damaged, to, name := truth.clone(), from+length, fmt.Sprint(test.kind, length)
				test.apply(damaged[c][from:to], truth.deviation(c))
				r := repair(t, damaged)
				assert.Greater(t, r.share(test.kind, c, from, to), 0.8, name)
				assert.Less(t, errorDB(truth[c], r.channel(c), from, to), -10.0, name)
				assert.LessOrEqual(t, r.changed(c), length+24, name)
				for other := range truth {
					assert.True(t, other == c || r.changed(other) == 0, "%s spread to channel %d", name, other)
				}
			}
		}
	})
}

func TestDamageInTheCalibrationRowsTeachesNothing(t *testing.T) {
	truth := generate(16, 2000, 2)
	damaged := truth.clone()
	synth.Pop(damaged[5], 300, 20*truth.deviation(5), 30)
	synth.Hiss(damaged[6][500:700], 10*truth.deviation(6), 1)
	synth.Hold(damaged[5][1100:1200], nan)
	r := onFile(t, damaged)
	assert.Less(t, errorDB(truth[5], r.channel(5), 300, 400), -10.0)
	assert.Less(t, errorDB(truth[6], r.channel(6), 500, 700), -10.0)
	assert.Less(t, errorDB(truth[5], r.channel(5), 1100, 1200), -18.0)
}

func TestClippedPeaksAreRepairedToATenth(t *testing.T) {
	truth := generate(15, 6000, 3)
	damaged, leads := truth.clone(), []int{5, 6, 7}
	for _, c := range leads {
		synth.Clip(damaged[c], stat.Quantile(0.98, stat.Empirical, slices.Sorted(slices.Values(truth[c])), nil))
	}
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		r := repair(t, damaged)
		for _, c := range leads {
			assert.Less(t, errorDB(truth[c], r.channel(c), 0, 6000), errorDB(truth[c], damaged[c], 0, 6000)-10)
			assert.InDelta(t, 0.02, r.share(stage.Clipped, c, 0, 6000), 0.003)
			for row, v := range r.channel(c) {
				require.GreaterOrEqual(t, float32(v), float32(damaged[c][row]))
			}
		}
	})
}

func TestOneChannelInTenFailsForGood(t *testing.T) {
	const rows = 4000
	truth, bad := generate(40, rows, 4), []int{3, 17, 18, 30}
	for name, fail := range map[string]func(rest []float64, deviation float64){
		"dead":    func(s []float64, _ float64) { synth.Hold(s, 0) },
		"missing": func(s []float64, _ float64) { synth.Hold(s, nan) },
		"noise": func(s []float64, deviation float64) {
			synth.Hold(s, stat.Mean(s, nil))
			synth.Hiss(s, deviation, math.Float64bits(deviation))
		},
	} {
		damaged := truth.clone()
		for _, c := range bad {
			fail(damaged[c][rows/2:], truth.deviation(c))
		}
		// Its best neighbours are gone, and it must have chosen others.
		synth.Hold(damaged[19][3500:3600], nan)
		r := onFile(t, damaged)
		assert.Less(t, errorDB(truth[19], r.channel(19), 3500, 3600), -15.0, name)
		for c := range truth {
			switch {
			case slices.Contains(bad, c):
				assert.Less(t, r.share(stage.Good, c, rows/2, rows), 0.02, "%s %d", name, c)
				assert.Less(t, errorDB(truth[c], r.channel(c), rows/2+50, rows), -8.0, "%s %d", name, c)
			case c != 19:
				assert.Zero(t, r.changed(c), "%s %d", name, c)
			}
		}
	}
}

func TestNeighboursAreChosenAgainWhenOneFails(t *testing.T) {
	s := generate(24, 3000, 5)
	synth.Hold(s[11][1500:], 0)
	b := s.block()
	r := calibrated(t, b, ordinary(len(s)))
	reads11 := func(t tap) bool { return t.channel == 11 }
	require.True(t, slices.ContainsFunc(r.channels[12].model.taps(), reads11))
	step(t, r, b)
	for c := range r.channels {
		assert.False(t, slices.ContainsFunc(r.channels[c].model.taps(), reads11), c)
	}
}

func TestWhatManyChannelsShareStays(t *testing.T) {
	s := generate(24, 5000, 6)
	heart := synth.ECG(5000, rate, 1)
	for c := range s {
		for row := range s[c] {
			// None of these is in the calibration rows.
			blink := 400 * math.Exp(-math.Pow(float64(row-1500)/8, 2)-float64(c)/3)
			s[c][row] += blink
			if row >= 2000 && row < 3000 {
				s[c][row] += 200 * math.Cos(float64(c)/4) * heart[row]
			}
			if row >= 3500 && row < 4500 && c >= 8 && c < 16 {
				spikeAndWave := 250 * math.Exp(-float64((row-3500)%80)/4)
				s[c][row] += spikeAndWave * (1 + 0.3*math.Sin(float64(c)))
			}
			if row >= 4700 {
				s[c][row] += 500
			}
		}
	}
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		r := repair(t, s)
		for c := range s {
			assert.Zero(t, r.changed(c), c)
		}
	})
}

func TestAHeartbeatThatTheNeighbourExplainsPoorlyStays(t *testing.T) {
	// At this rate an R wave is three samples wide, and it reaches the second lead later and weaker.
	heart := synth.ECG(6001, 100, 1)
	s := signals{heart[1:], heart[:6000]}.clone()
	for row, v := range s[1] {
		s[1][row] = math.Tanh(2 * v)
	}
	synth.Hiss(s[1], 0.01, 1)
	r := onFile(t, s)
	assert.Empty(t, r.isolated)
	assert.Zero(t, r.changed(0)+r.changed(1))
}

func TestAChangeOfGainOnEveryChannelIsNoDamage(t *testing.T) {
	for _, gain := range []float64{1e-3, 1e3} {
		s := generate(12, 3000, 14)
		for c := range s {
			floats.AddConst(-stat.Mean(s[c], nil), s[c])
			floats.Scale(gain, s[c][1500:])
		}
		r := onFile(t, s)
		for c := range s {
			assert.Equal(t, 1.0, r.share(stage.Good, c, 0, 3000), "gain %g, channel %d", gain, c)
		}
	}
}

func TestPopsInTwoNeighboursAtOnce(t *testing.T) {
	truth := generate(16, 2000, 7)
	damaged := truth.clone()
	synth.Pop(damaged[7], 1500, 8*truth.deviation(7), 20)
	synth.Pop(damaged[8], 1500, -12*truth.deviation(8), 20)
	r := onFile(t, damaged)
	assert.Less(t, errorDB(truth[7], r.channel(7), 1500, 1620), -10.0)
	assert.Less(t, errorDB(truth[8], r.channel(8), 1500, 1620), -10.0)
}

func TestANeighboursPopDoesNotEndAChannelsOwn(t *testing.T) {
	truth := generate(16, 2200, 7)
	damaged, size := truth.clone(), truth.deviation(7)
	synth.Pop(damaged[7], 1500, 8*size, 150)
	synth.Pop(damaged[8], 1650, 30*size, 20)
	assert.Less(t, errorDB(truth[7], onFile(t, damaged).channel(7), 1500, 1750), -12.0)
}

func TestAChannelMayComeBackFromALongGapAtAnyLevel(t *testing.T) {
	s := generate(12, 2500, 1)
	synth.Hold(s[5][1500:1900], nan)
	floats.AddConst(20*s.deviation(4), s[5][1900:])
	assert.Equal(t, 1.0, onFile(t, s).share(stage.Good, 5, 1900, 2500))
}

func TestASecondPopDoesNotMakeAStepOfTheFirst(t *testing.T) {
	truth := generate(16, 2000, 7)
	damaged, size := truth.clone(), truth.deviation(7)
	// Together they are as high in the wave's last rows as in its first.
	synth.Pop(damaged[7], 1500, 8*size, 40)
	synth.Pop(damaged[7], 1500+stepRows-1, 28*size, 20)
	assert.Less(t, errorDB(truth[7], onFile(t, damaged).channel(7), 1500, 1750), -12.0)
}

func TestAJumpBackTowardsTheEstimateIsNoPop(t *testing.T) {
	s := probe(8, 2000, 1)
	floats.Add(s[3][1500:1513], []float64{6, 12, 18, 24, -10, -10, -10, -10, -10, -10, -10, -10, -10})
	assert.Zero(t, live(t, s).share(stage.Pop, 3, 1504, 2000))
}

func TestADelayedCopyIsANeighbour(t *testing.T) {
	source := make([]float64, 2010)
	synth.Hiss(source, 1, 1)
	truth := signals{source[5:2005], source[:2000]}.clone()
	synth.Hiss(truth[1], 0.05, 2)
	damaged := truth.clone()
	synth.Hold(damaged[1][1500:1600], nan)
	assert.Less(t, errorDB(truth[1], onFile(t, damaged).channel(1), 1500, 1600), -20.0)
}

func TestRepairsJoinWithoutAStep(t *testing.T) {
	// The channel has a slow drift of its own, which no neighbour can give.
	truth := generate(12, 3000, 8)
	for row := range truth[5] {
		truth[5][row] += 15 * math.Sin(float64(row)/50)
	}
	damaged := truth.clone()
	synth.Hold(damaged[5][1500:1570], nan)
	synth.Pop(damaged[5], 2000, 200, 40)
	// kink is the greatest change in the output's error from one row to the next.
	kink := func(r result, from, to int) (most float64) {
		out := r.channel(5)
		for row := from; row <= to; row++ {
			most = max(most, math.Abs(out[row]-truth[5][row]-out[row-1]+truth[5][row-1]))
		}
		return most
	}
	now, later := onFile(t, damaged), offline(t, damaged)
	small := truth.deviation(5) / 3
	assert.Less(t, kink(now, 1500, 1569), small)
	assert.Less(t, kink(later, 1500, 1570), small)
	assert.Less(t, kink(later, 2000, 2300), small)
	assert.Less(t, errorDB(truth[5], later.channel(5), 1500, 1570), errorDB(truth[5], now.channel(5), 1500, 1570)-3)
}

func TestAStepIsSoonFollowedAndOneThatRecursAtOnce(t *testing.T) {
	s := generate(12, 4000, 9)
	floats.AddConst(6*s.deviation(5), s[5][1500:2000])
	floats.AddConst(-8*s.deviation(5), s[5][3000:3500])
	r := onFile(t, s)
	assert.Equal(t, 1.0, r.share(stage.Pop, 5, 1500, 1530))
	assert.Equal(t, 1.0, r.share(stage.Good, 5, 1550, 2000))
	assert.Equal(t, 1.0, r.share(stage.Good, 5, 2050, 4000))
	assertUnchanged(t, offline(t, s))
}

func TestARepairThatWeakNeighboursCannotCarryEnds(t *testing.T) {
	s := generate(12, 3000, 9)
	stranger := generate(1, 3000, 10)
	floats.AddScaled(s[5], 1.5*s.deviation(5)/stranger.deviation(0), stranger[0])
	synth.Pop(s[5], 1500, 30*s.deviation(5), 150)
	r := onFile(t, s)
	assert.Equal(t, 1.0, r.share(stage.Pop, 5, 1500, 1500+doubtRows))
	assert.Equal(t, r.In[12*(1500+doubtRows):], r.Out[12*(1500+doubtRows):])
}

func TestASlowPopThatPassesForAStepIsNotHeldUp(t *testing.T) {
	s := generate(12, 3000, 9)
	synth.Hiss(s[5], s.deviation(5)/3, 1)
	synth.Pop(s[5], 1500, 30*s.deviation(5), 400)
	assert.Equal(t, 1.0, onFile(t, s).share(stage.Good, 5, 1550, 3000))
}

func TestChannelsWithNoUsefulNeighbour(t *testing.T) {
	const rows, stranger, trigger, constant = 4000, 8, 9, 10
	s := append(generate(8, rows, 10), synth.ECG(rows, rate, 3), make([]float64, rows), slices.Repeat([]float64{7}, rows))
	for row := 50; row < rows; row += 170 {
		synth.Hold(s[trigger][row:min(row+5, rows)], float64(1+row%7))
	}
	synth.Hold(s[stranger][1500:1504], nan)
	synth.Hold(s[stranger][2000:2600], nan)
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		r := repair(t, s)
		assert.Equal(t, []int{stranger, trigger, constant}, r.isolated)
		assert.Equal(t, synth.Channel(s.block().Out, len(s), stranger)[:2000], r.channel(stranger)[:2000], "it is as plain clean left it")
		assert.Equal(t, 1.0, r.share(stage.Gap|stage.Unrepaired, stranger, 2000+briefRows, 2600))
		assert.True(t, math.IsNaN(r.channel(stranger)[2000+doubtRows]))
		assert.Equal(t, 1.0, r.share(stage.Good, trigger, 0, rows))
		assert.Greater(t, r.share(stage.Flat|stage.Unrepaired, constant, 0, rows), 0.95)
		assert.Zero(t, r.changed(trigger)+r.changed(constant))
	})
}

func TestABlackoutIsLeftMissing(t *testing.T) {
	s := generate(8, 2000, 11)
	for c := range s {
		synth.Hold(s[c][1500:1600], nan)
	}
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		r := repair(t, s)
		for c := range s {
			assert.Equal(t, 1.0, r.share(stage.Gap|stage.Unrepaired, c, 1500+briefRows, 1600))
			assert.False(t, slices.ContainsFunc(r.channel(c)[1500+briefRows:1600], func(v float64) bool { return !math.IsNaN(v) }))
			assert.Equal(t, 1.0, r.share(stage.Good, c, 1600, 2000))
		}
	})
}

func TestWithoutCalibrationItLearnsAsItGoes(t *testing.T) {
	truth := generate(12, 2000, 12)
	damaged := truth.clone()
	synth.Pop(damaged[4], 1200, 10*truth.deviation(4), 20)
	b := damaged.block()
	step(t, open(t, ordinary(len(truth)), 1), b)
	assert.Less(t, errorDB(truth[4], synth.Channel(b.Out, len(truth), 4), 1200, 1320), -10.0)
}

func TestAnInfiniteThresholdFillsOnlyGaps(t *testing.T) {
	s := generate(8, 2000, 13)
	synth.Pop(s[3], 1200, 300, 20)
	synth.Hold(s[3][1500:1600], 0)
	synth.Hold(s[3][1800:1850], nan)
	assert.Equal(t, 50, repaired(t, s.block(), slices.Repeat([]Channel{{Threshold: math.Inf(1)}}, len(s))).changed(3))
}

func BenchmarkStep(b *testing.B) {
	for _, channels := range []int{256, 4000} {
		b.Run(fmt.Sprint(channels), func(b *testing.B) {
			block := generate(channels, 2048, 1).block()
			r := calibrated(b, block, ordinary(channels))
			for b.Loop() {
				step(b, r, block)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(block.In)), "ns/sample")
		})
	}
}
