package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

var linearRLS = baseline.RLS{Lags: 8, Forget: 0.999}

func TestPredictAgainstLinearRLS(t *testing.T) {
	const n = 6000
	ecg := synth.ECG(n, 500, 1)
	for _, c := range []struct {
		name       string
		truth      []float64
		damage     synth.Damage
		mostExcess float64
	}{
		{"EEG", synth.EEG(n, 500, 1), synth.Damage{}, 1},
		{"Mackey-Glass", synth.MackeyGlass(n), synth.Damage{}, -9},
		{"ECG", ecg, synth.Damage{}, 1},
		{"ECG with 2% impulses", ecg, synth.Damage{Impulses: 0.02}, 4},
	} {
		out := newShell(t).through("predict", c.damage.Apply(c.truth, 1))[0]
		ours, theirs := relativeDB(out, c.truth, n/2), relativeDB(linearRLS.Predict(c.truth), c.truth, n/2)
		t.Logf("%-22s predict %6.1f dB, linear RLS on the undamaged signal %6.1f dB", c.name, ours, theirs)
		assert.Less(t, ours-theirs, c.mostExcess, c.name)
	}
}

func TestPredictionsIgnoreTheSamplesWithinTheHorizon(t *testing.T) {
	const row, horizon = 1500, 5
	sh, signal := newShell(t), synth.MackeyGlass(2000)
	before := sh.through("predict --horizon 5", signal)[0]
	signal[row] += 0.01
	after := sh.through("predict --horizon 5", signal)[0]
	assert.Equal(t, before[:row+horizon], after[:row+horizon])
	assert.NotEqual(t, before[row+horizon], after[row+horizon])
}

func TestOutputDependsOnNeitherBlocksNorThreadsNorPipes(t *testing.T) {
	sh := newShell(t)
	channels := [][]float64{synth.EEG(1500, 250, 1), synth.ECG(1500, 250, 1), make([]float64, 1500)}
	sh.save("in.npy", channels...)
	want := sh.must("predict in.npy -o -")
	require.Len(t, want, 1500*3*4)
	for _, flags := range []string{"--block 1", "--block 77 --threads 1", "--block 100000 --threads 3"} {
		assert.True(t, want == sh.must("predict in.npy -o - "+flags), flags)
	}
	piped := sh.feed(t.Context(), bytes.NewReader(rawBytes(channels...)), "predict - --width 3 -o - --json")
	assert.True(t, want == piped.stdout)
	assert.Equal(t, 1500, decoded[summary.Summary](sh, piped.stderr).Rows)
}

func TestALivePipeIsAnsweredRowByRow(t *testing.T) {
	stdin, sender := io.Pipe()
	answers, stdout := io.Pipe()
	code := make(chan int)
	go func() {
		code <- run(t.Context(), strings.Fields("clean - --width 2 --calibrate 0 -o -"), stdin, stdout, io.Discard)
	}()
	for i := range 20 {
		row := rawBytes([]float64{float64(i)}, []float64{1})
		_, err := sender.Write(row)
		require.NoError(t, err)
		_, err = io.ReadFull(answers, row)
		require.NoError(t, err)
	}
	sender.Close()
	assert.Zero(t, <-code)
}

// medianOver returns the median of a figure over channels.
func medianOver(channels int, figure func(c int) float64) float64 {
	figures := make([]float64, channels)
	for c := range figures {
		figures[c] = figure(c)
	}
	slices.Sort(figures)
	return figures[channels/2]
}

func percentChanged(out, in []float64) (percent float64) {
	for i := range in {
		if float32(out[i]) != float32(in[i]) {
			percent += 100 / float64(len(in))
		}
	}
	return percent
}

// TestCleanAgainstHampel logs the table in docs/clean.md.
func TestCleanAgainstHampel(t *testing.T) {
	const n, channels = 20000, 7
	sh, hampel, chaos := newShell(t), baseline.Hampel{HalfWidth: 3, Threshold: 3}, synth.MackeyGlass(n+1000*channels)
	signals := map[string]func(c int) []float64{
		"ECG":          func(c int) []float64 { return synth.ECG(n, 500, uint64(c)) },
		"EEG":          func(c int) []float64 { return synth.EEG(n, 500, uint64(c)) },
		"Mackey-Glass": func(c int) []float64 { return chaos[1000*c:][:n] },
	}
	compare := func(signal string, damage synth.Damage, measure func(out, truth []float64) float64) float64 {
		var truth, damaged [][]float64
		for c := range channels {
			truth = append(truth, signals[signal](c))
			damaged = append(damaged, damage.Apply(truth[c], uint64(c)))
		}
		cleaned := sh.through("clean", damaged...)
		ours := medianOver(channels, func(c int) float64 { return measure(cleaned[c], truth[c]) })
		theirs := medianOver(channels, func(c int) float64 { return measure(hampel.Clean(damaged[c]), truth[c]) })
		t.Logf("%-12s %+v: clean %.2f, Hampel %.2f", signal, damage, ours, theirs)
		return ours
	}
	left := func(out, truth []float64) float64 { return relativeDB(out, truth, 0) }

	usual := synth.Damage{Impulses: 0.02, Gaps: 0.005, GapLength: 4}
	assert.Less(t, compare("ECG", usual, left), -24.0)
	assert.Less(t, compare("ECG", synth.Damage{}, percentChanged), 1.0)
	compare("EEG", usual, left)
	compare("Mackey-Glass", usual, left)
	compare("ECG", synth.Damage{Impulses: 0.02, Size: 0.2}, left)
	compare("ECG", synth.Damage{Impulses: 0.05}, left)
}

