package bank

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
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
	// Threads is the most goroutines that a CPU backend keeps busy. It defaults to GOMAXPROCS.
	Threads int
	// InstructionSet is "avx512", "avx2" or "portable". It defaults to the best that the processor has.
	InstructionSet string
	// Devices are the GPUs to split the filters among. Nil is every usable one.
	Devices []int
}

func (r Runtime) check() error {
	if !slices.Contains([]Backend{Auto, CPU, GPU, Reference}, r.Backend) {
		return fmt.Errorf("setting Backend is %q; it must be %s, %s, %s or %s", r.Backend, Auto, CPU, GPU, Reference)
	}
	if sets := cpu.InstructionSets(); r.InstructionSet != "" && !slices.Contains(sets, r.InstructionSet) {
		return fmt.Errorf("setting InstructionSet is %q; this processor runs %s", r.InstructionSet, strings.Join(sets, ", "))
	}
	return inRange("Threads", r.Threads, 0, 1<<16)
}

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

// start gives each section a backend.
func (b *Bank) start() error {
	r := b.config.Runtime
	if r.Backend == Auto || r.Backend == GPU {
		err := b.startOnGPU(r.Devices)
		if err == nil || r.Backend == GPU {
			return err
		}
		r.Backend, b.info.Reason = CPU, err.Error()
	}

	threads, set := cmp.Or(r.Threads, runtime.GOMAXPROCS(0)), cmp.Or(r.InstructionSet, cpu.InstructionSets()[0])
	plain := func(s *section) bool { return r.Backend == Reference || s.spec.Rule.HasDictionary() }
	need := 0.0
	for _, s := range b.sections {
		if plain(s) {
			need += cpu.ReferenceBytes(s.spec)
		} else {
			need += cpu.Bytes(s.spec, set)
		}
	}
	if err := checkMemory(need, len(b.wires)); err != nil {
		return err
	}
	arithmetic := "float64"
	for _, s := range b.sections {
		if plain(s) {
			s.Backend = cpu.NewReference(s.spec, threads)
		} else {
			s.Backend, arithmetic = cpu.New(s.spec, threads, set), set
		}
	}
	b.info.Backend, b.info.Detail = r.Backend, fmt.Sprintf("%s, %d threads", arithmetic, threads)
	if threads == 1 {
		b.info.Detail = arithmetic + ", 1 thread"
	}
	return nil
}

func (b *Bank) startOnGPU(devices []int) error {
	for _, r := range b.recipes {
		if r.shape.Rule.HasDictionary() {
			return fmt.Errorf("%s keeps a growing dictionary in float64, and runs only on the %s backend", r.Algorithm, CPU)
		}
	}
	for _, s := range b.sections {
		started, err := gpu.New(s.spec, devices)
		if err != nil {
			// The first error is the one that explains.
			_ = b.stop()
			return err
		}
		s.Backend = started
	}
	b.info = Info{Backend: GPU, Detail: b.sections[0].Backend.(onGPU).Describe()}
	return nil
}

// Info returns what the bank runs on, and why.
func (b *Bank) Info() Info { return b.info }

// KernelTime returns how long the GPU has spent in this bank's kernels. It is 0 on the CPU.
func (b *Bank) KernelTime() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	var total time.Duration
	for _, s := range b.sections {
		if device, ok := s.Backend.(onGPU); ok {
			total += device.KernelTime()
		}
	}
	return total
}
