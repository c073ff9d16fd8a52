//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// sizes say how work is cut up. None of them changes a result.
type sizes struct {
	// slabWords bounds each of the input and the results of a pass, unless one row is more.
	slabWords int
	// tileSteps is how many filter steps are worth a launch and copies of their own.
	tileSteps int
	// launchWork bounds what one launch gives a multiprocessor, in the units of stepWork.
	launchWork int
	// batchWords bounds the staging of states and feature maps, unless one of them is more.
	batchWords int
	// copyWords is how much of a copy on the host is worth a thread.
	copyWords int
}

// A display's watchdog allows a launch two seconds. The smallest supported cards have 13 GB/s of memory
// bandwidth for each multiprocessor, and a unit of work moves at most 8 bytes, so launchWork is near 0.1 s there.
var defaultSizes = sizes{slabWords: 1 << 26, tileSteps: launch.TileSteps, launchWork: 1 << 27, batchWords: 1 << 22, copyWords: 1 << 16}

// reservedBytes is left free for the kernels' code, and for the driver's rounding of each allocation.
const reservedBytes = 64 << 20

// shard is a run of filters on one device. Its methods that call the driver must run inside do.
type shard struct {
	card
	sizes
	spec *backend.Spec
	// first is the index in the spec of the first filter, and places has each one's among the sections.
	first    int
	places   []backend.Place
	sections []*section
	// Its filters make some consecutive outputs of the spec. arbiters is nil if each makes its own.
	firstOutput, outputs int
	arbiters             *arbiters
	// The shard holds only the span of input columns that its filters read.
	firstColumn, columns int
	// passRows is the most rows that the slabs hold and that one launch may step.
	passRows int
	waves    []wave

	gatherItems, scatterItems, applyChanges *driver.Kernel
	uploading, stepping, downloading        driver.Stream
	// lanes are the streams that step kernels run on. The first is stepping.
	lanes []lane
	// prepared marks the end of what every tile of a pass needs.
	prepared                    driver.Event
	in, out, scores, deviations slab
	// batch has room for batchRoom words of states or feature maps, and lists for listWords of rounds.
	batch, lists              driver.Pointer
	batchRoom, listWords      int
	batchStaging, listStaging *driver.Staging

	// These belong to the present pass. listed says that it has rounds, and lastStepping is the last of those
	// that steps any rows. Its tiles are tiles[:running].
	listed       bool
	lastStepping int
	tiles        []tile
	running      int
	arguments    []driver.Argument
}

// wave is the filters that fill the device once. It ends before filter end of the shard, and those up to there
// need the given number of input columns.
type wave struct{ end, columns int }

func newShard(c card, spec *backend.Spec, first, end int, sizes sizes) (*shard, error) {
	s := &shard{card: c, sizes: sizes, spec: spec, first: first, firstColumn: math.MaxInt}
	var described []backend.Section
	described, s.places = spec.Sections(first, end)
	for _, d := range described {
		section, err := newSection(spec, d)
		if err != nil {
			return nil, err
		}
		s.sections = append(s.sections, section)
	}
	lastColumn := 0
	for i := first; i < end; i++ {
		lowest, highest := channelSpan(&spec.Filters[i])
		s.firstColumn, lastColumn = min(s.firstColumn, lowest), max(lastColumn, highest)
	}
	s.columns = lastColumn + 1 - s.firstColumn
	s.firstOutput = outputsBefore(spec, first)
	s.outputs = outputsBefore(spec, end) - s.firstOutput
	if spec.Outputs != nil {
		s.arbiters = &arbiters{Stage: spec.Arbiters(spec.Outputs[s.firstOutput:][:s.outputs], s.firstColumn)}
	}
	s.batchRoom, s.listWords = s.batchSize(), s.usualListWords()
	// Each pass loads and stores every filter. So what candidates write may outgrow a slab, if memory is plentiful.
	s.passRows = min(s.slabRows(s.outputs), driver.MaxPitch/len(s.places))
	if 2*s.bytes() > c.FreeMemory {
		s.passRows = s.slabRows(len(s.places))
	}
	return s, nil
}

// slabRows is how many rows a slab holds of the input, and of so many results.
func (s *shard) slabRows(results int) int {
	return min(max(s.slabWords/max(s.columns, results), 1), launch.MaxRows)
}

func channelSpan(f *backend.Filter) (lowest, highest int) {
	lowest, highest = f.Target, f.Target
	for _, c := range f.Inputs {
		lowest, highest = min(lowest, c), max(highest, c)
	}
	return lowest, highest
}

type allocation struct {
	at    *driver.Pointer
	words int
}

// allocations lists the device memory that the shard takes at its start.
func (s *shard) allocations() []allocation {
	all := []allocation{{&s.in.device, s.passRows * s.columns}, {&s.batch, s.batchRoom}, {&s.lists, s.listWords}}
	for _, result := range s.results() {
		all = append(all, allocation{&result.device, s.passRows * s.outputs})
	}
	if s.arbiters != nil {
		all = append(all, s.arbiterAllocations()...)
	}
	for _, section := range s.sections {
		all = append(all, section.allocations()...)
	}
	return all
}

func (s *shard) bytes() int64 { return bytesOf(s.allocations()) }

func bytesOf(all []allocation) (total int64) {
	for _, a := range all {
		total += int64(a.words) * driver.WordBytes
	}
	return total
}

// checkRoom fails if the card cannot hold what so many filters need.
func (c card) checkRoom(filters int, all []allocation) error {
	if need := bytesOf(all) + reservedBytes; need > c.FreeMemory {
		return fmt.Errorf("%d filters need %s of memory on %s, and %s is free: %w",
			filters, humanize.IBytes(uint64(need)), c, humanize.IBytes(uint64(c.FreeMemory)), ErrNoRoom)
	}
	return nil
}

// start puts the kernels, the feature maps and new filters on the device.
func (s *shard) start(copier *copier) error {
	module, err := s.module()
	if err != nil {
		return err
	}
	for name, kernel := range map[string]**driver.Kernel{"gatherItems": &s.gatherItems, "scatterItems": &s.scatterItems, "applyChanges": &s.applyChanges} {
		if *kernel, err = module.Kernel(name); err != nil {
			return err
		}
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
	s.batchStaging, s.listStaging = s.context.NewStaging(), s.context.NewStaging()
	for _, slab := range []*slab{&s.in, &s.out, &s.scores, &s.deviations} {
		slab.staging, slab.copier = s.context.NewStaging(), copier
	}
	for _, section := range s.sections {
		if err := section.start(module, s.Multiprocessors); err != nil {
			return err
		}
		if err := s.initialise(section); err != nil {
			return err
		}
		s.passRows = min(s.passRows, max(s.launchWork/section.waveWork, 1))
	}
	if s.arbiters != nil {
		if err := s.startArbiters(module); err != nil {
			return err
		}
	}
	s.planWaves()
	return s.makeLanes()
}

func (s *shard) planWaves() {
	// The sum of the shares of a wave may round to just under 1.
	const full = 1 - 1e-9
	filled, columns := 0.0, 0
	for k, place := range s.places {
		_, highest := channelSpan(&s.spec.Filters[s.first+k])
		columns = max(columns, highest+1-s.firstColumn)
		filled += 1 / float64(s.sections[place.Section].waveFilters)
		if filled >= full || k == len(s.places)-1 {
			s.waves = append(s.waves, wave{k + 1, columns})
			filled = 0
		}
	}
}
