package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording"
)

func TestAPipeThatFailsKeepsItsWholeRowsAndTheirState(t *testing.T) {
	channels := eventful(1500)[:2]
	table := "a,b\n"
	for row := range channels[0] {
		table += fmt.Sprintf("%v,%v\n", channels[0][row], channels[1][row])
	}
	raw := string(rawBytes(channels...))
	for _, c := range []struct{ flags, whole, tail, message string }{
		{"--width 2", raw, "abc", "3 bytes into a row"},
		{"--format csv", table, "0.1", "cut off within line 1502"},
		{"--format csv", table, "0.1,1e-", "cut off within line 1502"},
		{"--format csv", table, "0.1,oops\n", `"oops" is not a number`},
	} {
		for _, job := range []string{"predict --state s", "clean --calibrate 2000 --state s", "convert"} {
			line := job + " - -o out.npy " + c.flags
			sh := newShell(t)
			require.Zero(t, sh.feed(t.Context(), strings.NewReader(c.whole), line).code)
			want := sh.files()

			sh = newShell(t)
			r := sh.feed(t.Context(), strings.NewReader(c.whole+c.tail), line)
			assert.Equal(t, exitFailure, r.code)
			assert.Contains(t, r.stderr, c.message)
			assert.Contains(t, r.stderr, "the output has the first 1,500 rows")
			assert.True(t, maps.Equal(want, sh.files()), line)
		}
	}
}

func TestACheckpointHasOneWriterAtATime(t *testing.T) {
	sh := newShell(t)
	sh.through("predict --state s", eventful(1500)...)
	stdin, send := io.Pipe()
	first := make(chan reply)
	go func() { first <- sh.feed(t.Context(), stdin, "predict - --width 4 --state s -o first.npy") }()
	_, err := send.Write(rawBytes(eventful(1500)...))
	require.NoError(t, err)

	for _, flags := range []string{"--state s", "--save-state ./s"} {
		assert.Contains(t, sh.try("predict in.npy -o second.npy "+flags).stderr, "another run is using it")
	}
	sh.must("predict in.npy -o second.npy --state s --freeze")
	send.Close()
	assert.Zero(t, (<-first).code)
	sh.must("predict in.npy -o second.npy --state s")
	assert.NoFileExists(t, ".s.lock")
}

func TestAFileBehindAStandardStreamIsNotOverwritten(t *testing.T) {
	sh := newShell(t)
	const table = "a,b\n1,2\n3,4\n"
	sh.put("a.csv", table)
	file, err := os.OpenFile("a.csv", os.O_RDWR|os.O_APPEND, 0)
	require.NoError(t, err)
	defer file.Close()
	for _, line := range []string{
		"clean - -o a.csv", "convert - -o a.csv", "tune predict - -o a.csv", "clean - -o b.csv --events a.csv",
		"predict - -o b.csv --save-state a.csv", "predict a.csv -o -", "convert - -o -",
	} {
		var stderr strings.Builder
		assert.Equal(t, exitFailure, run(t.Context(), strings.Fields(line+" --format csv"), file, file, &stderr), line)
		assert.Contains(t, stderr.String(), "would overwrite", line)
		assert.Equal(t, map[string]string{"a.csv": table}, sh.files())
	}
}

func TestAFilesTextCannotRedrawTheTerminal(t *testing.T) {
	const codes = "\x1b\a\u009b\u202e\x7f"
	sh := newShell(t)
	sh.put("in.csv", "a"+codes+"[2J,b\n1,2\n,3\n4,5\n")
	for _, line := range []string{
		"info in.csv", "info in.csv --json", "predict in.csv -o out.csv", "predict in.csv -o out.csv --json",
		"predict in.csv -o out.csv --channels absent", "convert in.csv -o out.edf --sample-rate 1",
	} {
		r := sh.try(line)
		assert.Contains(t, r.stdout+r.stderr, "[2J", line)
		assert.False(t, strings.ContainsAny(r.stdout+r.stderr, codes), line)
	}
	assert.Equal(t, "a"+codes+"[2J", decoded[recording.Info](sh, sh.must("info in.csv --json")).Channels[0].Name)
}

func TestWhatIsOverALimitIsRefusedBeforeAnyWork(t *testing.T) {
	sh := newShell(t)
	sh.put("in.f32", string(make([]byte, 4*160_000)))
	sh.refuses("cancel in.f32 --width 160000 --ref 0-79999 -o out.npy", "the limit is 512 inputs")
	sh.put("in.svm", "+1 2000000:1\n-1 1:0.25\n")
	sh.refuses("classify in.svm --label 0 -o out.csv", "over the limit of 65536")
}

func TestGapsAreNotCalledShortness(t *testing.T) {
	sh := newShell(t)
	channels := eventful(1500)[:2]
	for row := range channels[0] {
		if row%2 == 0 {
			channels[0][row] = math.NaN()
		}
		if row >= 80 {
			channels[1][row] = math.NaN()
		}
	}
	sh.save("in.npy", channels...)
	assert.Contains(t, sh.must("predict in.npy -o out.npy"), "Too many gaps to score: ch0, ch1")
}

func TestJSONAlwaysHasWarnings(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", eventful(1500)[0])
	for _, line := range []string{"info in.npy", "convert in.npy -o out.npy", "clean in.npy -o out.npy", "tune predict in.npy -o s.json --effort 0.01"} {
		assert.Contains(t, sh.must(line+" --json"), `"warnings":[]`, line)
	}
}
