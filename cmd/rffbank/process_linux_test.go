package main

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	argumentsVariable = "RFFBANK_TEST_ARGUMENTS"
	fullDiskVariable  = "RFFBANK_TEST_FULL_DISK"
)

// init turns the test binary into the command, for the tests that signal it.
func init() {
	if line := os.Getenv(argumentsVariable); line != "" {
		if os.Getenv(fullDiskVariable) != "" {
			// Past this limit a write fails as it does on a full disk. In the parent it would break go test's own log.
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8192, Max: 8192}); err != nil {
				panic(err)
			}
		}
		os.Args = strings.Fields("rffbank " + line)
		main()
	}
}

func (sh shell) process(line string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(sh, err)
	cmd := exec.CommandContext(sh.Context(), self)
	cmd.Env = append(os.Environ(), argumentsVariable+"="+line)
	return cmd
}

func TestSignalsSaveTheState(t *testing.T) {
	channels := eventful(1500)
	for _, sent := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(sent) && sent == syscall.SIGHUP {
			continue // under nohup, which the command obeys
		}
		sh := newShell(t)
		sh.through("clean --live --state want", channels...)
		cmd := sh.process("clean - --width 4 --state got -o -")
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		raw := rawBytes(channels...)
		_, err = stdin.Write(raw)
		require.NoError(t, err)
		_, err = io.ReadFull(stdout, raw)
		require.NoError(t, err)

		require.NoError(t, cmd.Process.Signal(sent))
		assert.EqualError(t, cmd.Wait(), "exit status 130")
		assert.True(t, sh.cat("want") == sh.cat("got"))
	}
}

func TestAKillDuringASaveLeavesTheOldCheckpoint(t *testing.T) {
	const line = "predict in.npy --features 1024 --state s -o -"
	sh := newShell(t)
	sh.save("in.npy", rowsOf(eventful(1400), 0, 2)...)
	sh.must(line)
	isSaving := func() bool {
		// The data goes to standard output, so any temporary file with content is the checkpoint.
		names, _ := filepath.Glob(".rffbank-*")
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && info.Size() > 0 {
				return true
			}
		}
		return false
	}

	// On a busy machine a save may be over before the kill arrives.
	for range 50 {
		old, cmd := sh.cat("s"), sh.process(line)
		require.NoError(t, cmd.Start())
		exited := make(chan error, 1)
		go func() { exited <- cmd.Wait() }()
		for len(exited) == 0 {
			if isSaving() {
				_ = cmd.Process.Kill() // It may have just exited.
			}
		}
		if isSaving() {
			assert.True(t, old == sh.cat("s"))
			sh.must(line)
			return
		}
	}
	t.Fatal("no kill fell within a save")
}

func TestAFullDiskLeavesNoPartialFile(t *testing.T) {
	sh := newShell(t)
	sh.through("predict --state s", eventful(3000)...)
	sh.put("small.csv", "1,2,3,4\n")

	limited := func(line string) (stderr string) {
		var text strings.Builder
		cmd := sh.process(line)
		cmd.Stderr, cmd.Env = &text, append(cmd.Env, fullDiskVariable+"=1")
		assert.EqualError(t, cmd.Run(), "exit status 1")
		return text.String()
	}

	before := sh.files()
	for _, name := range []string{"out.npy", "new.csv", "new.wav"} {
		assert.Contains(t, limited("predict in.npy --sample-rate 250 --state s -o "+name), "cannot write "+name+": file too large")
	}
	assert.Contains(t, limited("predict small.csv --state s -o -"), "the output is whole, and the state is not saved")
	assert.Contains(t, limited("predict small.csv --state s --report r.html -o -"), "cannot write r.html")
	assert.True(t, assert.ObjectsAreEqual(before, sh.files()), "the directory changed")
}

func TestAnOfflinePassTooLargeForUlimitIsRefused(t *testing.T) {
	sh := newShell(t)
	// The rows that wait grow with the rate. The file is sparse, and only its first rows are read.
	sh.put("in.f32", "")
	require.NoError(t, os.Truncate("in.f32", 4*1000*100_000))
	assert.Regexp(t, "removed offline would need .* of memory", sh.underMemoryLimit("cancel in.f32 --width 1000 --sample-rate 30000 --mains 50 --offline --backend cpu -o out.npy"))
	assert.NoFileExists(t, "out.npy")
}

func TestABankTooLargeForUlimitIsRefused(t *testing.T) {
	sh := newShell(t)
	sh.put("in.f32", string(make([]byte, 4*2000*20)))
	assert.Contains(t, sh.underMemoryLimit("predict in.f32 --width 2000 --features 1024 --backend cpu -o out.npy"), "of memory")
}

// underMemoryLimit returns the messages of a command that must be refused within a gigabyte.
func (sh shell) underMemoryLimit(line string) string {
	command := sh.process(line)
	limited := exec.CommandContext(sh.Context(), "sh", "-c", `ulimit -d 1000000 && exec "$0"`, command.Path)
	limited.Env = command.Env
	messages, err := limited.CombinedOutput()
	assert.EqualError(sh, err, "exit status 1")
	return string(messages)
}
