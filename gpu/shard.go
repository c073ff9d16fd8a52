//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/launch"
)

// sizes say how work is cut up. None of them changes a result.
type sizes struct {
	// slabWords bounds each of the input, output and scores of a pass, unless one row is more.
	slabWords int
	// tileSteps is how many filter steps are worth a launch and copies of their own.
	tileSteps int
	// launchWork bounds what one launch gives a multiprocessor, in the units of stepWork.
	launchWork int
	// batchWords bounds the staging of states and feature maps, unless one of them is more.
	batchWords int
}

// A display's watchdog allows a launch two seconds. The smallest supported cards have 13 GB/s of memory
// bandwidth for each multiprocessor, and a unit of work moves at most 8 bytes, so launchWork is near 0.1 s there.
var defaultSizes = sizes{slabWords: 1 << 26, tileSteps: 1 << 20, launchWork: 1 << 27, batchWords: 1 << 22}

// reservedBytes is left free for the kernels' code, and for the driver's rounding of each allocation.
const reservedBytes = 64 << 20

// shard is the filters on one device. Its methods that call the driver must run inside do.
type shard struct {
	card
	sizes
	layout  launch.Layout
	variant launch.Variant
	// first is the index of filters[0] in the spec.
	first   int
	filters []backend.Filter
	// The shard holds only the span of maps and of input channels that its filters read.
	origin  launch.Origin
	maps    []backend.FeatureMap
	columns int
	// passRows is the most rows that the slabs hold and that one launch may step.
	passRows int

	kernel                           *driver.Kernel
	records, matrices, featureMaps   driver.Pointer
	uploading, stepping, downloading driver.Stream
	// batch stages states and feature maps.
	batch *driver.Staging

	// A wave is the filters that the device steps at once. waveWork is a multiprocessor's work on one row of it.
	waveFilters, waveWork int
	// reach is how many input columns the waves up to each one need.
	reach           []int
	in, out, scores slab
	// tiles[:running] belong to the present pass.
	tiles      []tile
	running    int
	kernelTime time.Duration
}

func newShard(c card, spec backend.Spec, first, end int, variant launch.Variant, sizes sizes) *shard {
	s := &shard{
		card: c, sizes: sizes, layout: launch.Layout{Shape: spec.Shape}, variant: variant,
		first: first, filters: spec.Filters[first:end], origin: launch.Origin{Channel: math.MaxInt, Map: math.MaxInt},
	}
	var lastChannel, lastMap int
	for i := range s.filters {
		f := &s.filters[i]
		lowest, highest := channelSpan(f)
		s.origin = launch.Origin{Channel: min(s.origin.Channel, lowest), Map: min(s.origin.Map, f.Map)}
		lastChannel, lastMap = max(lastChannel, highest), max(lastMap, f.Map)
	}
	s.maps, s.columns = spec.Maps[s.origin.Map:lastMap+1], lastChannel+1-s.origin.Channel
	s.passRows = min(max(sizes.slabWords/max(s.columns, len(s.filters)), 1), launch.MaxRows)
	return s
}

func channelSpan(f *backend.Filter) (lowest, highest int) {
	lowest, highest = f.Target, f.Target
	for _, c := range f.Inputs {
		lowest, highest = min(lowest, c), max(highest, c)
	}
	return lowest, highest
}

// slots counts the filters, and the copies of the last one that fill its block.
func (s *shard) slots() int { return s.blocks(len(s.filters)) * s.variant.BlockFilters() }

func (s *shard) blocks(filters int) int { return ceilDiv(filters, s.variant.BlockFilters()) }

type allocation struct {
	at    *driver.Pointer
	words int
}

// allocations lists all the device memory that the shard will ever take.
func (s *shard) allocations() []allocation {
	return []allocation{
		{&s.records, s.slots() * s.layout.RecordWords()},
		{&s.matrices, s.slots() * s.layout.MatrixWords()},
		{&s.featureMaps, len(s.maps) * s.layout.MapWords()},
		{&s.in.device, s.passRows * s.columns},
		{&s.out.device, s.passRows * len(s.filters)},
		{&s.scores.device, s.passRows * len(s.filters)},
	}
}

