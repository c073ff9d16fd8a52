package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/verbs"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/stream"
)

const triggerRows = 3000

var passingJobs = []string{"clean", "cancel --ref 0"}

// codes returns a trigger line whose first event is at a row.
func codes(first int) []float64 {
	line := make([]float64, triggerRows)
	for event, row := 0, first; row < triggerRows-3; event, row = event+1, row+170 {
		for i := range 1 + event%3 {
			line[row+i] = []float64{1, 2, 64, 128}[event%4]
		}
	}
	return line
}

// withTriggers returns a reference, a trigger with early events, a signal, and a trigger with only late ones.
func withTriggers() [][]float64 {
	return [][]float64{synth.ECG(triggerRows, 250, 1), codes(40), synth.EEG(triggerRows, 250, 1), codes(1500)}
}

func lastThree(channels [][]float64) [][]float64 { return channels[len(channels)-3:] }

func TestTriggersAreKnownByTheirValues(t *testing.T) {
	for _, line := range passingJobs {
		sh, in := newShell(t), withTriggers()
		all := sh.through(line, in...)
		out, first := lastThree(all), len(all)-3
		assert.Equal(t, in[1], out[0], line)
		assert.Equal(t, in[3], out[2], line)

		r := sh.try(line + " in.npy -o out.npy --json")
		result := decoded[verbs.Result](sh, r.stdout)
		assert.Equal(t, []stream.Trigger{{Index: first, Name: "ch1", By: job.ByValues}, {Index: first + 2, Name: "ch3", By: job.ByValues}}, result.Triggers)
		assert.Equal(t, summary.Trigger, result.Channels[first+2].Status)
		assert.Contains(t, r.stderr, `passed through as a trigger: "ch1"`)
		assert.Contains(t, r.stderr, `passed through as a trigger: "ch3"`)

		want := string(rawBytes(all...))
		for _, flags := range []string{"--block 1", "--block 77", "--block 5000", "--channels 0-3"} {
			assert.True(t, want == sh.must(line+" in.npy -o - "+flags), flags)
		}
		piped := sh.feed(t.Context(), iotest.OneByteReader(bytes.NewReader(rawBytes(in...))), line+" - --width 4 -o -")
		assert.True(t, want == piped.stdout, "on a pipe")

		overridden := lastThree(sh.through(line+" --channels 0-2,3", in...))
		assert.Equal(t, out[:2], overridden[:2], "the others are as they were")
		assert.Empty(t, decoded[verbs.Result](sh, sh.must(line+" in.npy -o out.npy --json --channels 1,2,ch3")).Triggers)
	}
}

func TestALabelledTriggerKeepsEveryDigit(t *testing.T) {
	in := withTriggers()
	table, want := "ECG,Status,Cz\n", []string{"Status"}
	for row, code := range in[3] {
		status := fmt.Sprintf("%.1f", 1<<30+code)
		if row == 2000 {
			status = "NaN"
		}
		table, want = table+fmt.Sprintf("%g,%s,%g\n", in[0][row], status, in[2][row]), append(want, status)
	}
	for _, line := range passingJobs {
		sh := newShell(t)
		sh.put("in.csv", table)
		result := decoded[verbs.Result](sh, sh.must(line+" in.csv -o out.csv --json"))
		require.Len(t, result.Triggers, 1)
		assert.Equal(t, job.ByLabel, result.Triggers[0].By)
		var got []string
		for line := range strings.Lines(sh.cat("out.csv")) {
			got = append(got, strings.Split(line, ",")[result.Triggers[0].Index])
		}
		assert.Equal(t, want, got, line)
		assert.Empty(t, decoded[verbs.Result](sh, sh.must(line+" in.csv -o out.csv --json --channels Cz,Status")).Triggers)
	}
}

func TestSignalsThatLookLikeTriggersAreFiltered(t *testing.T) {
	series := func(sample func(row int) float64) (values []float64) {
		for row := range triggerRows {
			values = append(values, sample(row))
		}
		return values
	}
	eeg := synth.EEG(triggerRows, 250, 2)
	in := [][]float64{
		synth.ECG(triggerRows, 250, 1),
		series(func(row int) float64 { return math.Round(20 + 3*math.Sin(float64(row)/400)) }),
		series(func(row int) float64 { return float64(row / 100 % 2) }),
		make([]float64, triggerRows),
		slices.Concat(make([]float64, 1200), eeg[1200:]),
	}
	in[3][2000] = math.NaN()
	for _, line := range passingJobs {
		sh := newShell(t)
		sh.save("in.npy", in...)
		assert.True(t, sh.must(line+" in.npy -o -") == sh.must(line+" in.npy -o - --channels 0,1,2,3,4"), line)
		assert.Empty(t, decoded[verbs.Result](sh, sh.must(line+" in.npy -o out.npy --json")).Triggers)
	}
}

