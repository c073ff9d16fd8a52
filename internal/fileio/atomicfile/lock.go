package atomicfile

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrLocked is within the error of a Lock that another writer holds.
var ErrLocked = errors.New("another run is using it, and one's learning would be lost; wait for that run, or give this one a file of its own")

// Lock makes the caller the only writer of path, until it calls unlock or its process ends.
// The lock is on a file beside path, because each Commit replaces path itself.
func Lock(path string) (unlock func(), err error) {
	target, err := followLinks(path)
	if err != nil {
		return nil, failure(path, err)
	}
	lock := flock.New(filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"), flock.SetPermissions(0o666))
	for {
		locked, err := lock.TryLock()
		if errors.Is(err, errors.ErrUnsupported) {
			// Some network file systems have no locks.
			return func() { os.Remove(lock.Path()) }, nil
		}
		if err != nil {
			return nil, failure(path, err)
		}
		if !locked {
			return nil, failure(path, ErrLocked)
		}
		if isInPlace(lock) {
			return func() { release(lock) }, nil
		}
		lock.Close()
	}
}

// isInPlace is false if the last writer removed the file between our opening and locking it.
func isInPlace(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return true
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}

func release(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	lock.Close()
	if err != nil {
		// Windows removes only a file that nobody has open.
		os.Remove(lock.Path())
	}
}
