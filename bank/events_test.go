package bank_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
)

const (
	scalpRows, scalpChannels = 8000, 6
	blinkRows, blinkPeriod   = 32, 700
)

// smooth is noise of unit size that keeps so much of itself from row to row.
func smooth(keep float64, seed uint64) []float64 {
	signal := synth.Noise{Sigma: math.Sqrt(1 - keep*keep)}.Series(scalpRows, seed)
	for t := 1; t < len(signal); t++ {
		signal[t] += keep * signal[t-1]
	}
	return signal
}

func blinkTrain() []float64 {
	train := make([]float64, scalpRows)
	for t := range train {
		if at := t%blinkPeriod - blinkPeriod/2; at >= 0 && at < blinkRows {
			train[t] = math.Pow(math.Sin(math.Pi*float64(at)/blinkRows), 2)
		}
	}
	return train
}

func plus(signal []float64, gain float64, other []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(signal)), signal, gain, other)
}

// blinking returns an eye channel and then a scalp, with the scalp as it would be without blinks.
// The eye channel overhears a part of every channel, and sees the blinks inverted. The last channel has none.
func blinking() (channels, brain [][]float64) {
	shared, blinks := smooth(0.9, 100), blinkTrain()
	channels = append(channels, plus(plus(shared, 0.7, smooth(0.9, 101)), -15, blinks))
	for c := range scalpChannels {
		brain = append(brain, plus(shared, 1, smooth(0.9, uint64(c))))
		channels = append(channels, plus(brain[c], 4*float64(scalpChannels-1-c), blinks))
	}
	return channels, brain
}

// withReferences has the first so many channels as references, and the others as targets.
func withReferences(channels, references int, array bool) bank.Config {
	c := bank.Config{Channels: channels, Job: bank.Cancel, Array: array, Runtime: onCPU}
	for target := references; target < channels; target++ {
		c.Filters = append(c.Filters, bank.Filter{Target: target})
		for r := range references {
			c.Filters[target-references].Inputs = append(c.Filters[target-references].Inputs, r)
		}
	}
	return c
}

// bothWays returns a job's output, live and offline.
func bothWays(t *testing.T, c bank.Config, in []float32) map[string][]float32 {
	return map[string][]float32{"live": run(t, c, in), "offline": offline(t, open(t, c, in), in, 333)}
}

func TestBlinksGoAndWhatTheEyeChannelOverhearsStays(t *testing.T) {
	channels, brain := blinking()
	in := synth.Interleave(channels...)
	for array, limit := range map[bool]float64{false: -4, true: -8} {
		for how, out := range bothWays(t, withReferences(len(channels), 1, array), in) {
			for c, want := range brain {
				// The largest blinks are 9 dB, and what the filters would take between them -2.
				assert.Less(t, errorDB(out, c, want, 0), limit, "channel %d, %s, array %v", c, how, array)
				untouched := 0
				for row, x := range synth.Channel(out, scalpChannels, c) {
					if float32(x) == in[row*len(channels)+1+c] {
						untouched++
					}
				}
				assert.Greater(t, untouched, scalpRows*8/10, "channel %d, %s, array %v", c, how, array)
			}
		}
	}
}

func eventsChosen(t *testing.T, reference, target []float64) bool {
	in := synth.Interleave(reference, target)
	b := open(t, withReferences(2, 1, false), in)
	step(t, b, in)
	chosen, err := b.Chosen()
	require.NoError(t, err)
	return chosen[0].Events
}

func TestOverhearingIsSeenInTheStepsWhereTheSlopesAgreeByLuck(t *testing.T) {
	// The slope is 0.4 both in the blinks and between them, but in the steps between them it is near 1.
	quick, blinks := smooth(0, 1), blinkTrain()
	eye := plus(plus(smooth(0.98, 2), 0.8, quick), 20, blinks)
	assert.True(t, eventsChosen(t, eye, plus(plus(smooth(0.98, 3), 0.8, quick), 8, blinks)))
}

func TestOverhearingIsSeenWhereItOnlyLooksLikeSaturation(t *testing.T) {
	// The slope is 0.3 in the blinks and 0.8 between them, as beside a bipolar eye channel.
	shared, blinks := smooth(0.9, 1), blinkTrain()
	eye := plus(plus(shared, 0.5, smooth(0.9, 2)), 20, blinks)
	assert.True(t, eventsChosen(t, eye, plus(plus(shared, 2, smooth(0.9, 3)), 6, blinks)))
}