func TestASilentChannelThatWakesAsCountsIsFilteredWithinAFewRows(t *testing.T) {
	counts := make([]float64, triggerRows)
	for row := 1200; row < triggerRows; row++ {
		counts[row] = math.Round(2048 + 500*math.Sin(float64(row)/3))
	}
	sh := newShell(t)
	filtered := sh.through("cancel --ref 0 --channels 1", synth.ECG(triggerRows, 250, 1), counts)[0]
	result := decoded[verbs.Result](sh, sh.must("cancel --ref 0 in.npy -o out.npy --json"))
	assert.Equal(t, []stream.Trigger{{Name: "ch1", By: job.ByValues, UntilRow: new(int64(1208))}}, result.Triggers)
	assert.Equal(t, slices.Concat(counts[:1208], filtered[1208:]), sh.load("out.npy")[0])
	assert.Equal(t, summary.OK, result.Channels[0].Status)
}

func TestPredictForecastsATriggerLikeAnyChannel(t *testing.T) {
	sh, in := newShell(t), withTriggers()
	assert.Equal(t, sh.through("predict --channels 0,1,2,3", in...), sh.through("predict", in...))
}

func TestTriggersStayTriggersWhereverARunIsCut(t *testing.T) {
	for _, line := range passingJobs {
		// A silent channel and a counter each turn into a quantised signal, and a cut falls while that shows.
		waking, counter := make([]float64, triggerRows), make([]float64, triggerRows)
		for row := range triggerRows {
			counter[row] = float64(row)
			if row >= 1496 {
				waking[row] = math.Round(2048 + 500*math.Sin(float64(row)/3))
				counter[row] = waking[row]
			}
		}
		waking[1501], counter[1671] = math.NaN(), 60000
		sh, in := newShell(t), append(withTriggers(), waking, counter)
		sh.save("in.npy", in...)
		want, got, from := sh.must(line+" in.npy -o - --state whole"), "", 0
		for _, to := range []int{1000, 1500, 1501, 1671, 2999, 3000} {
			sh.save("in.npy", rowsOf(in, from, to)...)
			got, from = got+sh.must(line+" in.npy -o - --state parts"), to
		}
		assert.True(t, want == got, "the outputs differ")
		assert.True(t, sh.cat("whole") == sh.cat("parts"), "the checkpoints differ")
	}
}

func TestACheckpointThatFilteredATriggerCarriesOn(t *testing.T) {
	const cut = 2000
	sh, in := newShell(t), withTriggers()[2:]
	b, err := bank.New(bank.Config{Channels: 2, Names: []string{"Cz", "Trigger"}, Job: bank.Clean})
	require.NoError(t, err)
	defer b.Close()
	in[0][2500] = 1e4
	samples, want := synth.Interleave(in...), make([]float32, 2*triggerRows)
	require.NoError(t, b.Step(t.Context(), samples[:2*cut], want[:2*cut]))
	require.NoError(t, b.SaveFile("state"))
	require.NoError(t, b.Step(t.Context(), samples[2*cut:], want[2*cut:]))

	table := "Cz,Trigger\n"
	for row := range slices.Chunk(samples[2*cut:], 2) {
		table += fmt.Sprintf("%g,%g\n", row[0], row[1])
	}
	sh.put("in.csv", table)
	got := sh.must("clean in.csv --state state -o -")
	assert.True(t, string(rawBytes(synth.Channel(want, 2, 0)[cut:], in[1][cut:])) == got)
}

func TestAPacketCounterIsPassedThrough(t *testing.T) {
	in := eventful(3000)[:2]
	for row := range in[1] {
		in[1][row] = float64(row % 256)
	}
	for _, line := range passingJobs {
		out := newShell(t).through(line, in...)
		assert.Equal(t, in[1], out[len(out)-1], line)
	}
}

func TestCleanFillsTheGapsOfACounterAndNothingElse(t *testing.T) {
	counts := make([]float64, 3000)
	for row := range counts {
		counts[row] = float64(row % 101)
	}
	in := slices.Clone(counts)
	in[2050] = math.NaN()
	out := newShell(t).through("clean", in)[0]
	assert.InDelta(t, counts[2050], out[2050], 5)
	assert.Equal(t, slices.Delete(counts, 2050, 2051), slices.Delete(out, 2050, 2051))
}

func TestAChannelThatIsLabelledAsAnEyePassesThroughUnlessItIsNamed(t *testing.T) {
	sh, lines := newShell(t), []string{"Cz,EOG left"}
	for row, v := range synth.EEG(1500, 250, 1) {
		if row == 1200 {
			v += 5000
		}
		lines = append(lines, fmt.Sprintf("%g,%g", v, v))
	}
	sh.put("in.csv", strings.Join(lines, "\n"))

	r := sh.try("clean in.csv -o out.csv --json")
	assert.Contains(t, r.stderr, `only data channels are changed: "EOG left"`)
	assert.Equal(t, []stream.Trigger{{Index: 1, Name: "EOG left", By: job.ByType}}, decoded[verbs.Result](sh, r.stdout).Triggers)
	assert.Equal(t, sh.load("in.csv")[1], sh.load("out.csv")[1])

	sh.must("clean in.csv -o out.csv --channels *,1")
	assert.Less(t, sh.load("out.csv")[1][1200], 1000.0)
}
