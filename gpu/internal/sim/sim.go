//go:build cuda && cgo && linux && amd64

// Package sim steers and watches the simulated driver in ./libcuda, for tests.
package sim

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void *control(const char *name) {
	void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
	return library ? dlsym(library, name) : NULL;
}
static int simulated(void) { return control("simGet") != NULL; }
static int64_t get(const char *name) { return ((int64_t (*)(const char *))control("simGet"))(name); }
static void set(const char *name, int64_t v) { ((void (*)(const char *, int64_t))control("simSet"))(name, v); }
*/
import "C"

import (
	"testing"
	"unsafe"

	"github.com/rffbank/rffbank/gpu/internal/driver"
)

// Variable is a setting or a counter of the simulated driver.
type Variable string

// Settings.
const (
	Devices Variable = "devices"
	Major   Variable = "major" // of the compute capability
	Minor   Variable = "minor"
	Driver  Variable = "driver" // 1000 × major + 10 × minor
	Memory  Variable = "memory" // bytes on each device
	// Busy has a bit for each device that another process holds exclusively.
	Busy Variable = "busy"
	// Stolen is memory that another process takes just after the free memory has been read.
	Stolen Variable = "stolen"
	// FailCall makes the call fail that brings Calls to this value.
	FailCall Variable = "failCall"
	// FailLaunch makes the kernel die halfway whose launch brings Launches to this value.
	FailLaunch Variable = "failLaunch"
	// WrongReciprocals halves every reciprocal, as a faulty card or compiler might.
	WrongReciprocals Variable = "wrongReciprocals"
	// NoWarpBarriers has the race detector overlook every __syncwarp.
	NoWarpBarriers Variable = "noWarpBarriers"
)

// Counters.
const (
	Calls         Variable = "calls" // those that can be made to fail
	Launches      Variable = "launches"
	ModuleLoads   Variable = "moduleLoads"
	PitchedCopies Variable = "pitchedCopies"
	Allocations   Variable = "allocations" // of device memory and pinned host memory
	// Opened has a bit for each device on which a context has been opened.
	Opened Variable = "opened"
	// Held counts the objects that were never freed, and each context's references but the one that is kept.
	Held Variable = "held"
	// Pending counts the queued work that has yet to run.
	Pending Variable = "pending"
	// FindsRaces is 1 in the build that watches shared memory.
	FindsRaces Variable = "findsRaces"
)

// Loaded reports whether the process's driver is the simulated one.
func Loaded() bool { return driver.Load() == nil && C.simulated() != 0 }

// Get reads a variable.
func Get(v Variable) int {
	name := C.CString(string(v))
	defer C.free(unsafe.Pointer(name))
	return int(C.get(name))
}

// Set changes a setting until the end of the test.
func Set(t testing.TB, v Variable, value int) {
	before := Get(v)
	t.Cleanup(func() { set(v, before) })
	set(v, value)
}

func set(v Variable, value int) {
	name := C.CString(string(v))
	defer C.free(unsafe.Pointer(name))
	C.set(name, C.int64_t(value))
}
