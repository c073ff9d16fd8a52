package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asService = "RFFBANK_TEST_AS_MONITOR"

func TestMain(m *testing.M) {
	if os.Getenv(asService) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// start runs the service as a process of its own, and returns its lines. It kills it at the first of which until is true.
func start(t *testing.T, until func(line string) bool, args ...string) (lines []string) {
	service := exec.CommandContext(t.Context(), os.Args[0], append(args, "-hours", "1500")...)
	service.Env = append(os.Environ(), asService+"=1")
	stdout, err := service.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, service.Start())
	for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
		lines = append(lines, scanner.Text())
		if until(scanner.Text()) {
			require.NoError(t, service.Process.Kill())
			require.Error(t, service.Wait())
			return lines
		}
	}
	require.NoError(t, service.Wait())
	return lines
}

func TestAKilledServiceCarriesOnWithTheSameAlerts(t *testing.T) {
	never := func(string) bool { return false }
	whole := start(t, never, "-state", filepath.Join(t.TempDir(), "state"), "-pace", "0")
	assert.Contains(t, whole, "hour 1200: web-00 has left")
	// Of 7000 samples that count, 13 are spikes, and one in 1000 may lie outside.
	alerts := slices.DeleteFunc(slices.Clone(whole), func(line string) bool { return !strings.Contains(line, "ALERT") })
	assert.Less(t, len(alerts), 35)
	for _, hour := range []string{"679", "970", "1358"} {
		assert.True(t, slices.ContainsFunc(alerts, func(line string) bool { return strings.HasPrefix(line, "hour "+hour+":") }), hour)
	}

	state := filepath.Join(t.TempDir(), "state")
	saved := func(line string) bool {
		_, err := os.Stat(state)
		return err == nil && strings.Contains(line, "ALERT")
	}
	before := start(t, saved, "-state", state, "-pace", "1ms", "-save-every", "50ms")
	after := start(t, never, "-state", state, "-pace", "0")
	require.Less(t, len(after), len(whole))
	assert.Equal(t, whole[:len(before)], before)
	assert.Equal(t, whole[len(whole)-len(after):], after)
}
