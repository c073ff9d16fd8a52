package bank

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/frames"
)

// LoadOptions say where a saved bank is to run, and how much of it.
type LoadOptions struct {
	Runtime
	// Channels is nil for the whole bank. Otherwise it lists the saved channels that become the new bank's
	// channels 0, 1, and so on. The filters whose targets are listed are kept, in the order of the list,
	// and their inputs must be listed too. So a bank can be split over machines.
	Channels []int
}

// ReadConfig returns the configuration in a checkpoint, reading little more than that.
func ReadConfig(r io.Reader) (Config, error) {
	_, saved, _, err := readHeader(r)
	if err != nil {
		return Config{}, err
	}
	return saved.expand(), nil
}

// Load returns the bank that [Bank.Save] wrote. On the same backend and instruction set it goes on bit for
// bit as the saved one would have. A checkpoint that is damaged anywhere is refused.
func Load(r io.Reader, options LoadOptions) (*Bank, error) {
	in, saved, samples, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	part, err := pick(saved.expand(), options.Channels)
	if err != nil {
		return nil, err
	}
	part.Runtime = options.Runtime
	p, err := newPlan(part.Config)
	if err != nil {
		return nil, err
	}

	maps := map[mapKey]backend.FeatureMap{}
	for _, r := range saved.recipes {
		in.Next()
		m := backend.FeatureMap{Freq: in.AppendFloats(nil), Phase: in.AppendFloats(nil)}
		if len(m.Phase) != r.shape.Cosines || len(m.Freq) != r.shape.Cosines*len(r.shape.Taps) {
			in.Fail("has the wrong number of random features")
		}
		maps[r.mapKey()] = m
	}
	if in.Err() != nil {
		return nil, checkpointError(in.Err())
	}
	b, err := build(p, func(r *recipe) backend.FeatureMap { return maps[r.mapKey()] })
	if err != nil {
		return nil, err
	}
	b.samples = samples
	b.loadChannels(in, part.channels)
	if err := b.loadFilters(in, part.filters); err != nil {
		return nil, errors.Join(err, b.stop())
	}
	if b.array != nil {
		b.array.Load(in, part.channels)
	}
	if err := in.Finish(); err != nil {
		return nil, errors.Join(checkpointError(err), b.stop())
	}
	return b, nil
}

func checkpointError(err error) error {
	if errors.Is(err, frames.ErrDamaged) {
		return fmt.Errorf("the checkpoint is %w", err)
	}
	return fmt.Errorf("reading the checkpoint: %w", err)
}

func readHeader(r io.Reader) (in *frames.Reader, saved *plan, samples int64, err error) {
	start := make([]byte, len(magic)+4)
	if _, err := io.ReadFull(r, start); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil, 0, checkpointError(err)
	} else if err != nil || !bytes.HasPrefix(start, []byte(magic)) {
		return nil, nil, 0, errors.New("this is not an rffbank checkpoint")
	}
	if v := binary.LittleEndian.Uint32(start[len(magic):]); v < 1 || v > formatVersion {
		return nil, nil, 0, fmt.Errorf("the checkpoint has format %d, and this version reads up to %d: it is damaged or from a later version", v, formatVersion)
	}

	in = frames.NewReader(r)
	in.Next()
	var h header
	if err := json.Unmarshal(in.Rest(), &h); err != nil || len(h.Filters) == 0 {
		in.Fail("is not a header")
	}
	c := Config{
		Channels: h.Channels, Names: h.Names, Job: h.Job, Horizon: h.Horizon, Delay: h.Delay,
		Textbook: h.Textbook, FixedScale: h.FixedScale, Array: h.Array,
	}
	for _, w := range h.Filters {
		if w.Recipe < 0 || w.Recipe >= len(h.Recipes) {
			in.Fail("names settings that it does not hold")
			break
		}
		c.Filters = append(c.Filters, w.filter(h.Recipes[w.Recipe]))
	}
	if in.Err() != nil {
		return nil, nil, 0, checkpointError(in.Err())
	}
	if saved, err = newPlan(c); err != nil {
		return nil, nil, 0, fmt.Errorf("the checkpoint's configuration: %w", err)
	}
	return in, saved, h.Samples, nil
}

// subset is a part of a saved bank, with the new index of each saved channel and filter, or −1.
type subset struct {
	Config
	channels, filters []int
}

func pick(saved Config, channels []int) (subset, error) {
	s := subset{saved, slices.Repeat([]int{-1}, saved.Channels), slices.Repeat([]int{-1}, len(saved.Filters))}
	if channels == nil {
		for _, indices := range [][]int{s.channels, s.filters} {
			for i := range indices {
				indices[i] = i
			}
		}
		return s, nil
	}

	s.Channels, s.Names, s.Filters = len(channels), nil, nil
	for to, from := range channels {
		if from < 0 || from >= saved.Channels || s.channels[from] >= 0 {
			return s, fmt.Errorf("channel %d is listed twice, or is not among the checkpoint's 0 to %d", from, saved.Channels-1)
		}
		s.channels[from] = to
		if saved.Names != nil {
			s.Names = append(s.Names, saved.Names[from])
		}
	}
	var kept []int
	for i, f := range saved.Filters {
		if s.channels[f.Target] >= 0 {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		return s, errors.New("no filter in the checkpoint has its target among the listed channels")
	}
	slices.SortStableFunc(kept, func(i, j int) int {
		return cmp.Compare(s.channels[saved.Filters[i].Target], s.channels[saved.Filters[j].Target])
	})
	for to, from := range kept {
		f := saved.Filters[from]
		read := make([]*int, 0, len(f.Inputs)+len(f.Taps))
		for k := range f.Inputs {
			read = append(read, &f.Inputs[k])
		}
		for k := range f.Taps {
			read = append(read, &f.Taps[k].Channel)
		}
		for _, c := range read {
			if s.channels[*c] < 0 {
				return s, fmt.Errorf("the filter for channel %d reads channel %d, which must be listed too", f.Target, *c)
			}
			*c = s.channels[*c]
		}
		f.Target = s.channels[f.Target]
		s.Filters, s.filters[from] = append(s.Filters, f), to
	}
	return s, nil
}

func (b *Bank) loadChannels(in *frames.Reader, index []int) {
	for _, c := range index {
		in.Next()
		if c < 0 || in.Err() != nil {
			continue
		}
		for column := c; column < b.config.width(); column += b.config.Channels {
			b.watch.Import(column, readWatched(in))
		}
		readDelayed(in, &b.targets, c)
	}
}

func (b *Bank) loadFilters(in *frames.Reader, index []int) error {
	next, seen := newBatch(&b.spec, true), make([]bool, len(index))
	for range index {
		in.Next()
		saved := in.Int(int64(len(index) - 1))
		if seen[saved] {
			in.Fail("repeats a filter")
		}
		seen[saved] = true
		if i := index[saved]; i >= 0 && in.Err() == nil {
			readState(in, next.add(i), b.spec.ShapeOf(i))
		}
		if in.Err() != nil {
			break
		}
		if next.full() {
			if err := b.backend.Import(next.filters, next.states); err != nil {
				return err
			}
			next.empty()
		}
	}
	if err := in.Err(); err != nil {
		return checkpointError(err)
	}
	return b.backend.Import(next.filters, next.states)
}
