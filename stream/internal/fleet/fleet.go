// Package fleet filters series whose samples arrive mixed, when nobody knows beforehand which series there are.
//
// A bank has a fixed number of channels, so the series that begin at about the same time form a group with a
// bank of its own. A filter's output does not depend on the other channels of its bank, so the grouping does not show.
package fleet

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/spool"
)

// Fleet takes samples with Add, filters them with Step, and gives the results with Take. Close it when done.
type Fleet struct {
	// NewBank returns a bank that has a filter for each of these series, on its own past.
	NewBank func(names []string) (*bank.Bank, error)
	// Calibrate is the samples from which a new series takes its units. It waits until some series has had so many.
	Calibrate int
	Frozen    bool
	// Observe sees each series' samples and results, in order.
	Observe func(series int, in, out []float32) error
	// Record keeps the samples in scratch space, for Merge.
	Record bool

	series []*series
	groups []*group
	// waiting has the series that are in no group yet. sinceNew counts each series' samples since the first of them began.
	waiting  []*series
	sinceNew map[int]int
	// active has the groups with samples to step.
	active  []*group
	record  spool.Spool
	in, out []float32
}

type series struct {
	index int
	name  string
	group *group
	// in is the samples that wait to be stepped, and out the results that wait to be taken.
	in, out []float32
	length  int
}

type group struct {
	bank    *bank.Bank
	members []*series
	active  bool
}

// Begin adds a series, and returns its number.
func (f *Fleet) Begin(name string) int {
	s := &series{index: len(f.series), name: name}
	f.series, f.waiting = append(f.series, s), append(f.waiting, s)
	if f.sinceNew == nil {
		f.sinceNew = map[int]int{}
	}
	return s.index
}

// Add takes a series' next sample.
func (f *Fleet) Add(index int, v float32) error {
	if f.waiting != nil && f.Calibrate > 0 {
		f.sinceNew[index]++
		if f.sinceNew[index] > f.Calibrate {
			if err := f.Form(); err != nil {
				return err
			}
		}
	}
	s := f.series[index]
	s.in, s.length = append(s.in, v), s.length+1
	f.activate(s.group)
	if !f.Record {
		return nil
	}
	var p [4]byte
	binary.LittleEndian.PutUint32(p[:], math.Float32bits(v))
	return f.record.Write(index, p[:])
}

func (f *Fleet) activate(g *group) {
	if g != nil && !g.active {
		g.active, f.active = true, append(f.active, g)
	}
}

// Form makes a group of the series that wait for one, however few samples they have had.
func (f *Fleet) Form() error {
	if f.waiting == nil {
		return nil
	}
	g, err := f.newGroup(f.waiting)
	if err != nil {
		return err
	}
	for _, s := range g.members {
		s.group = g
	}
	f.groups, f.waiting, f.sinceNew = append(f.groups, g), nil, nil
	f.activate(g)
	return nil
}

// newGroup calibrates a bank on the samples that its members hold.
func (f *Fleet) newGroup(members []*series) (_ *group, err error) {
	names := make([]string, len(members))
	for i, s := range members {
		names[i] = s.name
	}
	g := &group{members: members}
	if g.bank, err = f.NewBank(names); err != nil {
		return nil, err
	}
	if rows := min(g.longest(), f.Calibrate); rows > 0 {
		f.gather(g, rows)
		err = g.bank.Calibrate(f.in)
	}
	if err != nil {
		g.bank.Close()
	}
	return g, err
}

func (g *group) longest() (rows int) {
	for _, s := range g.members {
		rows = max(rows, len(s.in))
	}
	return rows
}

// gather lays the first of a group's waiting samples side by side in f.in, and returns how many each member has.
func (f *Fleet) gather(g *group, rows int) (lengths []int) {
	width := len(g.members)
	f.in = slices.Grow(f.in[:0], rows*width)[:rows*width]
	for i := range f.in {
		f.in[i] = float32(math.NaN())
	}
	lengths = make([]int, width)
	for column, s := range g.members {
		lengths[column] = min(len(s.in), rows)
		for row, v := range s.in[:lengths[column]] {
			f.in[row*width+column] = v
		}
	}
	return lengths
}

// Step filters all the samples that can be: those of the series that are in a group.
func (f *Fleet) Step(ctx context.Context) error {
	if f.Calibrate == 0 {
		if err := f.Form(); err != nil {
			return err
		}
	}
	for _, g := range f.active {
		g.active = false
		if err := f.stepGroup(ctx, g, f.Observe); err != nil {
			return err
		}
	}
	f.active = f.active[:0]
	return nil
}

const blockRows = 512

func (f *Fleet) stepGroup(ctx context.Context, g *group, observe func(series int, in, out []float32) error) error {
	for g.longest() > 0 {
		lengths := f.gather(g, min(g.longest(), blockRows))
		f.out = slices.Grow(f.out[:0], len(f.in))[:len(f.in)]
		if err := g.bank.StepBlock(ctx, bank.Block{In: f.in, Out: f.out, Lengths: lengths, Frozen: f.Frozen}); err != nil {
			return err
		}
		for column, s := range g.members {
			n := lengths[column]
			if n == 0 {
				continue
			}
			for row := range n {
				s.out = append(s.out, f.out[row*len(lengths)+column])
			}
			if err := observe(s.index, s.in[:n], s.out[len(s.out)-n:]); err != nil {
				return err
			}
			s.in = s.in[n:]
		}
	}
	return nil
}

// IsStepped reports whether Step has left a result for each of a series' samples.
func (f *Fleet) IsStepped(index int) bool { return len(f.series[index].in) == 0 }

// Take returns a series' next result.
func (f *Fleet) Take(index int) float32 {
	s := f.series[index]
	v := s.out[0]
	s.out = s.out[1:]
	return v
}

// Health returns that of each series' filter. All must be in a group.
func (f *Fleet) Health() ([]bank.Health, error) {
	var all []bank.Health
	for _, g := range f.groups {
		health, err := g.bank.Health()
		if err != nil {
			return nil, err
		}
		all = append(all, health...)
	}
	return all, nil
}

// Close closes the banks.
func (f *Fleet) Close() {
	for _, g := range f.groups {
		g.bank.Close()
	}
	f.record.Close()
}
