package lanes

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for physically contiguous memory, in which a group that is as large as the second
// cache still fits it, and which is far quicker to fault in.
func preferHugePages(v []float32) {
	const hugePage = 2 << 20
	if 4*len(v) < hugePage {
		return
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&v[0])), 4*len(v))
	// It is only advice, which a kernel without huge pages refuses.
	_ = unix.Madvise(bytes[-uintptr(unsafe.Pointer(&v[0]))%uintptr(os.Getpagesize()):], unix.MADV_HUGEPAGE)
}
