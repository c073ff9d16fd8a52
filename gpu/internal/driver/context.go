//go:build cuda && cgo && linux && amd64

package driver

/*
#include <cuda.h>

static CUresult popContext(void) {
	CUcontext popped;
	return cuCtxPopCurrent(&popped);
}
*/
import "C"

import (
	"errors"
	"runtime"
	"slices"

	"gorgonia.org/cu"
)

// Context is a reference to a device's primary context, which any number of them share.
//
// Everything in this package but Load, Open, Do and Close must be called inside Do.
type Context struct {
	device  cu.Device
	handle  cu.CUContext
	streams []Stream
	// undo frees what was made, last first.
	undo []func() error
}

// Open retains the primary context of a device.
func Open(device cu.Device) (*Context, error) {
	handle, err := device.RetainPrimaryCtx()
	if err != nil {
		return nil, Explain("opening a context", err)
	}
	return &Context{device: device, handle: handle}, nil
}

func (c *Context) release() error {
	return Explain("releasing the context", c.device.ReleasePrimaryCtx())
}

// Do runs f with the context current. The driver keeps that per thread, so the goroutine stays on its thread
// meanwhile. That is much quicker than waking a thread that has the context already.
func (c *Context) Do(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(c.handle); err != nil {
		return Explain("entering the context", err)
	}
	err := f()
	if left := check("leaving the context", C.popContext()); err == nil {
		return left
	}
	return err
}

// Drain waits for all of the context's streams, even if one has failed.
func (c *Context) Drain() error {
	var first error
	for _, s := range c.streams {
		if err := s.Synchronize(); first == nil {
			first = err
		}
	}
	return first
}

// Close waits for the streams, frees everything made in the context, and releases it. After a kernel has
// failed the driver frees nothing until the last reference is released, and then everything.
func (c *Context) Close() error {
	err := c.Do(func() error {
		first := c.Drain()
		for _, free := range slices.Backward(c.undo) {
			if err := free(); first == nil {
				first = Explain("freeing", err)
			}
		}
		return first
	})
	c.streams, c.undo = nil, nil
	if err != nil && c.forgetModule() {
		err = errors.Join(err, c.release())
	}
	return errors.Join(err, c.release())
}
