package bank

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// Backend names the code that steps the filters.
type Backend string

// The backends.
const (
	// Auto is GPU for a bank that is large beside its threads, if a card can run it, and otherwise CPU.
	// A loaded bank stays on the kind that it was saved from, if it can.
	Auto Backend = "auto"
	// CPU is the vectorised float32 backend.
	CPU Backend = "cpu"
	// GPU is the CUDA backend, in a program built with -tags cuda. A bank that cannot run there is refused.
	GPU Backend = "gpu"
	// Reference is plain float64 Go, against which the others are checked.
	Reference Backend = "reference"
)

// Runtime says where a bank runs. It is no part of a checkpoint.
type Runtime struct {
	// Backend defaults to Auto.
	Backend Backend
	// Threads is the most goroutines that a bank keeps busy. It defaults to GOMAXPROCS.
	Threads int
	// InstructionSet is "avx512", "avx2", "neon" or "portable". It defaults to the best that the processor has.
	InstructionSet string
	// Devices are the GPUs to split the filters among. Nil is every usable one.
	Devices []int
}

func (r Runtime) check() error {
	if backends := []Backend{Auto, CPU, GPU, Reference}; !slices.Contains(backends, r.Backend) && r.Backend != backend.NullName {
		return notOneOf("Backend", r.Backend, backends)
	}
	if sets := cpu.InstructionSets(); r.InstructionSet != "" && !slices.Contains(sets, r.InstructionSet) {
		return &SettingError{"InstructionSet", strconv.Quote(r.InstructionSet), "this processor runs " + strings.Join(sets, ", ")}
	}
	return inRange("Threads", r.Threads, 0, 1<<16)
}

func (r Runtime) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }

// runtime says where stages are to run.
func (p *plan) runtime() filters.Runtime {
	r := p.config.Runtime
	return filters.Runtime{
		Backend: string(r.Backend), Threads: r.threads(), InstructionSet: r.InstructionSet, Devices: r.Devices,
		Before: string(p.before), Growth: p.growth,
	}
}

// Info says what a bank runs on.
type Info struct {
	// Backend is never Auto.
	Backend Backend `json:"backend"`
	// Detail gives the instruction set and threads, or the devices and kernel, for people to read.
	Detail string `json:"detail"`
	// Reason says why Auto did not choose the GPU.
	Reason string `json:"reason,omitempty"`
	// Suspect says that the reason is a GPU whose results differed from the CPU's, which the user should hear of.
	Suspect bool `json:"-"`
}

// Info returns what the bank runs on, and why.
func (b *Bank) Info() Info { return b.info }

// KernelTime returns how long the GPU has spent in this bank's kernels. It is 0 on the CPU.
func (b *Bank) KernelTime() time.Duration {
	b.lock()
	defer b.unlock()
	if b.leaks != nil {
		return b.filters.Device().KernelTime() + b.leaks.KernelTime()
	}
	return b.filters.Device().KernelTime()
}
