package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
)

// tuneFolder is a working directory with in.csv, whose column "out" is a function of "drive" one row later.
type tuneFolder struct{ *testing.T }

func newTuneFolder(t *testing.T) tuneFolder {
	t.Chdir(t.TempDir())
	const rows = 800
	chaos, drive := synth.MackeyGlass(rows), synth.Noise{Sigma: 1}.Series(rows+1, 1)
	text := []string{"chaos,drive,out,dead,sign\n"}
	for i := range rows {
		text = append(text, fmt.Sprintf("%.6f,%.6f,%.6f,0,%.0f\n", chaos[i], drive[i], math.Tanh(drive[i+1]), math.Copysign(1, math.Abs(drive[i])-0.7)))
	}
	f := tuneFolder{t}
	f.write("in.csv", strings.Join(text, ""))
	return f
}

func (f tuneFolder) write(path, text string) {
	require.NoError(f, os.WriteFile(path, []byte(text), 0o600))
}

func (f tuneFolder) read(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(f, err)
	return string(text)
}

// expect runs a command line. It returns standard output if the exit code is to be 0, and otherwise standard error.
func (f tuneFolder) expect(code int, line string) string {
	f.Helper()
	var stdout, stderr bytes.Buffer
	require.Equal(f, code, run(f.Context(), strings.Fields(line), nil, &stdout, &stderr), stderr.String())
	if code != 0 {
		return stderr.String()
	}
	return stdout.String()
}

func (f tuneFolder) gain(line string) float64 {
	var result struct {
		Channels []struct {
			Gain float64 `json:"second_half_gain_db"`
		}
	}
	require.NoError(f, json.Unmarshal([]byte(f.expect(0, line+" -o out.csv --json")), &result))
	return result.Channels[0].Gain
}

func TestTuneImprovesEachJob(t *testing.T) {
	f := newTuneFolder(t)
	// The jobs leave out --horizon and --delay, which the file brings.
	for job, tuned := range map[string]string{
		"predict in.csv --channels chaos":            "--horizon 2",
		"identify in.csv --input drive --target out": "--delay 1",
		"cancel in.csv --ref drive --channels sign":  "",
	} {
		f.expect(0, fmt.Sprintf("tune %s %s -o s.json --effort 0.02", job, tuned))
		assert.Greater(t, f.gain(job+" --settings s.json"), f.gain(job+" "+tuned)+1, job)
		assert.Equal(t, f.expect(0, job+" --settings s.json -o -"), f.expect(0, job+" --settings s.json -o - "+tuned), job)
	}
	for _, job := range []string{"clean in.csv --channels chaos", "classify in.csv --label sign --channels drive"} {
		f.expect(0, "tune "+job+" -o s.json --effort 0.01 --lags 2")
		f.expect(0, job+" --settings s.json -o out.csv --state "+job[:5])
		assert.Contains(t, f.expect(exitFailure, job+" -o out.csv --lags 3 --state "+job[:5]), "it has --lags 2")
	}
}

func TestTunedRunResumes(t *testing.T) {
	f := newTuneFolder(t)
	lines := strings.SplitAfter(f.read("in.csv"), "\n")
	f.write("a.csv", strings.Join(lines[:401], ""))
	f.write("b.csv", lines[0]+strings.Join(lines[401:], ""))
	assert.Contains(t, f.expect(0, "tune predict in.csv -o s.json --effort 0.02"), `left as they were: "dead"`)

	const flags = " -o - --calibrate 400 --settings s.json"
	whole := f.expect(0, "predict in.csv"+flags)
	first := f.expect(0, "predict a.csv --state state"+flags)
	assert.Equal(t, whole, first+f.expect(0, "predict b.csv --state state --save-state other"+flags))
	assert.Equal(t, whole, first+f.expect(0, "predict b.csv --state state -o -"))
}

func TestTuneReadsRaggedSeriesAndOnlyItsRows(t *testing.T) {
	f := newTuneFolder(t)
	text := "series,time,value\ntiny,0,1\ntiny,1,2\ntiny,2,4\n"
	for i, v := range synth.MackeyGlass(600) {
		if text += fmt.Sprintf("long,%d,%f\n", i, v); i < 300 {
			text += fmt.Sprintf("short,%d,%f\n", i, v)
		}
	}
	f.write("long.csv", text)
	var result struct {
		Rows    int
		Untuned []string
	}
	require.NoError(t, json.Unmarshal([]byte(f.expect(0, "tune predict long.csv -o s.json --effort 0.01 --rows 500 --json")), &result))
	assert.Equal(t, 500, result.Rows)
	assert.Equal(t, []string{"tiny"}, result.Untuned)
	f.expect(0, "predict long.csv --settings s.json -o out.csv")
	assert.Equal(t, f.read("s.json"), f.expect(0, "tune predict long.csv -o - --effort 0.01 --rows 500"))
}

func TestTuneRefusalsLoseNothing(t *testing.T) {
	f := newTuneFolder(t)
	f.expect(0, "tune predict in.csv --channels drive -o s.json --effort 0.01")
	input, settings := f.read("in.csv"), f.read("s.json")
	const job = "predict in.csv --channels drive --settings s.json "
	for line, want := range map[string]string{
		job + "-o s.json --output-format csv":                   "s.json",
		job + "-o out.csv --state s.json":                       "s.json",
		job + "-o out.csv --report s.json":                      "s.json",
		"tune predict in.csv -o in.csv":                         "in.csv",
		"tune predict in.csv -o s.json --forget 2":              "--forget is 2",
		"tune predict - -o s.json --width 4096 --rows 100000":   "give fewer --rows",
		"predict in.csv --settings s.json -o out.csv":           "it has nothing for",
		"clean in.csv --settings s.json -o out.csv":             "make one with rffbank tune clean",
		"predict in.csv --settings absent.json -o out.csv":      "--settings absent.json: ",
		"tune identify in.csv --input 1 --target 1,2 -o s.json": "both list",
	} {
		assert.Contains(t, f.expect(exitFailure, line), want, line)
	}
	assert.Contains(t, f.expect(exitUsage, "tune predict in.csv -o s.json --effort 1e4"), "--effort is 10000")
	assert.Equal(t, input, f.read("in.csv"))
	assert.Equal(t, settings, f.read("s.json"))
	assert.NoFileExists(t, "out.csv")
}

func TestTuneStopsOnASilentPipe(t *testing.T) {
	newTuneFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	stdin, sender := io.Pipe()
	defer sender.Close()
	go func() {
		_, _ = sender.Write(make([]byte, 400)) // It returns once tune has read them.
		cancel()
	}()
	assert.Equal(t, exitInterrupted, run(ctx, strings.Fields("tune predict - --width 1 -o s.json"), stdin, io.Discard, io.Discard))
	assert.NoFileExists(t, "s.json")
}
