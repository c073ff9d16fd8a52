package neighbours

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
)

// eventful is 12 channels with every kind of damage. It needs 1400 rows.
func eventful(rows int) signals {
	s := generate(12, rows, 20)
	synth.Pop(s[1], 400, 200, 30)
	synth.Pop(s[2], 1100, -300, 60)
	synth.Hold(s[3][1050:1300], nan)
	synth.Hiss(s[5][1150:1350], 60, 1)
	synth.Hold(s[7][rows*3/4:], 0)
	synth.Clip(s[9], s[9][0]+20)
	s[11] = synth.Damage{Impulses: 0.01, Gaps: 0.01, GapLength: 4}.Apply(s[11], 1)
	return s
}

func save(t *testing.T, s *Stage) []byte {
	var saved bytes.Buffer
	out := records.NewWriter(&saved)
	require.NoError(t, s.Save(&stage.Writer{Writer: out, Begin: func(stage.Key) {}}, stage.Part{}))
	require.NoError(t, out.Flush())
	return saved.Bytes()
}

func load(t *testing.T, saved []byte, channels int, index []int) (*Stage, error) {
	s, in := open(t, ordinary(channels), 1), records.NewReader(bytes.NewReader(saved))
	in.Next()
	require.NoError(t, s.Load(&stage.Record{Reader: in, Key: stage.Key{Scope: stage.OfBank}, Format: 3}))
	for _, c := range index {
		if in.Next(); c >= 0 {
			require.NoError(t, s.Load(&stage.Record{Reader: in, Key: stage.Key{Index: c}, Channels: index, Format: 3}))
		}
	}
	return s, in.Finish()
}

func requireSame(t *testing.T, want, got stage.Frame) {
	for i := range want.Out {
		if math.Float32bits(want.Out[i]) != math.Float32bits(got.Out[i]) || want.Damage[i] != got.Damage[i] || want.Scores[i] != got.Scores[i] {
			require.Failf(t, "the outputs differ", "value %d is %v (%v), not %v (%v)", i, got.Out[i], got.Damage[i], want.Out[i], want.Damage[i])
		}
	}
}

func TestBlocksAndCheckpointsChangeNothing(t *testing.T) {
	const channels, rows = 12, historyRows + 1500
	s, rng := eventful(rows), rand.New(rand.NewPCG(1, 1))
	want, b := onFile(t, s), s.block()
	r := calibrated(t, b, ordinary(channels))
	for from := 0; from < rows; {
		var err error
		r, err = load(t, save(t, r), channels, pick.All(channels))
		require.NoError(t, err)
		to := min(from+1+rng.IntN(200), rows)
		step(t, r, part(b, channels, from, to))
		from = to
	}
	requireSame(t, want.Frame, b)
}

func TestThreadsChangeNothing(t *testing.T) {
	const channels, rows = rowStripe + 12, lessonRows + 200
	s := generate(12, rows, 20)
	for len(s) < channels {
		s = append(s, slices.Clone(s[len(s)%12]))
		synth.Hiss(s[len(s)-1], 3, uint64(len(s)))
	}
	synth.Pop(s[rowStripe], 550, 500, 20)
	synth.Hold(s[rowStripe-1][540:700], nan)
	one, three := s.block(), s.block()
	step(t, open(t, ordinary(channels), 1), one)
	step(t, open(t, ordinary(channels), 3), three)
	assert.Equal(t, stage.Pop, one.Damage[555*channels+rowStripe])
	requireSame(t, one, three)
}

func TestNoLiveOutputDependsOnALaterSample(t *testing.T) {
	s := eventful(2000)
	whole := live(t, s)
	for c := range s {
		s[c] = s[c][:1200]
	}
	requireSame(t, live(t, s).Frame, whole.Frame)
}

