package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
)

// eventful returns channels with impulses, gaps, a jump that forces a recalibration, and a flat start.
func eventful(rows int) [][]float64 {
	damage := synth.Damage{Impulses: 0.02, Gaps: 0.005, GapLength: 4}
	jumping, late := synth.EEG(rows, 250, 2), synth.EEG(rows, 250, 3)
	for i := 1100; i < rows; i++ {
		jumping[i] *= 1000
	}
	clear(late[:1300])
	return [][]float64{damage.Apply(synth.ECG(rows, 250, 1), 1), damage.Apply(synth.EEG(rows, 250, 1), 2), jumping, late}
}

func rowsOf(channels [][]float64, from, to int) (part [][]float64) {
	for _, channel := range channels {
		part = append(part, channel[from:to])
	}
	return part
}

func TestResumingIsBitIdentical(t *testing.T) {
	channels := eventful(3000)
	for _, job := range []string{
		"predict", "predict --horizon 4", "predict --algorithm rffklms", "predict --algorithm qkrls --features 20", "clean",
		"cancel --ref 0,2", "identify --input 3 --target 1,2 --delay 5",
	} {
		t.Run(job, func(t *testing.T) {
			sh := newShell(t)
			sh.save("in.npy", channels...)
			want, got, from := sh.must(job+" in.npy -o - --state whole"), "", 0
			for _, to := range []int{1000, 1001, 1303, 2048, 2999, 3000} {
				sh.save("in.npy", rowsOf(channels, from, to)...)
				got, from = got+sh.must(job+" in.npy -o - --state parts"), to
			}
			assert.True(t, want == got, "the outputs differ")
			assert.True(t, sh.cat("whole") == sh.cat("parts"), "the checkpoints differ")
		})
	}
}

func TestPartOfACheckpoint(t *testing.T) {
	sh, channels := newShell(t), eventful(2000)
	sh.through("predict --state all", rowsOf(channels, 0, 1500)...)
	saved := sh.cat("all")
	part := sh.through("predict --state all --channels 3,1", rowsOf(channels, 1500, 2000)...)
	require.True(t, saved == sh.cat("all"), "a part overwrote the whole")
	whole := sh.through("predict --state all", rowsOf(channels, 1500, 2000)...)
	assert.Equal(t, [][]float64{whole[3], whole[1]}, part)
}

func TestASeriesMaySkipADay(t *testing.T) {
	sh, signal := newShell(t), synth.EEG(1400, 250, 1)
	day := func(from, to int, series ...string) string {
		table := "series,time,value\n"
		for _, name := range series {
			for i := from; i < to; i++ {
				table += fmt.Sprintf("%s,%d,%g\n", name, i, signal[i])
			}
		}
		sh.put("day.csv", table)
		return sh.must("predict day.csv --state fleet" + toText)
	}
	day(0, 1200, "web", "db")
	web := day(1200, 1400, "web")
	assert.Equal(t, strings.ReplaceAll(web, "web", "db"), day(1200, 1400, "db"))
}

func TestABadCheckpointIsRefusedAndLeftAlone(t *testing.T) {
	sh, channels := newShell(t), eventful(1400)
	sh.save("three.npy", channels[:3]...)
	sh.put("named.csv", "a,b,c,d\n1,2,3,4\n")
	sh.through("cancel --ref 0 --state cancel", channels...)
	sh.through("predict --state good", channels...)
	for line, message := range map[string]string{
		"clean in.npy --state good":                  "it was saved by predict, not clean",
		"predict three.npy --state good":             "it has 4 channels and the input has 3",
		"predict named.csv --state good":             `it has no channel named "a"`,
		"predict in.npy --state good --lags 4":       "it has --lags 8, not 4",
		"predict in.npy --state good --seed 1":       "it has --seed 0, not 1",
		"predict in.npy --state good --no-repair":    "it has --threshold 6, not off",
		"predict in.npy --state good --horizon 2":    "it has --horizon 1, not 2",
		"predict in.npy --state good --textbook":     "saved without --textbook",
		"cancel in.npy --ref 1 --state cancel":       `"ch0" is an input or reference in it`,
		"predict in.npy --state three.npy":           "not an rffbank checkpoint",
		"predict in.npy --state typo --freeze":       "typo does not exist",
		"predict in.npy --state typo --save-state b": "typo does not exist",
	} {
		sh.refuses(line+" -o out.npy", message)
	}

	good := sh.cat("good")
	for _, at := range []int{0, 9, 20, 200, len(good) / 3, len(good) / 2, len(good) - 1} {
		flipped := []byte(good)
		flipped[at] ^= 4
		for _, damaged := range []string{string(flipped), good[:at]} {
			sh.put("bad", damaged)
			sh.refuses("predict in.npy --state bad -o out.npy", "cannot resume from bad")
		}
	}
}

// interrupter is a stream that, in place of ending, cancels a context and then stalls.
type interrupter struct {
	cancel  context.CancelFunc
	release <-chan struct{}
}