func TestCleanChangesOnlyWhatItLists(t *testing.T) {
	sh, signal := newShell(t), synth.EEG(3000, 250, 3)
	lines := []string{"time,Cz [uV]"}
	for i, v := range signal {
		if i >= 2500 {
			v += 300 // a real step
		}
		lines = append(lines, fmt.Sprintf("%d.0,%.12f", i, v))
	}
	lines[1+1200], lines[1+1800] = "1200.0,5000", "1800.0,"
	sh.put("in.csv", strings.Join(lines, "\n"))
	sh.must("clean in.csv -o out.csv --events events.csv")

	events, err := csv.NewReader(strings.NewReader(sh.cat("events.csv"))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"time", "channel", "value", "replacement", "score"}, events[0])
	byRow := map[int][]string{}
	for _, event := range events[1:] {
		row, err := strconv.Atoi(strings.TrimSuffix(event[0], ".0"))
		require.NoError(t, err)
		byRow[row], lines[1+row] = event, event[0]+","+event[3]
	}
	assert.Equal(t, strings.Join(lines, "\n")+"\n", sh.cat("out.csv"))
	assert.Equal(t, []string{"Cz", "5000"}, byRow[1200][1:3])
	assert.Equal(t, []string{"", ""}, []string{byRow[1800][2], byRow[1800][4]})
	assert.Less(t, len(byRow), 15)

	out := sh.load("out.csv")[0]
	assert.InDelta(t, signal[1200], out[1200], 10)
	assert.InDelta(t, signal[1800], out[1800], 10)
	assert.InDelta(t, signal[2520]+300, out[2520], 1e-3)
}

// TestCancelASaturatingLeak logs the figures in docs/cancel.md.
func TestCancelASaturatingLeak(t *testing.T) {
	const n = 20000
	brain, heart := synth.EEG(n, 500, 1), synth.ECG(n, 500, 1)
	mean, deviation := stat.MeanStdDev(heart, nil)
	leak := make([]float64, n)
	for i, v := range heart {
		leak[i] = math.Tanh((v - mean) / deviation)
	}
	mixed := floats.AddScaledTo(make([]float64, n), brain, 10*stat.StdDev(brain, nil)/stat.StdDev(leak, nil), leak)
	// An offset cannot be told from the leak's own, so it is no error.
	left := func(out []float64) float64 {
		return 10 * math.Log10(stat.Variance(floats.SubTo(make([]float64, n), out, brain)[n/2:], nil)/stat.Variance(brain[n/2:], nil))
	}

	out := newShell(t).through("cancel --ref 0", heart, mixed)
	require.Len(t, out, 1)
	ours, theirs := left(out[0]), left(floats.SubTo(make([]float64, n), mixed, linearRLS.Identify(mixed, heart)))
	t.Logf("cancel %.1f dB, linear RLS %.1f dB", ours, theirs)
	assert.Less(t, ours, theirs-15)
}

func TestIdentifyAnEqualiserAndApplyIt(t *testing.T) {
	const n, delay = 4000, 3
	link := func(seed uint64) (sent, received []float64) {
		rng := rand.New(rand.NewPCG(seed, 0))
		sent, received = make([]float64, n), make([]float64, n)
		for i := 2; i < n; i++ {
			sent[i] = float64(2*rng.IntN(2) - 1)
			received[i] = math.Tanh(0.3*sent[i]+sent[i-1]+0.3*sent[i-2]) + 0.01*rng.NormFloat64()
		}
		return sent, received
	}
	sh := newShell(t)
	sent, received := link(1)
	sh.save("train.npy", received, sent)
	score := decoded[summary.Summary](sh, sh.must("identify train.npy --input 0 --target 1 --delay 3 --state link -o fit.npy --json"))
	assert.Greater(t, *score.Median.SecondHalf, 10.0)

	trained := sh.cat("link")
	sent, received = link(2)
	for _, flags := range []string{"", "--target 1 --delay 3"} {
		out := sh.through("identify --input 0 --state link --freeze "+flags, received)[0]
		assert.Less(t, relativeDB(out[delay:], sent[:n-delay], 20), -10.0)
	}
	assert.True(t, trained == sh.cat("link"))
}

func TestOddSeriesAreNamedAndStopNothing(t *testing.T) {
	sh, table := newShell(t), "series,time,value\ntiny,0,1\ntiny,1,2\ntiny,2,3\n"
	alone := "series,time,value\n"
	for i, v := range synth.EEG(1500, 250, 1) {
		if i == 1200 {
			v = 5000
		}
		alone += fmt.Sprintf("=1+1,%d,%g\n", i, v)
		table += fmt.Sprintf("=1+1,%d,%g\n</script><script>,%[1]d,7\nunplugged,%[1]d,\n", i, v)
	}
	sh.put("fleet.csv", table)
	sh.put("alone.csv", alone)
	for _, job := range []string{"predict", "clean --events events.csv"} {
		text := sh.must(job + " fleet.csv -o out.csv --report report.html")
		for _, remark := range []string{"Too short to learn: tiny", "Dead, flat: </script><script>", "Dead, every sample missing: unplugged"} {
			assert.Contains(t, text, remark)
		}
		assert.NotContains(t, sh.cat("report.html"), "</script><script>")

		lines := strings.SplitAfter(sh.cat("out.csv"), "\n")
		assert.Len(t, lines, strings.Count(table, "\n")+1)
		live := slices.DeleteFunc(lines[1:], func(line string) bool { return !strings.HasPrefix(line, "'=1+1,") })
		assert.Equal(t, sh.must(job+" alone.csv -o - --output-format csv"), lines[0]+strings.Join(live, ""))
	}
	assert.Contains(t, sh.cat("events.csv"), "\n1200,'=1+1,5000,")
}