func TestATrueLeakOfAReferenceWithEventsIsLeftToTheFilters(t *testing.T) {
	heart, own := synth.ECG(scalpRows, 128, 1), smooth(0.9, 2)
	floats.Scale(1/floats.Max(heart), heart)
	heart = plus(heart, 0.02, smooth(0.9, 3))
	for name, leak := range map[string][]float64{
		"plain":      heart,
		"none":       make([]float64, scalpRows),
		"late":       slices.Concat(make([]float64, 4), heart[:scalpRows-4]),
		"saturating": changed(heart, 0, func(v float64) float64 { return math.Tanh(4 * v) }),
		"squared":    changed(heart, 0, func(v float64) float64 { return v * v }),
	} {
		assert.False(t, eventsChosen(t, heart, plus(own, 6, leak)), name)
	}
}

func TestAFaultInAReferenceDoesNotPassForAnEvent(t *testing.T) {
	reference, blinks := smooth(0.9, 1), blinkTrain()
	popped, railed := slices.Clone(reference), slices.Clone(reference)
	for row := 3000; row < 3100; row++ {
		popped[row], railed[row] = reference[row]+20*math.Exp(-float64(row-3000)/30), 10
	}
	drifted := slices.Clone(reference)
	for row := 2000; row < scalpRows; row++ {
		drifted[row] += min(float64(row-2000)/10, 30)
	}
	assert.False(t, eventsChosen(t, drifted, plus(smooth(0.9, 2), 0.5, reference)), "one drift")
	assert.False(t, eventsChosen(t, popped, plus(smooth(0.9, 2), 0.5, reference)), "a pop")
	assert.False(t, eventsChosen(t, railed, plus(smooth(0.9, 2), 0.5, reference)), "a rail")
	assert.False(t, eventsChosen(t, plus(reference, 15, blinks), plus(smooth(0.9, 2), 2, reference)), "smooth waves, beside a strong leak")
}

func TestAPopInAnEyeChannelThatOverhearsIsNotCopied(t *testing.T) {
	const popRow = 5000
	channels, brain := blinking()
	for row := popRow; row < scalpRows; row++ {
		channels[0][row] += 100 * math.Exp(-float64(row-popRow)/40)
	}
	for _, array := range []bool{false, true} {
		out := synth.Channel(run(t, withReferences(len(channels), 1, array), synth.Interleave(channels...)), scalpChannels, 0)
		assert.Less(t, floats.Distance(out[popRow:popRow+200], brain[0][popRow:popRow+200], math.Inf(1)), 6.0)
		assert.Less(t, errorDB(synth.Interleave(out), 0, brain[0], popRow+1000), -3.0, "the later blinks")
	}
}

// probe returns channels that share a noise, each with its own gain and offset, and each without it. One has spikes, and one is bad.
func probe(channels int, shared float64) (mixed, own [][]float64) {
	noise := smooth(0.8, 100)
	for c := range channels {
		own = append(own, changed(smooth(0.5, uint64(c)), 0, func(v float64) float64 { return v + 100*float64(c) }))
	}
	own[1] = plus(own[1], -30, blinkTrain())
	own[2] = plus(own[2], 1000, smooth(0.99, 200))
	for c := range channels {
		mixed = append(mixed, plus(own[c], shared*(1+float64(c%3)/2), noise))
	}
	return mixed, own
}

func TestAnArrayLosesWhatItsChannelsShareAndNothingElse(t *testing.T) {
	const channels = 32
	for shared, limit := range map[float64]float64{3: -9, 0: -60} {
		mixed, own := probe(channels, shared)
		for how, out := range bothWays(t, withReferences(channels, 0, true), synth.Interleave(mixed...)) {
			for _, c := range []int{0, 1, 17} {
				left := stat.Variance(plus(synth.Channel(out, channels, c), -1, own[c]), nil)
				assert.Less(t, 10*math.Log10(left/stat.Variance(own[c], nil)), limit, "channel %d, %s, sharing %g", c, how, shared)
			}
		}
	}
}

