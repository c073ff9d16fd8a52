// Capi is the shared library that the Python package loads. rffbank.h documents it, and package call does the work.
package main

/*
#include <stdlib.h>
#include "rffbank.h"
*/
import "C"

import (
	"encoding/json"
	"fmt"
	"time"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/python/internal/call"
)

// A shared library must have this, and never runs it.
func main() {}

var calls = call.Table{Resize: resize}

// resize is realloc, and frees memory that is resized to nothing.
func resize(old []byte, size int) ([]byte, error) {
	start := unsafe.Pointer(unsafe.SliceData(old))
	if size == 0 {
		C.free(start)
		return nil, nil
	}
	moved := C.realloc(start, C.size_t(size))
	if moved == nil {
		return nil, fmt.Errorf("%w for its %s", memory.ErrNoRoom, humanize.IBytes(uint64(size)))
	}
	return unsafe.Slice((*byte)(moved), size), nil
}

// view returns C's memory as a slice. It is empty if the pointer is NULL.
func view[T any](start unsafe.Pointer, count C.size_t) []T {
	if start == nil {
		return nil
	}
	return unsafe.Slice((*T)(start), count)
}

func toJSON[T any](value T) *C.char {
	text, err := json.Marshal(value)
	if err != nil {
		return toJSON(call.Reply{Error: &call.Error{Kind: "internal", Message: err.Error()}})
	}
	return C.CString(string(text))
}

// errorJSON returns NULL for nil.
func errorJSON(err *call.Error) *C.char {
	if err == nil {
		return nil
	}
	return toJSON(err)
}

func set(to *C.int64_t, value int64) {
	if to != nil {
		*to = C.int64_t(value)
	}
}

//export rffbank_flags
func rffbank_flags() *C.char { return toJSON(call.Flags()) }

//export rffbank_new
func rffbank_new(request C.rffbank_text, data C.rffbank_bytes, size, first C.size_t) C.rffbank_call {
	return C.rffbank_call(calls.New(C.GoString(request), view[byte](unsafe.Pointer(data), size), int(first)))
}

//export rffbank_lend
func rffbank_lend(id C.rffbank_call, path C.rffbank_text, data C.rffbank_bytes, size C.size_t) {
	calls.Find(uint64(id)).Lend(C.GoString(path), view[byte](unsafe.Pointer(data), size))
}

//export rffbank_wait
func rffbank_wait(id C.rffbank_call, milliseconds C.int, done, total *C.int64_t) C.int {
	progress, ended := calls.Find(uint64(id)).Wait(time.Duration(milliseconds) * time.Millisecond)
	set(done, progress.Done)
	set(total, progress.Total)
	if ended {
		return 1
	}
	return 0
}

//export rffbank_reply
func rffbank_reply(id C.rffbank_call) *C.char { return toJSON(calls.Find(uint64(id)).Reply()) }

//export rffbank_take
func rffbank_take(id C.rffbank_call, path C.rffbank_text) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(calls.Find(uint64(id)).Take(C.GoString(path))))
}

//export rffbank_step
func rffbank_step(id C.rffbank_call, in C.rffbank_floats, inCount C.size_t, out *C.float, outCount C.size_t, milliseconds C.int, rows *C.int64_t) *C.char {
	input, output := view[float32](unsafe.Pointer(in), inCount), view[float32](unsafe.Pointer(out), outCount)
	c := calls.Find(uint64(id))
	done, err := c.Step(input, output, time.Duration(milliseconds)*time.Millisecond)
	set(rows, int64(done))
	return errorJSON(c.Explain(err))
}

//export rffbank_save
func rffbank_save(id C.rffbank_call, path C.rffbank_text) *C.char {
	c := calls.Find(uint64(id))
	return errorJSON(c.Explain(c.Save(C.GoString(path))))
}

//export rffbank_release
func rffbank_release(id C.rffbank_call) { calls.Release(uint64(id)) }
