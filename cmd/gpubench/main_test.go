package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/gpu"
)

func gpubench(ctx context.Context, line string, more ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(ctx, append(strings.Fields(line), more...), &out, &errs)
	return code, out.String(), errs.String()
}

func TestRunIsTheDefaultAndItsJSONHasThePromisedKeys(t *testing.T) {
	for _, command := range []string{"", "run"} {
		code, stdout, stderr := gpubench(t.Context(), command+" --backend cpu --filters 20 --features 24 --lags 4 --block 8 --threads 1 --duration 0 --json")
		require.Zero(t, code, stderr)
		var got struct {
			Steps    float64 `json:"steps_per_second"`
			Bytes    float64 `json:"bytes_per_filter"`
			Roofline struct{ Share float64 }
			Latency  struct{ Median, P99 float64 } `json:"block_seconds"`

			Backend, Hardware              string
			Filters, Features, Lags, Block int
		}
		require.NoError(t, json.Unmarshal([]byte(stdout), &got))
		assert.Equal(t, []int{20, 24, 4, 8}, []int{got.Filters, got.Features, got.Lags, got.Block})
		assert.Equal(t, "cpu", got.Backend)
		assert.NotEmpty(t, got.Hardware)
		assert.Positive(t, min(got.Steps, got.Bytes, got.Roofline.Share))
		assert.GreaterOrEqual(t, got.Latency.P99, got.Latency.Median)
	}
}

func TestCommandsPrintForPeople(t *testing.T) {
	for line, want := range map[string]string{
		"--version":                         `^gpubench \S+\n$`,
		"--help":                            `(?s)run.*sweep.*verify.*devices.*paper`,
		"devices":                           `(?s)^CPU: .*portable .*GPU`,
		"--filters 4 --duration 0":          `speed +[\d.]+ .*steps a second`,
		"jobs --outputs 2 --duration 0":     `(?s)\npredict .*\nclean .*\ncancel .*\nidentify .*\nmixed `,
		"verify --small --cases ^reset/lms": `ok +cpu +portable +1 of 1 small cases passed`,
		"sweep --filters 4 --duration 0 --features 16,20 --block 2": `(?s)\n +4 +16 +2 .*\n +4 +20 +2 `,
	} {
		code, stdout, stderr := gpubench(t.Context(), line)
		assert.Zero(t, code, stderr)
		assert.Regexp(t, want, stdout, line)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"--filters 0":                       "0 filters",
		"--filters -3":                      "-3 filters",
		"--filters many":                    `"many"`,
		"--backend cpu --filters 500000000": "memory",
		"--features 0":                      "0 features",
		"--features 1025":                   "1024",
		"--lags 0":                          "0 lags",
		"--block 0":                         "block of 0 rows",
		"--duration -1s":                    "duration of -1s",
		"--threads -1":                      "Threads",
		"--algorithm rls":                   `"rls"`,
		"--signal loud":                     `"loud"`,
		"--instruction-set altivec":         `"altivec"`,
		"sweep --block 1,0":                 "block of 0 rows",
		"jobs --outputs 0":                  "0 outputs",
		"jobs --block 0":                    "block of 0 rows",
		"sweep --chart speed.svg":           ".png",
		"verify --cases (":                  "--cases",
		"verify --cases nothing":            "no case matches",
		"verify --instruction-set altivec":  `"altivec"`,
		"verify --threads -1":               "-1 threads",
		"verify --devices 99":               "GPU",
		"paper --runs 0":                    "runs",
		"paper --cost-samples 159":          "from 160 to 4096 samples",
		"frobnicate":                        "frobnicate",
	} {
		code, stdout, stderr := gpubench(t.Context(), line)
		assert.NotZero(t, code, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, want, line)
	}
}

func TestAskingForAGPUNeverFallsBack(t *testing.T) {
	_, why := gpu.Devices()
	if why == nil {
		t.Skip("there is a GPU")
	}
	for _, command := range []string{"run", "jobs", "verify", "paper"} {
		code, stdout, stderr := gpubench(t.Context(), command+" --backend gpu")
		assert.Equal(t, exitFailure, code, command)
		assert.Empty(t, stdout, command)
		assert.Contains(t, stderr, why.Error(), command)
	}
	_, stdout, _ := gpubench(t.Context(), "devices")
	assert.Contains(t, stdout, why.Error())
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"run --filters 4", "sweep", "jobs --outputs 4", "verify", "paper"} {
		code, stdout, _ := gpubench(ctx, line)
		assert.Equal(t, exitInterrupted, code, line)
		assert.Empty(t, stdout, line)
	}
}

func TestPaperDrawsEveryFigure(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new folder")
	code, stdout, stderr := gpubench(t.Context(), "paper --backend cpu --runs 1 --cost-samples 320 --figures", dir)
	require.Zero(t, code, stderr)
	assert.Regexp(t, `(?s)Table 3.*RFFCCG +-\d+\.\d\d +-30.51 .*Table 4.*Table 5.*best γ`, stdout)
	for _, n := range []string{"1", "2", "3", "4", "5", "6", "6b"} {
		assert.FileExists(t, filepath.Join(dir, "figure"+n+".png"))
	}
}
