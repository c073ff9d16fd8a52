//go:build cuda && cgo && linux && amd64

package driver

// #include <cuda.h>
import "C"

import (
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/rffbank/rffbank/kernels"
)

// Module is the kernels, loaded on a device.
type Module struct{ handle cu.Module }

// loaded has each device's module. An entry holds a reference to the primary context, which the module lives in.
var loaded = struct {
	sync.Mutex
	modules map[cu.Device]Module
}{modules: map[cu.Device]Module{}}

// Image is a fatbin in C memory, which is never freed. A driver that loads kernels lazily may read it for as
// long as a module lasts, and the binding frees its own copy at once.
type Image func() unsafe.Pointer

// The two forms of the kernels.
var (
	MachineCode = newImage(kernels.Fatbin)
	PTX         = newImage(kernels.PTX)
)

func newImage(fatbin string) Image {
	return sync.OnceValue(func() unsafe.Pointer { return unsafe.Pointer(C.CString(fatbin)) })
}

// Module loads the kernels, once in a process. They and the primary context then outlive Close, unless it
// fails: making a context is slow, and so is compiling PTX.
func (c *Context) Module(image Image) (Module, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if m, ok := loaded.modules[c.device]; ok {
		return m, nil
	}
	var handle cu.Module
	// A cu.Module is its handle and nothing else.
	result := C.cuModuleLoadData((*C.CUmodule)(unsafe.Pointer(&handle)), image()) //nolint:gocritic // it sees the code that cgo writes
	if err := check("loading the kernels", result); err != nil {
		return Module{}, err
	}
	if _, err := c.device.RetainPrimaryCtx(); err != nil {
		return Module{}, Explain("keeping the context", err)
	}
	loaded.modules[c.device] = Module{handle}
	return Module{handle}, nil
}

// forgetModule reports whether the device had a module, whose reference to the context is now the caller's.
// Other backends may still be running its kernels, so it is left to go with the context.
func (c *Context) forgetModule() bool {
	loaded.Lock()
	defer loaded.Unlock()
	_, ok := loaded.modules[c.device]
	delete(loaded.modules, c.device)
	return ok
}
