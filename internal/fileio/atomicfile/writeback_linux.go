package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk work while the caller does, so that Commit has little left to wait for.
// It is only a hint, and Commit meets any error again.
func startWriteback(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
