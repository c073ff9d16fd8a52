//go:build cuda && cgo && linux && amd64

package driver

/*
#include <cuda.h>

typedef struct {
	CUresult result;
	float milliseconds;
} elapsed;

static elapsed elapsedTime(CUevent start, CUevent stop) {
	elapsed e = {0};
	e.result = cuEventElapsedTime(&e.milliseconds, start, stop);
	return e;
}
*/
import "C"

import "time"

// Event marks a place in a stream. The binding's hides its handle, and allocates to read a time.
type Event struct{ handle C.CUevent }

// NewEvent returns an event. One that is not timed is cheaper to record and to wait for.
func (c *Context) NewEvent(timed bool) (Event, error) {
	flags := C.uint(C.CU_EVENT_DISABLE_TIMING)
	if timed {
		flags = C.CU_EVENT_DEFAULT
	}
	var handle C.CUevent
	if err := check("creating an event", C.cuEventCreate(&handle, flags)); err != nil { //nolint:gocritic // it sees the code that cgo writes
		return Event{}, err
	}
	c.undo = append(c.undo, func() error { return check("destroying an event", C.cuEventDestroy(handle)) })
	return Event{handle}, nil
}

// Record moves the event to the present end of the stream.
func (s Stream) Record(e Event) error {
	return check("recording an event", C.cuEventRecord(e.handle, s.c()))
}

// Wait holds the stream's later work until the event's latest record is reached.
func (s Stream) Wait(e Event) error {
	return check("ordering streams", C.cuStreamWaitEvent(s.c(), e.handle, 0))
}

// Synchronize waits for the event, and reports any failure of the work before it.
func (e Event) Synchronize() error {
	return check("waiting for the device", C.cuEventSynchronize(e.handle))
}

// Since returns the device time from start to e. Both must be timed, and have been reached.
func (e Event) Since(start Event) (time.Duration, error) {
	t := C.elapsedTime(start.handle, e.handle)
	return time.Duration(float64(t.milliseconds) * float64(time.Millisecond)), check("reading a time", t.result)
}
