package bank_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

// checkMoving takes a checkpoint from one backend to another. Float32 state fits both, so it arrives whole.
func checkMoving(t *testing.T, from, to bank.Runtime, rows int) {
	in := eventful(rows)
	for name, c := range wirings(from) {
		t.Run(name, func(t *testing.T) {
			b := open(t, c, in)
			step(t, b, in[:len(in)-8])
			checkpoint := save(t, b)
			moved := load(t, checkpoint, bank.LoadOptions{Runtime: to})
			// The reference multiplies the pending decay into R.
			assert.True(t, to.Backend == bank.Reference || bytes.Equal(checkpoint, save(t, moved)))
			// Channel 2 has grown to about 1000, and the others are about 1. Until it is recalibrated, it can
			// make the prediction of another as large.
			want, got, filters := step(t, b, in[len(in)-8:]), step(t, moved, in[len(in)-8:]), b.Config().Filters
			for i := range want {
				size := max([]float64{1, 1, 1000, 1}[filters[i%len(filters)].Target], math.Abs(float64(want[i])))
				assert.InDelta(t, want[i], got[i], 1e-4*size, "value %d", i)
			}
		})
	}
}

func TestACheckpointMovesBetweenBackends(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkMoving(t, onCPU, r, 2600) })
}

func TestSomeChannelsOfACheckpointGoOnAsTheyWould(t *testing.T) {
	in := eventful(2600)
	for name, picked := range map[string]struct{ channels, filters []int }{
		"horizon": {[]int{3, 1}, []int{3, 1}},
		"delay":   {[]int{2, 0, 3, 1}, []int{2, 0, 1}},
		"taps":    {[]int{3, 2, 0}, []int{1}},
	} {
		c := wirings(onCPU)[name]
		c.Names = []string{"a", "b", "c", "d"}
		b := open(t, c, in)
		step(t, b, in[:4*700])
		part := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU, Channels: picked.channels})
		assert.Equal(t, c.Names[picked.channels[0]], part.Config().Names[0])
		want := columns(step(t, b, in[4*700:]), len(b.Config().Filters), picked.filters...)
		requireIdentical(t, want, step(t, part, columns(in[4*700:], 4, picked.channels...)))
	}
}

func TestAnImpossibleChoiceOfChannelsIsRefused(t *testing.T) {
	checkpoint := save(t, open(t, wirings(onCPU)["cancel"], nil))
	for want, channels := range map[string][]int{"listed twice": {0, 0}, "0 to 3": {4}, "no filter": {3}, "reads channel 2": {1}} {
		_, err := bank.Load(bytes.NewReader(checkpoint), bank.LoadOptions{Channels: channels})
		assert.ErrorContains(t, err, want)
	}
}

func smallCheckpoint(t testing.TB) []byte {
	b := open(t, bank.Config{Channels: 1, Settings: bank.Settings{Features: 4, Lags: 2}, Runtime: onCPU}, nil)
	step(t, b, tones(100, 1))
	return save(t, b)
}

func TestDamageAnywhereIsRefused(t *testing.T) {
	good := smallCheckpoint(t)
	refused := func(checkpoint []byte) {
		_, err := bank.Load(bytes.NewReader(checkpoint), bank.LoadOptions{Runtime: onCPU})
		require.Error(t, err)
		require.Regexp(t, "damaged|not an rffbank checkpoint", err.Error())
	}
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		refused(flipped)
		refused(good[:i])
	}
	refused(append(good, 0))
}

func TestAFailingDiskIsNotCalledDamage(t *testing.T) {
	_, err := bank.Load(iotest.TimeoutReader(bytes.NewReader(smallCheckpoint(t))), bank.LoadOptions{})
	assert.ErrorIs(t, err, iotest.ErrTimeout)
}

func TestAFailedSaveLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	b := open(t, bank.Config{Channels: 1, Runtime: onCPU}, nil)
	require.NoError(t, b.SaveFile(path))
	want := save(t, b)
	require.Error(t, errors.Join(b.Close(), b.SaveFile(path)))

	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

// Each fixture was saved after 590 rows of eventful(600), and its .out file holds the next 2 rows of output
// from the reference. They are never rewritten.
func TestEveryReleasedFormatOpens(t *testing.T) {
	paths, err := filepath.Glob("testdata/v*.state")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		checkpoint, err := os.ReadFile(path)
		require.NoError(t, err)
		recorded, err := os.ReadFile(path + ".out")
		require.NoError(t, err)
		want := make([]float32, len(recorded)/4)
		_, err = binary.Decode(recorded, binary.LittleEndian, want)
		require.NoError(t, err)

		b := load(t, checkpoint, bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.Reference}})
		assert.EqualValues(t, 590, b.Samples(), path)
		assert.Equal(t, []string{"a", "b", "c", "d"}, b.Config().Names, path)
		assert.InEpsilonSlice(t, want, step(t, b, []float32{0.5, -0.25, 300, 1, 0.75, -0.5, 100, 0.5}), 1e-5, path)
	}
}

// reseal gives each frame the checksum of its content, so that the fuzzer reaches what lies behind.
func reseal(checkpoint []byte) []byte {
	checkpoint = slices.Clone(checkpoint)
	table, sum := crc32.MakeTable(crc32.Castagnoli), uint32(0)
	for rest := checkpoint[min(12, len(checkpoint)):]; len(rest) >= 8; {
		end := 4 + int(binary.LittleEndian.Uint32(rest))
		if end < 4 || end+4 > len(rest) {
			break
		}
		sum = crc32.Update(sum, table, rest[:end])
		binary.LittleEndian.PutUint32(rest[end:], sum)
		rest = rest[end+4:]
	}
	return checkpoint
}

func FuzzLoad(f *testing.F) {
	f.Add(smallCheckpoint(f))
	for _, c := range wirings(onCPU) {
		c.Features, c.Lags = 5, 1
		if c.Season != (bank.Periods{}) {
			c.Features = 12
		}
		b := open(f, c, nil)
		step(f, b, eventful(60))
		f.Add(save(f, b))
	}
	f.Fuzz(func(t *testing.T, checkpoint []byte) {
		checkpoint = reseal(checkpoint)
		c, err := bank.ReadConfig(bytes.NewReader(checkpoint))
		if err != nil || c.Channels > 100 {
			return
		}
		b, err := bank.Load(bytes.NewReader(checkpoint), bank.LoadOptions{Runtime: onCPU})
		if err != nil {
			return
		}
		defer b.Close()
		for _, v := range step(t, b, tones(40, c.Channels)) {
			// Cancel passes on the gaps that a checkpoint holds back for a Delay.
			if !(math.Abs(float64(v)) <= math.MaxFloat32) && (c.Job != bank.Cancel || c.Delay == 0) {
				t.Fatalf("the output holds %v", v)
			}
		}
	})
}