func TestUnitsDoNotMatter(t *testing.T) {
	s := eventful(2000)
	scaled, gain := s.clone(), func(c int) float64 { return []float64{1e-15, -1, 1e20}[c%3] }
	for c := range scaled {
		for row := range scaled[c] {
			scaled[c][row] = (scaled[c][row] + 1000) * gain(c)
		}
	}
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		want, got := repair(t, s), repair(t, scaled)
		require.Equal(t, want.Damage, got.Damage)
		for i, v := range got.Out {
			if difference := float64(v)/gain(i%len(s)) - 1000 - float64(want.Out[i]); !(math.Abs(difference) < 0.05) {
				require.Failf(t, "the outputs differ", "by %g in value %d", difference, i)
			}
		}
	})
}

func TestFiniteInputGivesFiniteOutput(t *testing.T) {
	extremes := []float64{math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, 0, 1e30}
	for seed := range uint64(8) {
		s, rng := generate(1+int(seed), 2000, seed), rand.New(rand.NewPCG(seed, 1))
		for range 12 {
			from := rng.IntN(2000)
			stretch, v := s[rng.IntN(len(s))][from:min(from+1<<rng.IntN(10), 2000)], extremes[rng.IntN(len(extremes))]
			synth.Hold(stretch, v)
			for row := 0; row < len(stretch); row += 1 + rng.IntN(3)*int(seed%2) {
				stretch[row] = -v
			}
		}
		for _, r := range []result{onFile(t, s), offline(t, s)} {
			for i := range r.Out {
				require.False(t, missing(r.Out[i]) || missing(r.Scores[i]), "seed %d, value %d", seed, i)
			}
		}
	}
}

func TestVeryShortRecordings(t *testing.T) {
	for _, rows := range []int{1, 2, 40, 130} {
		s := generate(3, rows, 1)
		synth.Hold(s[2], nan)
		for _, r := range []result{onFile(t, s), offline(t, s)} {
			assert.Zero(t, r.changed(0)+r.changed(1), rows)
			assert.Equal(t, 1.0, r.share(stage.Gap|stage.Unrepaired, 2, 0, rows), rows)
		}
	}
}

func TestFrozenLearnsNothing(t *testing.T) {
	b := eventful(2000).block()
	r := calibrated(t, b, ordinary(12))
	before := r.channels[4].model
	b.Frozen = true
	step(t, r, b)
	assert.Equal(t, before, r.channels[4].model)
	assert.Contains(t, b.Damage, stage.Pop)
}

func TestSomeChannelsOfACheckpoint(t *testing.T) {
	truth := generate(12, 3000, 21)
	b := truth.block()
	whole := calibrated(t, b, ordinary(12))
	step(t, whole, part(b, 12, 0, 2000))

	kept := signals{truth[8], truth[7], truth[6], truth[5], truth[4]}.clone()
	r, err := load(t, save(t, whole), 5, []int{-1, -1, -1, -1, 4, 3, 2, 1, 0, -1, -1, -1})
	require.NoError(t, err)
	synth.Hold(kept[2][2300:2400], nan)
	rest := kept.block()
	step(t, r, part(rest, 5, 2000, 3000))
	assert.Less(t, errorDB(truth[6], synth.Channel(rest.Out, 5, 2), 2300, 2400), -15.0)
}

func TestACheckpointThatPointsOutsideIsRefused(t *testing.T) {
	for _, spoil := range []func(*channel){
		func(ch *channel) { ch.model.tapRoom[0].channel = 5 },
		func(ch *channel) { ch.model.tapRoom[0].lag = -1 },
		func(ch *channel) { ch.model.witnessRoom[0] = -1 },
		func(ch *channel) { ch.episode.rows = memoryRows + 1 },
	} {
		r := calibrated(t, generate(4, 300, 1).block(), ordinary(4))
		spoil(&r.channels[2])
		_, err := load(t, save(t, r), 4, pick.All(4))
		assert.ErrorIs(t, err, records.ErrDamaged)
	}
}

func TestAWarmStepAllocatesNothing(t *testing.T) {
	b := eventful(2 * historyRows).block()
	r := calibrated(t, b, ordinary(12))
	step(t, r, b)
	assert.Zero(t, testing.AllocsPerRun(1, func() { _ = r.Step(&b) }))
}
