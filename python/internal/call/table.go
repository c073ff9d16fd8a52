// Package call is the Go side of the C interface in python/capi/rffbank.h, which defines its terms. It uses no cgo.
package call

import (
	"sync"
	"sync/atomic"

	"github.com/rffbank/rffbank/bank"
)

// Table holds the calls that have not been released, by number.
type Table struct {
	// Resize gives outputs their memory, as in memory.Arrays. It must free what is resized to nothing.
	Resize func(old []byte, size int) ([]byte, error)

	last  atomic.Uint64
	calls sync.Map
}

// New adds a call on an input whose first sample is at an offset in data, and returns its number.
func (t *Table) New(request string, data []byte, first int) uint64 {
	c := newCall(request)
	c.arrays.Input.Data, c.arrays.Input.First, c.arrays.Resize = data, first, t.Resize
	c.other = t.Find(c.asked.Bank)
	id := t.last.Add(1)
	t.calls.Store(id, c)
	return id
}

// Find returns a call. For an unknown number, that is one which has failed.
func (t *Table) Find(id uint64) *Call {
	if c, ok := t.calls.Load(id); ok {
		return c.(*Call)
	}
	c := newCall("{}")
	c.refuse(bank.ErrClosed)
	return c
}

// Release stops and frees a call.
func (t *Table) Release(id uint64) {
	if c, ok := t.calls.LoadAndDelete(id); ok {
		c.(*Call).release()
	}
}