func (r interrupter) Read([]byte) (int, error) {
	r.cancel()
	<-r.release
	return 0, io.EOF
}

func TestAnInterruptKeepsTheStateThatMatchesTheOutput(t *testing.T) {
	sh, channels := newShell(t), eventful(3000)
	want := sh.through("predict", channels...)
	interrupt := func(rows int) reply {
		ctx, cancel := context.WithCancel(t.Context())
		stdin := io.MultiReader(bytes.NewReader(rawBytes(rowsOf(channels, 0, rows)...)), interrupter{cancel, t.Context().Done()})
		return sh.feed(ctx, stdin, "predict - --width 4 --block 100 --state s -o first.npy")
	}

	early := interrupt(500)
	assert.Equal(t, 130, early.code)
	assert.Contains(t, early.stderr, "nothing was written")
	assert.Len(t, sh.files(), 2)

	require.Equal(t, 130, interrupt(2500).code)
	first := sh.load("first.npy")
	rest := sh.through("predict --state s", rowsOf(channels, len(first[0]), 3000)...)
	for c := range want {
		assert.Equal(t, want[c], slices.Concat(first[c], rest[c]))
	}
}

func TestAFileThatLacksAChannelStillTeachesTheOthers(t *testing.T) {
	channels := [][]float64{synth.EEG(1500, 250, 1), synth.EEG(1500, 250, 2), synth.EEG(1500, 250, 3)}
	table := func(from, to, width int) string {
		text := strings.Join([]string{"a", "b", "c"}[:width], ",")
		for row := from; row < to; row++ {
			for c, separator := range []string{"\n", ",", ","}[:width] {
				text += fmt.Sprint(separator, float32(channels[c][row]))
			}
		}
		return text + "\n"
	}
	for _, job := range []string{"predict", "clean", "cancel --ref a", "cancel --ref a --offline", "clean --array"} {
		sh := newShell(t)
		sh.put("first.csv", table(0, 1200, 3))
		sh.put("lacking.csv", table(1200, 1400, 2))
		sh.put("last.csv", table(1400, 1500, 3))
		sh.must(job + " first.csv -o out.csv --state s")
		sh.put("before", sh.cat("s"))
		sh.must(job + " lacking.csv -o out.csv --state s")
		assert.NotContains(t, sh.cat("out.csv"), "c", job)
		assert.False(t, sh.cat("before") == sh.cat("s"), job)

		last := func(state string) [][]float64 {
			sh.must(job + " last.csv -o out.csv --state " + state)
			return sh.load("out.csv")
		}
		if untaught, taught := last("before"), last("s"); job == "predict" {
			assert.NotEqual(t, untaught[0], taught[0])
			assert.Equal(t, untaught[2], taught[2], "time stood still for the absent channel")
		}
	}
}

func TestACheckpointWaitsForAnOutputFile(t *testing.T) {
	sh := newShell(t)
	good := "a\n" + strings.Repeat("1.5\n2.5\n0.5\n", 3000)
	sh.put("in.csv", good)
	sh.must("predict in.csv -o first.csv --state s")
	before := sh.cat("s")
	sh.put("in.csv", good+"oops\n1\n")
	assert.Equal(t, exitFailure, sh.try("predict in.csv -o out.csv --state s --save-every 1ns --block 8").code)
	assert.NoFileExists(t, "out.csv")
	assert.True(t, before == sh.cat("s"))
}

func TestARunThatEndsEarlyReplacesNoFile(t *testing.T) {
	sh, channels := newShell(t), eventful(1500)
	for _, name := range []string{"out.npy", "out.partial.npy", "events.csv", "page.html"} {
		sh.put(name, "whole")
	}
	cutOff := append(rawBytes(channels...), 0)
	r := sh.feed(t.Context(), bytes.NewReader(cutOff), "clean - --width 4 -o out.npy --events events.csv --report page.html")
	assert.Equal(t, exitFailure, r.code)
	assert.Contains(t, r.stderr, "out.partial2.npy")
	for _, name := range []string{"out.npy", "out.partial.npy", "events.csv", "page.html"} {
		assert.Equal(t, "whole", sh.cat(name))
	}
	assert.Len(t, sh.load("out.partial2.npy")[0], 1500)
	assert.FileExists(t, "events.partial.csv")
	assert.FileExists(t, "page.partial.html")
}

func TestANameWithBracesIsOnlyAName(t *testing.T) {
	sh := newShell(t)
	sh.put("in.csv", "a,b {trigger}\n"+strings.Repeat("1.5,0.25\n2.5,0.75\n", 100))
	for range 2 {
		assert.Contains(t, sh.must("clean in.csv --state s -o - --output-format csv"), "a,b {trigger}\n")
	}
}

func TestAJobWithNoFiltersRefusesTheGPU(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.EEG(300, 250, 1))
	sh.refuses("cancel in.npy --mains 50 --sample-rate 250 --backend gpu -o out.npy", "no filters")
	assert.Contains(t, sh.try("clean in.npy --offline -o out.npy").stderr, "cpu (no filters)")
}
