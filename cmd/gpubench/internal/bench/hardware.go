package bench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	cpuinfo "github.com/shirou/gopsutil/v4/cpu"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu"
)

// Hardware is what the backends can run on.
type Hardware struct {
	Processor string `json:"processor"`
	// Threads is how many a bank uses unless told otherwise.
	Threads         int              `json:"threads"`
	InstructionSets []InstructionSet `json:"instruction_sets"`
	GPUs            []GPU            `json:"gpus"`
	// NoGPU says why no GPU can be used. It is empty if one can.
	NoGPU string `json:"no_gpu,omitempty"`
}

// InstructionSet is one that the processor runs, with its measured float32 rate on one core.
type InstructionSet struct {
	Name         string  `json:"name"`
	MultiplyAdds float64 `json:"multiply_adds_per_second"`
}

// GPU is a gpu.Device with its gpu.Ceilings, which are zero if it is unusable.
type GPU struct {
	Index           int    `json:"index"`
	Name            string `json:"name"`
	Capability      string `json:"compute_capability"`
	Multiprocessors int    `json:"multiprocessors"`
	TotalMemory     int64  `json:"total_bytes"`
	FreeMemory      int64  `json:"free_bytes"`
	Driver          string `json:"driver"`
	Unusable        string `json:"unusable,omitempty"`
	Simulated       bool   `json:"simulated"`

	MultiplyAdds float64 `json:"multiply_adds_per_second"`
	MemoryBytes  float64 `json:"memory_bytes_per_second"`
	LinkBytes    float64 `json:"link_bytes_per_second"`
}

// Survey finds the hardware and measures its ceilings.
func Survey() (Hardware, error) {
	h := Hardware{Processor: processor(), Threads: runtime.GOMAXPROCS(0), GPUs: []GPU{}}
	for _, set := range cpu.InstructionSets() {
		h.InstructionSets = append(h.InstructionSets, InstructionSet{set, peak(set)})
	}
	devices, err := gpu.Devices()
	if err != nil {
		h.NoGPU = err.Error()
	}
	for _, d := range devices {
		var c gpu.Ceilings
		if d.Unusable == "" {
			if c, err = ceilingsOf(d); err != nil {
				return Hardware{}, err
			}
		}
		h.GPUs = append(h.GPUs, GPU{
			d.Index, d.Name, fmt.Sprintf("%d.%d", d.Major, d.Minor), d.Multiprocessors, d.TotalMemory, d.FreeMemory,
			d.Driver, d.Unusable, simulated(d), c.MultiplyAdds, c.MemoryBytes, c.LinkBytes,
		})
	}
	return h, nil
}

func processor() string {
	if cores, _ := cpuinfo.Info(); len(cores) > 0 && cores[0].ModelName != "" {
		return strings.TrimSpace(cores[0].ModelName)
	}
	return runtime.GOARCH
}

func simulated(d gpu.Device) bool { return strings.Contains(strings.ToLower(d.Name), "simulated") }

// chosenDevices returns the usable GPUs that have the given indices, or all usable ones if there are none.
func chosenDevices(indices []int) ([]gpu.Device, error) {
	devices, err := gpu.Devices(indices...)
	return slices.DeleteFunc(devices, func(d gpu.Device) bool { return d.Unusable != "" }), err
}