func (s *shard) bytes() (total int64) {
	for _, a := range s.allocations() {
		total += int64(a.words) * driver.WordBytes
	}
	return total
}

func (s *shard) checkMemory() error {
	if need := s.bytes() + reservedBytes; need > s.FreeMemory {
		return fmt.Errorf("%d filters need %s of memory on %s, and %s is free: use fewer filters or features, or other GPUs",
			len(s.filters), humanize.IBytes(uint64(need)), s.card, humanize.IBytes(uint64(s.FreeMemory)))
	}
	return nil
}

// start puts the kernel, the feature maps and new filters on the device.
func (s *shard) start() error {
	module, err := s.context.Module()
	if err != nil {
		return err
	}
	if s.kernel, err = module.Kernel(s.variant.Name()); err != nil {
		return err
	}
	for _, a := range s.allocations() {
		if *a.at, err = s.context.Allocate(a.words); err != nil {
			return err
		}
	}
	for _, stream := range []*driver.Stream{&s.uploading, &s.stepping, &s.downloading} {
		if *stream, err = s.context.NewStream(); err != nil {
			return err
		}
	}
	for _, staging := range []**driver.Staging{&s.batch, &s.in.staging, &s.out.staging, &s.scores.staging} {
		*staging = s.context.NewStaging()
	}
	if err := s.planWaves(); err != nil {
		return err
	}
	return s.initialise()
}

func (s *shard) planWaves() error {
	resident, err := s.kernel.Resident(s.grid(0, s.passRows))
	if err != nil {
		return err
	}
	if resident == 0 {
		return fmt.Errorf("a block of kernel %s does not fit a multiprocessor", s.variant.Name())
	}
	together := resident * s.variant.BlockFilters()
	s.waveFilters, s.waveWork = together*s.Multiprocessors, together*stepWork(s.layout.Shape)
	s.passRows = min(s.passRows, max(s.launchWork/s.waveWork, 1))

	s.reach = make([]int, ceilDiv(len(s.filters), s.waveFilters))
	reach := 0
	for i := range s.filters {
		_, highest := channelSpan(&s.filters[i])
		reach = max(reach, highest+1-s.origin.Channel)
		s.reach[i/s.waveFilters] = reach
	}
	return nil
}

// stepWork is an upper estimate of the values that one step of one filter reads.
func stepWork(s backend.Shape) int {
	const perFeature, perStep = 8, 256
	return s.Triangle() + min(s.Horizon, 2)*s.Features()*(s.Inputs()+perFeature) + s.Lines()*s.Depth() + perStep
}

func (s *shard) grid(filters, rows int) driver.Grid {
	return driver.Grid{
		Blocks: s.blocks(filters), Threads: s.variant.BlockThreads(), SharedBytes: s.variant.SharedBytes(s.layout.Shape, rows),
	}
}

// launch steps the filters from … to−1. The arguments are LAUNCH_PARAMETERS in kernels/layout.cuh.
func (s *shard) launch(from, to int, p pass) error {
	l, scores := s.layout, driver.Pointer(0)
	if p.scores.words != nil {
		scores = s.scores.device
	}
	return s.stepping.Launch(s.kernel, s.grid(to-from, p.rows),
		driver.Address(s.records), driver.Address(s.matrices), driver.Address(s.featureMaps), driver.Int(l.RecordWords()),
		driver.Int(int(l.Rule)), driver.Int(l.Cosines), driver.Int(l.Features()),
		driver.Int(l.Sources), driver.Int(l.Lags), driver.Int(l.Horizon), driver.Bool(l.Change),
		driver.Float(l.Limit), driver.Float(l.CosineScale()), driver.Float(l.LinearScale()),
		driver.Address(s.in.device), driver.Address(s.out.device), driver.Address(scores),
		driver.Int(s.columns), driver.Int(len(s.filters)), driver.Int(from), driver.Int(p.rows), driver.Bool(p.frozen),
		driver.Int(s.variant.SharedWords(l.Shape, p.rows)))
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }
