package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cmd/gpubench/internal/bench"
)

// These stand in for what only a GPU machine has. The first drops its four arguments and runs the program.
const (
	cleanSanitizer = `tool=$2; shift 4; "$@" || exit
		if [ $tool = memcheck ]; then echo "========= ERROR SUMMARY: 0 errors"
		else echo "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"; fi`
	pythonWithPeers = `[ "$1" = -c ] || { [ -f "$1" ] && echo "a warning" && echo "{\"$2\": 1000.0}"; }`
)

// machine is a copy of the bundle, and a folder of stand-ins that comes first on PATH.
type machine struct {
	bundle, tools string
	env           []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	built := os.Getenv("RFFBANK_BUNDLE")
	if built == "" {
		t.Skip("make test-gpu-bundle runs this, with a bundle and the simulated driver")
	}
	m := &machine{bundle: filepath.Join(t.TempDir(), "gpu bundle"), tools: t.TempDir()}
	require.NoError(t, os.CopyFS(m.bundle, os.DirFS(built)))
	m.env = []string{"PATH=" + m.tools + ":" + os.Getenv("PATH")}
	script(t, m.tools, "compute-sanitizer", cleanSanitizer)
	script(t, m.tools, "python3", pythonWithPeers)
	return m
}

func script(t *testing.T, dir, name, body string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o777))
}

// onVerify has a shell command take the place of gpubench verify. The program itself is then named real.
func (m *machine) onVerify(t *testing.T, command string) {
	t.Helper()
	require.NoError(t, os.Rename(filepath.Join(m.bundle, "gpubench"), filepath.Join(m.tools, "real")))
	script(t, m.bundle, "gpubench", `[ "$1" != verify ] && exec real "$@"; `+command)
}

// check runs check.sh, and wants its exit code, JSON and table to agree.
func (m *machine) check(t *testing.T, args ...string) (c bench.Check, out string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(m.bundle, "check.sh"), args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), m.env...)
	said, failure := cmd.CombinedOutput()
	out = filepath.Join(cmd.Dir, "gpu-check")
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err, "%s", said)
		return data
	}
	t.Logf("%s\n%s", said, read("check.log"))
	require.NoError(t, json.Unmarshal(read("check.json"), &c))
	assert.Equal(t, c.Passed, failure == nil)
	assert.Contains(t, string(read("check.txt")), map[bool]string{true: "\nPASSED\n", false: "\nFAILED\n"}[c.Passed])
	return c, out
}

func TestCheckScriptPassesEveryStep(t *testing.T) {
	m := newMachine(t)
	// Each further device would repeat the whole conformance suite.
	m.onVerify(t, `RFFBANK_SIM_DEVICES=1 exec real "$@"`)
	c, out := m.check(t, "-t", "900")
	require.True(t, c.Passed)
	assert.Len(t, c.Steps, 14)
	for _, s := range c.Steps {
		assert.Equal(t, "passed", s.Status, s.Name)
	}
	assert.Equal(t, map[string]float64{"torch": 1000, "jax": 1000}, c.Peers)
	assert.True(t, c.Throughput.Simulated)
	assert.Positive(t, c.Throughput.KernelStepsPerSecond)
	assert.Contains(t, c.Throughput.Detail, "stepTriangle64x16ShortLine")
	require.Len(t, c.Jobs.Jobs, 5)
	for _, job := range c.Jobs.Jobs {
		assert.True(t, job.Simulated, job.Job)
		assert.Positive(t, job.KernelStepsPerSecond, job.Job)
	}
	assert.Equal(t, 6, strings.Count(c.Jobs.Jobs[4].Detail, "step"), "each of the mixed shapes has a kernel of its own")
	assert.Len(t, c.Conformance.Backends, 1)
	assert.Greater(t, c.Capacity.DeviceBytesPerFilter, 4*64*65/2.0)
	assert.Len(t, c.Goals, 7)
	for _, g := range c.Goals {
		assert.Equal(t, "not judged", g.Verdict, g.Name)
	}
	assert.FileExists(t, filepath.Join(out, "sweep.png"))
}

func TestCheckScriptSkipsWhatDoesNotFitTheCard(t *testing.T) {
	m := newMachine(t)
	require.NoError(t, os.Rename(filepath.Join(m.bundle, "gpubench"), filepath.Join(m.tools, "real")))
	// This is a real card with 6 GiB free, on which every timing fails.
	script(t, m.bundle, "gpubench", `case $1 in
		devices) real "$@" | sed 's/"simulated": true/"simulated": false/; s/"free_bytes": [0-9]*/"free_bytes": 6442450944/' ;;
		report) exec real "$@" ;;
		*) echo "$*" >&2; exit 1 ;;
		esac`)
	c, _ := m.check(t, "capacity", "throughput", "sweep")
	assert.EqualError(t, c.Err(), "throughput failed, sweep failed")
	assert.Equal(t, "skipped", c.Steps[1].Status)
	assert.Contains(t, c.Steps[3].Reason, "--features 16,32,50,64,100,128 ")
}

func TestCheckScriptVerifiesEveryDevice(t *testing.T) {
	m := newMachine(t)
	m.onVerify(t, `exec real "$@" --cases ^reset`)
	c, _ := m.check(t, "conformance")
	require.True(t, c.Passed)
	assert.Len(t, c.Conformance.Backends, 3, "each of two devices, and both together")
}

func TestCheckScriptFailsWithNoGPU(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, "RFFBANK_SIM_DEVICES=0")
	c, _ := m.check(t)
	assert.False(t, c.Passed)
	require.Len(t, c.Steps, 1)
	assert.Contains(t, c.Steps[0].Reason, "no GPU")
}

func TestCheckScriptFailsOnAMismatch(t *testing.T) {
	m := newMachine(t)
	m.onVerify(t, `echo "1 of 9 cases failed" >&2; exit 1`)
	c, _ := m.check(t, "conformance", "memcheck")
	assert.EqualError(t, c.Err(), "conformance failed, memcheck failed")
}

func TestCheckScriptFailsOnAFailedOrMissingTest(t *testing.T) {
	m, tests := newMachine(t), t.TempDir()
	for _, next := range [][2]string{{"bank.test", "echo PASS"}, {"gpu.test", "echo FAIL; exit 1"}, {"gpu.test", "echo no tests to run"}} {
		script(t, tests, next[0], next[1])
		require.NoError(t, exec.Command("tar", "-cJf", filepath.Join(m.bundle, "tests.tar.xz"), "-C", tests, ".").Run())
		c, _ := m.check(t, "tests")
		assert.EqualError(t, c.Err(), "tests failed")
	}
}

func TestCheckScriptJudgesOtherTools(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		step, tool, does, status string
		passes                   bool
	}{
		{"memcheck", "compute-sanitizer", "echo ERROR SUMMARY: 2 errors; exit 1", "failed", false},
		{"racecheck", "compute-sanitizer", "echo 'RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)'", "failed", false},
		{"racecheck", "compute-sanitizer", "exec sleep 60", "timed out", false},
		{"memcheck", "compute-sanitizer", "echo Error: Device not supported.; exit 1", "skipped", true},
		{"torch", "python3", "exit 1", "skipped", true},
		{"jax", "python3", `[ "$1" = -c ]`, "failed", true},
	} {
		script(t, m.tools, c.tool, c.does)
		// A budget of 20 s gives a step 6.
		got, _ := m.check(t, "-t", "20", c.step)
		require.Len(t, got.Steps, 2)
		assert.Equal(t, c.status, got.Steps[1].Status, c.does)
		assert.Equal(t, c.passes, got.Passed, c.does)
	}
}
