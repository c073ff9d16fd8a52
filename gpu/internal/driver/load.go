//go:build cuda && cgo && linux && amd64

// Package driver loads the CUDA driver on first use, and adds the calls that gorgonia.org/cu lacks or cannot
// make without allocating. A [Context] owns what is made in it.
package driver

/*
#cgo LDFLAGS: -L${SRCDIR} -ldl
#cgo CFLAGS: -I/usr/local/cuda/include -I/opt/cuda/include
int loadDriver(const char **why);
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync"
)

// Load opens and initialises the driver, once. Nothing else may be called unless it returns nil.
func Load() error { return load() }

var load = sync.OnceValue(func() error {
	// The reason belongs to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var why *C.char
	code := C.loadDriver(&why) //nolint:gocritic // it sees the code that cgo writes
	if code < 0 {
		return fmt.Errorf("no NVIDIA driver (%s): install one, or start the container with its GPUs", C.GoString(why))
	}
	if Error(code) == errNoDevice {
		return fmt.Errorf("the NVIDIA driver sees no GPU (%w): check nvidia-smi and CUDA_VISIBLE_DEVICES", Error(code))
	}
	if code != 0 {
		return fmt.Errorf("the NVIDIA driver did not start (%w): check that nvidia-smi works", Error(code))
	}
	return nil
})
