package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireOnlyFile(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, content, string(got))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestOnlyCommitReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, WriteFile(path, []byte("old")))
	for _, commit := range []bool{false, true} {
		requireOnlyFile(t, path, "old")
		f, err := Create(path)
		require.NoError(t, err)
		_, err = f.Write([]byte("_ew"))
		require.NoError(t, err)
		_, err = f.WriteAt([]byte("n"), 0)
		require.NoError(t, err)
		if commit {
			require.NoError(t, f.Commit())
		}
		f.Abort()
	}
	requireOnlyFile(t, path, "new")
}

func TestFailedWriteCannotBeCommitted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, WriteFile(path, []byte("old")))
	f, err := Create(path)
	require.NoError(t, err)
	_, err = f.WriteAt([]byte("x"), -1)
	require.ErrorContains(t, err, "cannot write "+path)
	assert.NotContains(t, err.Error(), ".tmp")
	assert.Error(t, f.Commit())
	requireOnlyFile(t, path, "old")
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	_, err := Create(dir)
	assert.ErrorContains(t, err, "it is a directory")
	_, err = Create(filepath.Join(dir, "absent", "out"))
	assert.ErrorIs(t, err, fs.ErrNotExist)

	locked := filepath.Join(dir, "locked")
	require.NoError(t, os.WriteFile(locked, nil, 0o400))
	_, err = Create(locked)
	assert.ErrorIs(t, err, fs.ErrPermission)
}

func TestLinksAndModesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and modes")
	}
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
	require.NoError(t, os.Symlink(target, link))
	assert.ErrorContains(t, CheckDistinct(nil, []string{link, target}), "same file")
	require.NoError(t, WriteFile(link, []byte("first")))
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, WriteFile(link, []byte("second")))
	requireOnlyFile(t, target, "second")
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())

	loop := filepath.Join(t.TempDir(), "loop")
	require.NoError(t, os.Symlink("loop", loop))
	assert.ErrorContains(t, WriteFile(loop, nil), "symbolic links")
}

func TestCheckDistinct(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, WriteFile("in", nil))
	require.NoError(t, os.Link("in", "hard"))
	assert.ErrorContains(t, CheckDistinct([]string{"in"}, []string{"hard"}), "overwrite the input in")
	assert.ErrorContains(t, CheckDistinct(nil, []string{"new", "./new"}), "same file")
	assert.NoError(t, CheckDistinct([]string{"in", "-"}, []string{"a", "b", "-", "", ""}))
}
