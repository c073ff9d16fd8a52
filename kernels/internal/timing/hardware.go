// Package timing is a model of one H100 multiprocessor, fed with a kernel's sm_90 machine code.
//
// The compiler writes its schedule into every instruction, so only the slow units and the choice among warps have
// to be modelled. Every resident warp repeats one path. The model computes no values, and it has never been compared
// with a card. docs/gpu.md says what it leaves out.
//
// Each figure names its source. Most were not checked against it again.
//
//	guide   NVIDIA, CUDA C++ Programming Guide: the throughput of compute capability 9.0.
//	Luo     Luo et al., Benchmarking and Dissecting the Nvidia Hopper GPU Architecture, arXiv 2402.13499.
//	Huerta  Huerta et al., Analyzing Modern NVIDIA GPU cores, arXiv 2503.20481. Measured on Ampere.
//	Jia     Jia et al., Dissecting the NVIDIA Volta GPU Architecture, arXiv 1804.06826.
//	forum   NVIDIA's developer forum: thread 77228 on wide loads, and 266769 on register banks.
//	guess   No published figure.
package timing

const schedulers = 4

const (
	halfRateCycles = 2 // guide: the ALU and each half of the multiply-add pipe have 16 lanes
	specialCycles  = 8 // guide: the special function units give 16 results a cycle in a multiprocessor
	addressCycles  = 4 // Huerta: a scheduler passes on one memory instruction in this time,
	memoryQueue    = 5 // and can have this many waiting
	readWindow     = 3 // Huerta: the cycles in which an instruction must read its registers
)

// Assumptions are what is not known for certain about the card. A latency is the cycles from an instruction's issue
// to that of one that waits for it, on an idle unit.
type Assumptions struct {
	Name string
	// These are latencies. A sample comes from beyond the multiprocessor's own cache.
	shuffle, shared, special, constant, cachedLoad, sampleLoad, other int
	// operandRead lasts until a slow instruction's source registers may be overwritten.
	operandRead int
	// takenBranch is on top of the branch's stall.
	takenBranch int
	// leastTransfer is in cycles of the one data path that all shuffles and memory accesses share.
	leastTransfer int
	// pairedLoads takes neighbouring lanes of a wide load to read one address, which halves its transfer.
	pairedLoads bool
	// bankReads is how many registers each of the even and odd banks gives in a cycle.
	bankReads float64
}

// Optimistic has the lowest of the figures that have been reported.
var Optimistic = Assumptions{
	Name:          "Optimistic",
	shuffle:       23,   // guess: as shared memory, whose path it uses
	shared:        23,   // Huerta
	special:       18,   // Jia
	constant:      26,   // Huerta
	cachedLoad:    32,   // Huerta
	sampleLoad:    262,  // Luo: the second-level cache
	other:         20,   // guess
	operandRead:   9,    // Huerta
	takenBranch:   2,    // guess
	leastTransfer: 1,    // guide: 32 shuffle results a cycle
	pairedLoads:   true, // forum
	bankReads:     2,    // Jia
}

// Pessimistic has the highest.
var Pessimistic = Assumptions{
	Name:          "Pessimistic",
	shuffle:       29,  // guess: as shared memory
	shared:        29,  // Luo
	special:       24,  // guess
	constant:      34,  // guess
	cachedLoad:    41,  // Luo
	sampleLoad:    479, // Luo: device memory
	other:         40,  // guess
	operandRead:   14,  // Huerta: stores
	takenBranch:   10,  // guess
	leastTransfer: 2,   // Huerta
	bankReads:     2,   // Jia
}

// NarrowBanks is Pessimistic with one read a bank a cycle, as Huerta and the forum found on Ampere. A multiply-add
// then runs at full rate only with help from the reuse cache.
var NarrowBanks = func() Assumptions {
	a := Pessimistic
	a.Name, a.bankReads = "With narrow banks", 1
	return a
}()
