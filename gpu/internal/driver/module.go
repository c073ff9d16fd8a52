//go:build cuda && cgo && linux && amd64

package driver

import (
	"sync"

	"gorgonia.org/cu"

	"github.com/rffbank/rffbank/kernels"
)

// Module is kernels.Fatbin, loaded on a device.
type Module struct{ handle cu.Module }

// loaded has each device's module. An entry holds a reference to the primary context, which the module lives in.
var loaded = struct {
	sync.Mutex
	modules map[cu.Device]Module
}{modules: map[cu.Device]Module{}}

// Module loads the kernels, once in a process. They and the primary context then outlive Close, unless it
// fails: making a context is slow, and on a card with no machine code in the fatbin the driver must compile it.
func (c *Context) Module() (Module, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if m, ok := loaded.modules[c.device]; ok {
		return m, nil
	}
	handle, err := cu.LoadData(kernels.Fatbin)
	if err != nil {
		return Module{}, Explain("loading the kernels", err)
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
