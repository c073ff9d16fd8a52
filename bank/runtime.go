package bank

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Backend names the code that steps the filters.
type Backend string

// The backends.
const (
	// Auto is GPU if that can run the bank, and otherwise CPU.
	Auto Backend = "auto"
	// CPU is the vectorised float32 backend.
	CPU Backend = "cpu"
	// GPU is the CUDA backend, in a program built with -tags cuda. It never falls back.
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

// Info says what a bank runs on.
type Info struct {
	// Backend is never Auto.
	Backend Backend `json:"backend"`
	// Detail gives the instruction set and threads, or the devices and kernel, for people to read.
	Detail string `json:"detail"`
	// Reason says why Auto did not choose the GPU.
	Reason string `json:"reason,omitempty"`
}

// onGPU is what a GPU backend has beyond the contract.
type onGPU interface {
	Describe() string
	KernelTime() time.Duration
}

// start gives the bank its backend.
func (b *Bank) start() error {
	b.info.Backend = b.config.Backend
	if len(b.spec.Filters) == 0 {
		b.backend, b.info = backend.Null{}, Info{Backend: CPU, Detail: "hum alone", Reason: "hum is removed on the CPU"}
		return nil
	}
	switch b.config.Backend {
	case backend.NullName:
		b.backend = backend.Null{}
		return nil
	case GPU:
		return b.startOnGPU()
	case Auto:
		err := b.startOnGPU()
		if err == nil {
			return nil
		}
		b.info.Backend, b.info.Reason = CPU, err.Error()
	}
	return b.startOnCPU()
}

func (b *Bank) startOnCPU() error {
	threads, set := b.config.threads(), cmp.Or(b.config.InstructionSet, cpu.InstructionSets()[0])
	hasFeatures := func(s backend.Shape) bool { return !s.Rule.HasDictionary() }
	if b.info.Backend == Reference || !slices.ContainsFunc(b.spec.Shapes, hasFeatures) {
		set = cpu.Float64
	}
	if err := checkMemory(cpu.Bytes(b.spec, threads, set), len(b.wires)); err != nil {
		return err
	}
	b.backend = cpu.New(b.spec, threads, set)
	b.info.Detail = fmt.Sprintf("%s, %d threads", set, threads)
	if threads == 1 {
		b.info.Detail = set + ", 1 thread"
	}
	return nil
}

func (b *Bank) startOnGPU() (err error) {
	for _, r := range b.recipes {
		if r.Algorithm.HasDictionary() {
			return fmt.Errorf("%s keeps a growing dictionary in float64, and runs only on the %s backend", r.Algorithm, CPU)
		}
	}
	if b.backend, err = gpu.New(b.spec, b.config.Devices, b.config.threads()); err != nil {
		return err
	}
	b.info = Info{Backend: GPU, Detail: b.backend.(onGPU).Describe()}
	return nil
}

// Info returns what the bank runs on, and why.
func (b *Bank) Info() Info { return b.info }

// KernelTime returns how long the GPU has spent in this bank's kernels. It is 0 on the CPU.
func (b *Bank) KernelTime() time.Duration {
	b.lock()
	defer b.unlock()
	if device, ok := b.backend.(onGPU); ok {
		return device.KernelTime()
	}
	return 0
}
