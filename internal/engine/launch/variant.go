package launch

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// ArbiterKernels names the kernel of each kind of arbiter.
var ArbiterKernels = [...]string{
	arbiter.Pass: "arbitratePass", arbiter.FallingBack: "arbitrateFallingBack", arbiter.Repairing: "arbitrateRepairing",
	arbiter.Selecting: "arbitrateSelecting", arbiter.Subtracting: "arbitrateSubtracting",
}

// TargetsKernel names the kernel of cancel's targets.
const TargetsKernel = "cancelTargets"

// TargetsSharedBytes is the shared memory of one of its blocks. Each thread keeps a run's samples and estimates,
// and a score for each standing.
func TargetsSharedBytes(candidates int) int {
	return 4 * (2*leak.RunRows + 1 + candidates) * TargetThreads
}

// Model is where a kernel keeps a filter's matrix.
type Model string

// The values are spelled as in step.cuh.
const (
	Triangle Model = "Triangle" // in registers for a whole launch, with each symmetric pair of elements held once
	Chip     Model = "Chip"     // in registers for a whole launch, as whole rows
	Memory   Model = "Memory"   // in device memory, swept once a step
	Free     Model = "Free"     // the rule has no matrix

	KalmanTriangle Model = "KalmanTriangle" // as Triangle, for the Kalman rule
	KalmanChip     Model = "KalmanChip"     // as Chip, likewise
	KalmanMemory   Model = "KalmanMemory"   // as Memory, likewise
)

// Runs reports whether the model's kernels have a rule.
func (m Model) Runs(rule backend.Rule) bool {
	isKalman := m == KalmanTriangle || m == KalmanChip || m == KalmanMemory
	return (m != Free) == rule.HasMatrix() && isKalman == (rule == backend.Kalman)
}

// These report whether the matrix is a TriangleMatrix, a ChipMatrix or a MemoryMatrix.
func (m Model) isTriangle() bool { return m == Triangle || m == KalmanTriangle }
func (m Model) onChip() bool     { return m == Chip || m == KalmanChip }
func (m Model) inMemory() bool   { return m == Memory || m == KalmanMemory }

// Lines is where a kernel keeps a filter's delay lines.
type Lines string

// The values are spelled as in lines.cuh, chiplines.cuh and ringlines.cuh.
const (
	ShortLine    Lines = "ShortLine"    // in registers: only the newest ShortLags of the filter's own past
	ChipLines    Lines = "ChipLines"    // in shared memory: the newest samples of a few sources
	CentredLines Lines = "CentredLines" // the same for a centred filter, whose means are there too
	RingLines    Lines = "RingLines"    // in shared memory, for any taps and horizon of a filter that is not centred
	LinearLines  Lines = "LinearLines"  // the same at a horizon of 1, for a filter with no cosines
	AnyLines     Lines = "AnyLines"     // in device memory, for any taps
)

// MaxRows is the most rows that one launch may step.
const MaxRows = 256

// TileSteps is how many steps are worth launches and copies of their own. Smaller tiles take more of the driver's
// calls, and larger ones a longer first upload and last download, which nothing overlaps. No card has tuned it.
const TileSteps = 1 << 19

// Variant is one of the step kernels.
type Variant struct {
	Model Model
	// Features is the most that it takes, and Threads is how many step one filter.
	Features, Threads int
	Lines             Lines
	// Resident is the most blocks that can share a multiprocessor without spilling a register.
	Resident int
}

// Variants lists the step kernels, the fastest first.
func Variants() []Variant {
	return []Variant{
		{Triangle, 4, 1, CentredLines, 16},
		{Triangle, 5, 1, CentredLines, 12},
		{Triangle, 9, 1, CentredLines, 8},
		{Triangle, 16, 4, ShortLine, 12},
		{Triangle, 24, 4, CentredLines, 8},
		{Triangle, 32, 16, ShortLine, 12},
		{Triangle, 48, 16, CentredLines, 8},
		{Triangle, 12, 4, LinearLines, 16},
		{Triangle, 24, 4, LinearLines, 8},
		{Chip, 16, 8, AnyLines, 16},
		{Chip, 32, 16, AnyLines, 12},
		{Triangle, 64, 16, ShortLine, 8}, {Triangle, 64, 16, ChipLines, 8}, {Triangle, 64, 16, CentredLines, 8},
		{Triangle, 64, 16, RingLines, 8},
		{Chip, 48, 16, AnyLines, 8},
		{Chip, 64, 32, AnyLines, 8},
		{Chip, 80, 64, ShortLine, 4}, {Chip, 80, 64, AnyLines, 4},
		{Chip, 104, 128, ShortLine, 3},
		{Chip, 128, 128, ShortLine, 2}, {Chip, 128, 128, AnyLines, 2},
		{Memory, 256, 128, AnyLines, 5},
		{Memory, 1024, 256, AnyLines, 2},
		{KalmanTriangle, 48, 16, LinearLines, 8},
		{KalmanTriangle, 64, 16, ShortLine, 8}, {KalmanTriangle, 64, 16, LinearLines, 8},
		{KalmanChip, 64, 32, AnyLines, 8},
		{KalmanChip, 80, 64, LinearLines, 4},
		{KalmanChip, 128, 128, LinearLines, 2}, {KalmanChip, 128, 128, AnyLines, 2},
		{KalmanMemory, 1024, 256, AnyLines, 2},
		{Free, 64, 8, ShortLine, 12}, {Free, 64, 8, AnyLines, 16},
		{Free, 256, 32, AnyLines, 16},
		{Free, 1024, 128, AnyLines, 6},
		{Free, 4096, 256, AnyLines, 2},
		{Free, 16384, 512, AnyLines, 1},
	}
}

// Name is the kernel's symbol in Fatbin.
func (v Variant) Name() string {
	return fmt.Sprintf("step%s%dx%d%s", v.Model, v.Features, v.Threads, v.Lines)
}

// BlockThreads is the size of a block, which is at least a warp.
func (v Variant) BlockThreads() int { return max(v.Threads, Warp) }

// BlockFilters is the number of filters that a block steps.
func (v Variant) BlockFilters() int { return v.BlockThreads() / v.Threads }
