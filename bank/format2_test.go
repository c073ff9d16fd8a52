package bank_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// format2 holds checkpoints in format 2, each saved after trainedRows of three channels. rest.in is the rows that
// follow, and each .out file is what the reference made of them. Once released, they are never rewritten.
const (
	format2     = "v2-jobs/"
	trainedRows = 600
	restRows    = 60
)

var (
	addFixtures = flag.Bool("add-fixtures", false, "write the checkpoints that testdata lacks")
	onReference = bank.Runtime{Backend: bank.Reference}
	threeNames  = []string{"a", "b", "c"}
)

// format2Banks between them use every part of the format.
func format2Banks() map[string]bank.Config {
	small := bank.Settings{Features: 8, Lags: 2}
	fromFirst := []bank.Filter{{Target: 1, Inputs: []int{0}}}
	return map[string]bank.Config{
		"cancel":   {Job: bank.Cancel, Filters: fromFirst, Settings: bank.Settings{Lags: 1}},
		"mains":    {Job: bank.Cancel, Filters: fromFirst, Settings: small, Mains: 50, SampleRate: 400},
		"clean":    {Job: bank.Clean, Settings: small},
		"array":    {Job: bank.Clean, Settings: small, Array: true},
		"identify": {Filters: fromFirst, Settings: small, Delay: 2, Coverage: 0.8},
		"feedback": {Filters: fromFirst, Settings: bank.Settings{Features: 10, Lags: 2, Feedback: 2}},
		"season":   {Filters: []bank.Filter{{Target: 1}}, Settings: bank.Settings{Algorithm: bank.Linear, Season: bank.Periods{8}}, Coverage: 0.9},
		"horizon":  {Filters: []bank.Filter{{Target: 1, Taps: append(lagsOf(1, 3, 9), lagsOf(0, 4)...)}}, Settings: small, Horizon: 3, Coverage: 0.9},
	}
}

// relatedChannels share a signal and a hum, and the second has impulses and gaps.
func relatedChannels() []float32 {
	const rows = trainedRows + restRows
	common, signals := live(rows, 0), make([][]float64, len(threeNames))
	hum := []float64{0, 0.2, 0.3, 0.2, 0, -0.2, -0.3, -0.2}
	for c := range signals {
		signals[c] = live(rows, uint64(c+1))
		for t, own := range signals[c] {
			signals[c][t] = common[t] + 0.1*own + hum[(t+c)%len(hum)]
		}
	}
	signals[1] = synth.Damage{Impulses: 0.03, Gaps: 0.05, GapLength: 3}.Apply(signals[1], 1)
	return synth.Interleave(signals...)
}

// fixture returns a file's content. With -add-fixtures, one that is absent is first made.
func fixture(t *testing.T, name string, create func() []byte) []byte {
	t.Helper()
	path := filepath.Join("testdata", name)
	if _, err := os.Stat(path); err != nil && *addFixtures {
		require.NoError(t, os.WriteFile(path, create(), 0o600))
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func samplesFixture(t *testing.T, name string, create func() []float32) []float32 {
	t.Helper()
	content := fixture(t, name, func() []byte {
		content, err := binary.Append(nil, binary.LittleEndian, create())
		require.NoError(t, err)
		return content
	})
	samples := make([]float32, len(content)/4)
	_, err := binary.Decode(content, binary.LittleEndian, samples)
	require.NoError(t, err)
	return samples
}

func restOfFormat2(t *testing.T) []float32 {
	return samplesFixture(t, format2+"rest.in", func() []float32 { return relatedChannels()[len(threeNames)*trainedRows:] })
}

// stepWithBands returns a block's output, and then its upper bounds if the bank keeps bands.
func stepWithBands(t *testing.T, b *bank.Bank, in []float32) []float32 {
	c := b.Config()
	block := bank.Block{In: in, Out: make([]float32, len(in)/c.Channels*len(c.Filters))}
	if c.Coverage > 0 {
		block.Upper = make([]float32, len(block.Out))
	}
	require.NoError(t, b.StepBlock(t.Context(), block))
	return slices.Concat(block.Out, block.Upper)
}

// The signals are of about unit size. A NaN matches only a NaN.
func assertRecorded(t *testing.T, recorded, got []float32) {
	t.Helper()
	require.Len(t, got, len(recorded))
	assert.InDeltaSlice(t, recorded, got, 1e-5)
}

// Bands now overlook an incident's aftermath and follow the time of day. They start at the recorded width, and stay near it.
func assertBandsCarryOn(t *testing.T, out, recorded, got []float32) {
	t.Helper()
	assertRecorded(t, recorded[:1], got[:1])
	var apart, widths float64
	for i, upper := range recorded {
		apart, widths = apart+math.Abs(float64(got[i]-upper)), widths+float64(upper-out[i])
	}
	assert.Less(t, apart, 0.15*widths)
}

func TestEveryKindOfFormat2CheckpointCarriesOn(t *testing.T) {
	rest, options := restOfFormat2(t), bank.LoadOptions{Runtime: onReference}
	for name, c := range format2Banks() {
		t.Run(name, func(t *testing.T) {
			// What is recorded comes from a bank that was never loaded.
			trained := func() *bank.Bank {
				c.Channels, c.Names, c.Runtime = len(threeNames), threeNames, onReference
				in := relatedChannels()
				b := open(t, c, in)
				step(t, b, in[:c.Channels*trainedRows])
				return b
			}
			checkpoint := fixture(t, format2+name+".state", func() []byte { return save(t, trained()) })
			want := samplesFixture(t, format2+name+".out", func() []float32 { return stepWithBands(t, trained(), rest) })

			b := load(t, checkpoint, options)
			assert.EqualValues(t, trainedRows, b.Samples())
			savedAgain := load(t, save(t, b), options)
			// Where a stage has been replaced, the output is near the recorded one. The hum's trackers are now judged on
			// longer forecasts, and a cold start would miss by the hum's size, 0.3. An array's repairs come from another
			// model on the same weights, and a channel's own noise is 0.1. Cancel's weights now move once a run, and a
			// cold start would miss by the leak's size, 1.
			if near, replaced := map[string]float64{"cancel": 0.07, "mains": 0.07, "array": 0.1}[name]; replaced {
				got := stepWithBands(t, b, rest)
				assert.InDeltaSlice(t, want, got, near)
				assertRecorded(t, got, stepWithBands(t, savedAgain, rest))
				return
			}
			got, outputs := stepWithBands(t, b, rest), len(want)
			if c.Coverage > 0 {
				outputs /= 2
				assertBandsCarryOn(t, want[:outputs], want[outputs:], got[outputs:])
			}
			assertRecorded(t, want[:outputs], got[:outputs])
			assertRecorded(t, got, stepWithBands(t, savedAgain, rest))
		})
	}
}

func TestAFormat2ArrayRepairsFromItsFirstRow(t *testing.T) {
	// An offset that lasts longer is a step.
	truth := restOfFormat2(t)[:32*len(threeNames)]
	for name, damage := range map[string]func(float32) float32{
		"gap": func(float32) float32 { return nan }, "pop": func(v float32) float32 { return v + 20 },
	} {
		in := slices.Clone(truth)
		for i := 0; i < len(in); i += len(threeNames) {
			in[i] = damage(in[i])
		}
		out := step(t, load(t, fixture(t, format2+"array.state", nil), bank.LoadOptions{Runtime: onReference}), in)
		assert.Less(t, baseline.ErrorDB(synth.Channel(out, len(threeNames), 0), synth.Channel(truth, len(threeNames), 0)), -10.0, name)
	}
}

// stepFleet gives a block's columns to the series of threeNames, and returns each sample's output and upper bound.
func stepFleet(t *testing.T, f *bank.Fleet, in []float32) (out []float32) {
	samples, results := make([]bank.Sample, len(in)), make([]bank.Result, len(in))
	for i, v := range in {
		samples[i] = bank.Sample{Series: threeNames[i%len(threeNames)], Value: v}
	}
	require.NoError(t, f.Step(t.Context(), samples, results))
	for _, r := range results {
		out = append(out, r.Out, r.Upper)
	}
	return out
}

func TestAFormat2FleetCarriesOn(t *testing.T) {
	rest := restOfFormat2(t)
	c := bank.Config{Settings: bank.Settings{Features: 8, Lags: 2}, Coverage: 0.9, Runtime: onReference}
	// Its series differ in their settings and their age.
	trained := func() *bank.Fleet {
		f, in := openFleet(t, c), relatedChannels()[:len(threeNames)*trainedRows]
		require.NoError(t, f.Add("c", bank.Settings{}))
		require.NoError(t, f.Add("b", bank.Settings{Features: 20, Season: bank.Periods{8}}))
		require.NoError(t, f.Add("a", bank.Settings{Algorithm: bank.RFFKLMS}))
		stepFleet(t, f, in[:len(in)/2])
		require.NoError(t, f.Reset("c"))
		stepFleet(t, f, in[len(in)/2:])
		return f
	}
	checkpoint := fixture(t, format2+"fleet.state", func() []byte {
		var saved bytes.Buffer
		require.NoError(t, trained().Save(&saved))
		return saved.Bytes()
	})
	want := samplesFixture(t, format2+"fleet.out", func() []float32 { return stepFleet(t, trained(), rest) })

	f := openFleet(t, c)
	require.NoError(t, f.Load(bytes.NewReader(checkpoint)))
	assert.Equal(t, []string{"c", "b", "a"}, f.Names())
	got := stepFleet(t, f, rest)
	assertRecorded(t, columns(want, 2, 0), columns(got, 2, 0))
	assertBandsCarryOn(t, columns(want, 2, 0), columns(want, 2, 1), columns(got, 2, 1))
}