func TestEventsAndArraysKeepTheBoundOnHostileInput(t *testing.T) {
	const rows, targets = 3000, 5
	for seed := range uint64(24) {
		references := int(seed % 3)
		in, channels := synth.HostileLeaks(rows, references+1, targets, seed), references+1+targets
		config := withReferences(channels, references, references == 0 || seed%2 == 0)
		// A bank that has seen rows ahead may spend what those will earn, so only an uncalibrated one is bounded up to every row.
		unseen, seen := step(t, open(t, config, nil), in), offline(t, open(t, config, in), in, 333)
		for i := range config.Filters {
			before := synth.Channel(in, channels, references+i)
			assert.NoError(t, conformance.CheckBound(before, synth.Channel(unseen, len(config.Filters), i)), "seed %d, filter %d", seed, i)
			assert.Less(t, presentVariance(synth.Channel(seen, len(config.Filters), i)), 1.26*presentVariance(before), "seed %d, filter %d", seed, i)
		}
	}
}

func presentVariance(signal []float64) float64 {
	return stat.Variance(slices.DeleteFunc(slices.Clone(signal), func(v float64) bool { return v-v != 0 }), nil)
}

func TestEventsAndArraysGiveTheSameBitsHoweverTheyAreFed(t *testing.T) {
	const rows, width = 3000, 1 + scalpChannels
	channels, _ := blinking()
	channels[3] = synth.Damage{Impulses: 0.01, Gaps: 0.02, GapLength: 5}.Apply(channels[3], 1)
	in := synth.Interleave(channels...)[:rows*width]
	for _, c := range []bank.Config{withReferences(width, 1, false), withReferences(width, 2, true), withReferences(width, 0, true)} {
		whole := open(t, c, in)
		want := step(t, whole, in)
		b, rng := open(t, c, in), rand.New(rand.NewPCG(1, 1))
		var got []float32
		for at := 0; at < rows; {
			n := min(rng.IntN(100), rows-at)
			got, at = append(got, step(t, b, in[width*at:width*(at+n)])...), at+n
			b = load(t, save(t, b), bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1 + rng.IntN(3)}})
		}
		requireIdentical(t, want, got)
		assert.True(t, bytes.Equal(save(t, whole), save(t, b)), "the checkpoints differ")

		scaled := slices.Clone(in)
		for i := range scaled {
			scaled[i] *= 0x1p-40
		}
		for i, v := range run(t, c, scaled) {
			if miss := math.Abs(float64(v*0x1p40 - want[i])); miss > 1e-3 {
				t.Fatalf("in other units, value %d differs by %g", i, miss)
			}
		}
		if !c.Array {
			requireIdentical(t, run(t, withReferences(2, 1, false), columns(in, width, 0, 2)), columns(want, scalpChannels, 1))
		}
	}
}

func TestEventsGiveTheSameBitsOnAnyNumberOfThreads(t *testing.T) {
	const rows, copies = 1500, 50
	channels, _ := blinking()
	wide := slices.Concat(channels[:1], slices.Repeat(channels[1:], copies))
	in, c := synth.Interleave(wide...)[:rows*len(wide)], withReferences(len(wide), 1, false)
	c.Threads = 1
	want := run(t, c, in)
	c.Threads = 3
	requireIdentical(t, want, run(t, c, in))
}

func TestAnArrayLoadedWithFewerChannelsStillLosesItsBlinks(t *testing.T) {
	const half = scalpRows / 2
	channels, brain := blinking()
	in, width, kept := synth.Interleave(channels...), len(channels), []int{0, 2, 5, 6}
	b := open(t, withReferences(width, 1, true), in)
	step(t, b, in[:half*width])
	part := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU, Channels: kept})
	out := step(t, part, columns(in[half*width:(half+blinkPeriod)*width], width, kept...))
	left := plus(synth.Channel(out, len(kept)-1, 0), -1, brain[1][half:half+blinkPeriod])
	blink := blinkTrain()[half : half+blinkPeriod]
	assert.InDelta(t, 0, floats.Dot(left, blink)/floats.Dot(blink, blink), 2, "the height that is left, of 16")
}

func TestAnArrayThatCannotBeCancelledIsRefused(t *testing.T) {
	plain, mixed := withReferences(5, 0, true), withReferences(5, 1, true)
	plain.Plain, mixed.Filters[0].Inputs = true, nil
	for want, c := range map[string]bank.Config{
		"at least 4 channels": withReferences(3, 0, true), "up to 512 channels": withReferences(514, 1, true), "usual candidates": plain, "same Inputs": mixed,
	} {
		_, err := bank.New(c)
		assert.ErrorContains(t, err, want)
	}
}
