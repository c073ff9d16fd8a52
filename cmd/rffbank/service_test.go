package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/stream"
)

func TestSaveEveryKeepsUpWithAPipeThatFallsSilent(t *testing.T) {
	long := metrics(map[string][2]int{"a": {0, 60}, "b": {20, 50}}, false)
	for flags, content := range map[string]string{
		"predict --width 1":                        string(rawBytes(synth.HourlyLoad(300, 1))),
		"clean --width 1":                          string(rawBytes(synth.HourlyLoad(300, 1))),
		"predict --format csv --output-format csv": long,
	} {
		sh := newShell(t)
		line := flags + " - -o - --calibrate 10 --state "
		require.Zero(t, sh.feed(t.Context(), strings.NewReader(content), line+"whole").code)

		stdin, send := io.Pipe()
		done := make(chan reply)
		go func() { done <- sh.feed(t.Context(), stdin, line+"running --save-every 5ms") }()
		_, err := io.WriteString(send, content)
		require.NoError(t, err)
		want := sh.cat("whole")
		assert.Eventually(t, func() bool {
			got, _ := os.ReadFile("running")
			return string(got) == want
		}, time.Minute, 5*time.Millisecond, flags)
		send.Close()
		assert.Zero(t, (<-done).code)
	}
}

func TestAddNewStartsTheSeriesThatACheckpointLacks(t *testing.T) {
	sh := newShell(t)
	later := metrics(map[string][2]int{"a": {0, 200}, "c": {50, 200}}, false)
	sh.put("first.csv", metrics(map[string][2]int{"a": {0, 100}, "b": {0, 100}}, false))
	sh.put("later.csv", later)
	sh.must("predict first.csv -o out.csv --season 7 --state s")
	sh.refuses("predict later.csv -o out.csv --state s", "--add-new would start")
	sh.refuses("predict later.csv -o out.csv --state s --add-new --freeze", "only one of them")

	const line = "predict --format csv -o - --output-format csv --add-new --state s "
	want := sh.must(line + "later.csv --save-state file")
	assert.Equal(t, want, sh.feed(t.Context(), strings.NewReader(later), line+"- --save-state live").stdout)
	sh.must(line + "later.csv")
	for _, path := range []string{"s", "file", "live"} {
		c, err := bank.ReadConfig(strings.NewReader(sh.cat(path)))
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"a", "b", "c"}, c.Names)
		assert.Equal(t, bank.Periods{7}, c.Filters[2].Season)
	}

	// The newcomer is as in a new bank that finds its units as it goes.
	sh.must("predict later.csv -o fresh.csv --season 7 --calibrate 0")
	sh.put("out.csv", want)
	assert.Equal(t, sh.load("fresh.csv")[1][:150], sh.load("out.csv")[1][:150])
}

func TestASplitCheckpointMergesAndExports(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.HourlyLoad(300, 1), synth.HourlyLoad(300, 2), synth.HourlyLoad(300, 3))
	sh.must("predict in.npy -o out.npy --state s")
	sh.must("predict in.npy -o out.npy --state s --channels 0 --save-state left")
	sh.must("predict in.npy -o out.npy --state s --channels 1-2 --save-state right")
	sh.must("predict in.npy -o out.npy --state s")
	sh.must("merge left right -o merged")
	for _, state := range []string{"s", "merged"} {
		sh.must("predict in.npy -o out.npy --state " + state)
	}
	assert.True(t, sh.cat("s") == sh.cat("merged"))
	sh.refuses("merge left merged -o again", `has a filter for "ch0" too`)
	sh.refuses("merge left right -o left", "overwrite")
	sh.refuses("export in.npy -o model.json", "not an rffbank checkpoint")

	model := decoded[formula.File](sh, sh.must("export merged -o -"))
	assert.Equal(t, []string{"ch0", "ch1", "ch2"}, model.Names)
	assert.Len(t, model.Filters[2].Parts[0].Cosines, 55)
}

// The fixture is from clean, on a tone, a code at every 50th row and a count of packets. Its names hold the verdicts on
// those two, which so few rows could not give. Once released, it is never rewritten.
func TestAFormat2CheckpointRemembersItsTriggers(t *testing.T) {
	saved, err := os.ReadFile("testdata/v2-triggers.state")
	require.NoError(t, err)
	sh := newShell(t)
	sh.put("s", string(saved))
	sh.put("in.csv", "signal,codes,packet\n0.58,0,88\n0.73,3,89\n50,0,90\n0.94,0,91\n")
	assert.Contains(t, sh.must("clean in.csv --time-column none --state s -o out.csv"), "Passed through as a trigger: codes, packet")
	out := sh.load("out.csv")
	assert.InDeltaSlice(t, []float64{0.58, 0.73, 0.85, 0.94}, out[0], 0.2)
	assert.Equal(t, [][]float64{{0, 3, 0, 0}, {88, 89, 90, 91}}, out[1:])
}

func TestAProgramRunsWhatTuneWrote(t *testing.T) {
	sh := newShell(t)
	signals := [][]float64{synth.HourlyLoad(900, 1), synth.HourlyLoad(900, 2)}
	in := synth.Interleave(signals...)
	sh.save("in.npy", signals...)
	for _, job := range []string{"predict --horizon 2", "identify --input 0 --target 1 --delay 1"} {
		sh.must("tune " + job + " in.npy --effort 0.01 -o s.json")
		want := sh.must(job + " in.npy --settings s.json -o -")

		c, err := stream.ReadSettings("s.json")
		require.NoError(t, err)
		b, err := bank.New(c)
		require.NoError(t, err)
		out := make([]float32, 900*len(c.Filters))
		require.NoError(t, b.Calibrate(in))
		require.NoError(t, b.Step(t.Context(), in, out))
		require.NoError(t, b.Close())
		assert.True(t, bytes.Equal([]byte(want), rawBytes(synth.Channel(out, 1, 0))), job)
	}
	_, err := stream.ReadSettings("in.npy")
	assert.ErrorContains(t, err, "not JSON")
}
