package bench

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
)

// Roofline is the speed at which the hardware would run out of one resource.
type Roofline struct {
	StepsPerSecond float64 `json:"steps_per_second"`
	// Bound names the resource: "arithmetic", "memory" or "link".
	Bound string `json:"bound"`
	// Share is the measured speed over StepsPerSecond.
	Share float64 `json:"share"`
	// KernelShare is the same for kernel time alone, to which the link is no bound.
	KernelShare  float64 `json:"kernel_share,omitempty"`
	MultiplyAdds float64 `json:"multiply_adds_per_step"`
	MemoryBytes  float64 `json:"memory_bytes_per_step,omitempty"`
}

const (
	// onChipFeatures is the most features whose matrix a GPU holds in registers through a block.
	onChipFeatures = 128
	// linkBytes cross the link each way in a step.
	linkBytes = 4
)

// cost returns the multiply-adds of a step as its equations are written, and the bytes that it must move to
// and from memory. An algorithm with a dictionary has no fixed cost.
func (r *Result) cost() (multiplyAdds, bytes float64, fixed bool) {
	m, n, block := float64(r.Features), float64(r.Lags), float64(r.Block)
	// Each word of state is read and written.
	const traffic = 2 * 4
	switch r.Algorithm {
	case bank.RFFCCG, bank.RFFCG, bank.Linear:
		matrix := m * (m + 1) / 2
		if r.Features <= onChipFeatures {
			matrix /= block
		}
		return 2*m*m + m*(n+20), traffic * (matrix + (3*m+n)/block + 1), true
	case bank.RFFKLMS, bank.RFFMC, bank.Control:
		return m * (n + 10), traffic * ((m+n)/block + 1), true
	}
	return 0, 0, false
}

// describe fills in the hardware and the roofline.
func (r *Result) describe(on bank.Runtime) error {
	if r.Backend == bank.GPU {
		return r.describeGPUs(on.Devices)
	}
	r.Hardware = processor()
	if multiplyAdds, _, fixed := r.cost(); fixed && r.Backend == bank.CPU {
		cores := min(cmp.Or(on.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
		steps := float64(cores) * peak(cmp.Or(on.InstructionSet, cpu.InstructionSets()[0])) / multiplyAdds
		r.Roofline = &Roofline{StepsPerSecond: steps, Bound: "arithmetic", Share: r.StepsPerSecond / steps, MultiplyAdds: multiplyAdds}
	}
	return nil
}

func (r *Result) describeGPUs(indices []int) error {
	devices, err := chosenDevices(indices)
	if err != nil {
		return err
	}
	var names []string
	var total gpu.Ceilings
	for _, d := range devices {
		c, err := ceilingsOf(d)
		if err != nil {
			return err
		}
		total.MultiplyAdds += c.MultiplyAdds
		total.MemoryBytes += c.MemoryBytes
		total.LinkBytes += c.LinkBytes
		names, r.Simulated = append(names, d.Name), r.Simulated || simulated(d)
	}
	r.Hardware, r.Roofline = strings.Join(names, " + "), r.gpuRoofline(total)
	return nil
}

func (r *Result) gpuRoofline(c gpu.Ceilings) *Roofline {
	multiplyAdds, bytes, _ := r.cost()
	line := &Roofline{StepsPerSecond: c.MultiplyAdds / multiplyAdds, Bound: "arithmetic", MultiplyAdds: multiplyAdds, MemoryBytes: bytes}
	lower := func(steps float64, bound string) {
		if steps < line.StepsPerSecond {
			line.StepsPerSecond, line.Bound = steps, bound
		}
	}
	lower(c.MemoryBytes/bytes, "memory")
	line.KernelShare = r.KernelStepsPerSecond / line.StepsPerSecond
	lower(c.LinkBytes/linkBytes, "link")
	line.Share = r.StepsPerSecond / line.StepsPerSecond
	return line
}
