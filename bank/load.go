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

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/trigger"
)

// LoadOptions say where a saved bank is to run, and how much of it.
type LoadOptions struct {
	Runtime
	// Channels is nil for the whole bank. Otherwise it lists the saved channels that become the new bank's
	// channels 0, 1, and so on. The filters whose targets are listed are kept, in the order of the list,
	// and their inputs must be listed too. So a bank can be split over machines.
	Channels []int
	// Coverage, unless it is 0, takes the place of the saved Config.Coverage.
	Coverage float64
	// Roles is Config.Roles for the new bank.
	Roles []Role
}

// ReadConfig returns the configuration in a checkpoint, reading little more than that.
func ReadConfig(r io.Reader) (Config, error) {
	saved, err := readHeader(r)
	if err != nil {
		return Config{}, err
	}
	return saved.expand(), nil
}

// Load returns the bank that [Bank.Save] wrote. On the same backend and instruction set it goes on bit for
// bit as the saved one would have. A checkpoint that is damaged anywhere is refused.
func Load(r io.Reader, options LoadOptions) (*Bank, error) {
	saved, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	return saved.load(options)
}

func (s *savedBank) load(options LoadOptions) (*Bank, error) {
	part, err := pick(s.expand(), options.Channels)
	if err != nil {
		return nil, err
	}
	part.Runtime, part.Coverage = options.Runtime, cmp.Or(options.Coverage, part.Coverage)
	part.Roles = options.Roles
	p, err := newPlan(part.Config)
	if err != nil {
		return nil, err
	}
	p.before = s.before
	// The candidates are the saved ones, whatever the default is now.
	for from, to := range part.filters {
		if to >= 0 {
			p.designs[p.wirings[to].Design].candidates = s.designs[s.wirings[from].Design].candidates
		}
	}
	designs, err := s.readDesigns()
	if err != nil {
		return nil, err
	}
	b, err := build(p, featuresOf(designs...))
	if err != nil {
		return nil, err
	}
	b.samples = s.samples
	places := [][]int{stage.OfChannel: part.channels, stage.OfFilter: part.filters, stage.OfBank: {0}, stage.OfInputs: s.keptAlike(part.filters)}
	err = s.readStates(func(key stage.Key) (*Bank, int) { return b, places[key.Scope][key.Index] }, part.channels)
	if err != nil {
		return nil, errors.Join(err, b.stop())
	}
	return b, nil
}

// savedBank is a checkpoint whose header has been read. Its readDesigns and readStates read the rest, in that order.
type savedBank struct {
	*plan
	samples int64
	format  int
	// verdicts are those that the names of an older format held.
	verdicts map[int]trigger.Follower
	in       *records.Reader
}

// errEmptyFleet is the error of a checkpoint that only a fleet can write.
var errEmptyFleet = errors.New("the checkpoint is that of a fleet with no series")

func checkpointError(err error) error {
	if errors.Is(err, records.ErrDamaged) {
		return fmt.Errorf("the checkpoint is %w", err)
	}
	return fmt.Errorf("reading the checkpoint: %w", err)
}

func readHeader(r io.Reader) (*savedBank, error) {
	start := make([]byte, len(magic)+4)
	if _, err := io.ReadFull(r, start); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, checkpointError(err)
	} else if err != nil || !bytes.HasPrefix(start, []byte(magic)) {
		return nil, errors.New("this is not an rffbank checkpoint")
	}
	v := binary.LittleEndian.Uint32(start[len(magic):])
	if v < 1 || v > formatVersion {
		return nil, fmt.Errorf("the checkpoint has format %d, and this version reads up to %d: it is damaged or from a later version", v, formatVersion)
	}

	in := records.NewReader(r)
	in.Next()
	var h header
	err := json.Unmarshal(in.Rest(), &h)
	if err == nil && h.Job != "" && h.Channels == 0 && len(h.Filters) == 0 && endsHere(in, v) {
		return nil, errEmptyFleet
	}
	if err != nil || len(h.Filters) == 0 {
		in.Fail("is not a header")
	}
	var verdicts map[int]trigger.Follower
	if v < 3 {
		verdicts = h.takeVerdicts()
	}
	c := h.config()
	for i := range h.Designs {
		// Format 1 knew only plain filters.
		h.Designs[i].Plain = h.Designs[i].Plain || v == 1
	}
	for _, w := range h.Filters {
		if w.Design < 0 || w.Design >= len(h.Designs) {
			in.Fail("names settings that it does not hold")
			break
		}
		c.Filters = append(c.Filters, w.filter(h.Designs[w.Design]))
	}
	if in.Err() != nil {
		return nil, checkpointError(in.Err())
	}
	saved, err := newPlan(c)
	if err == nil {
		err = saved.restoreCandidates(&h)
	}
	if err != nil {
		return nil, fmt.Errorf("the checkpoint's configuration: %w", err)
	}
	saved.before = h.Backend
	return &savedBank{saved, h.Samples, int(v), verdicts, in}, nil
}

// endsHere reports whether nothing but the end of a checkpoint follows its header.
func endsHere(in *records.Reader, format uint32) bool {
	if format >= 3 {
		in.Next()
	}
	return in.Finish() == nil
}

// restoreCandidates puts the saved candidates in place of those that are the default now.
func (p *plan) restoreCandidates(h *header) error {
	done := make([]bool, len(p.designs))
	for i, w := range p.wirings {
		d, saved := &p.designs[w.Design], h.Filters[i].Design
		if done[w.Design] || d.choices() == nil {
			continue
		}
		if saved >= len(h.Candidates) || len(h.Candidates[saved]) == 0 || len(h.Candidates[saved]) > maxCandidates {
			return fmt.Errorf("filter %d has no candidates, or over %d", i, maxCandidates)
		}
		done[w.Design], d.candidates = true, nil
		for _, m := range h.Candidates[saved] {
			m, err := p.config.newCandidate(m, d.pattern)
			if err != nil {
				return fmt.Errorf("filter %d: %w", i, err)
			}
			d.candidates = append(d.candidates, m)
		}
	}
	return nil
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

	s.Channels, s.Names, s.Origins, s.Filters = len(channels), nil, nil, nil
	for to, from := range channels {
		if from < 0 || from >= saved.Channels || s.channels[from] >= 0 {
			return s, fmt.Errorf("channel %d is listed twice, or is not among the checkpoint's 0 to %d", from, saved.Channels-1)
		}
		s.channels[from] = to
		if saved.Origins != nil {
			s.Origins = append(s.Origins, saved.Origins[from])
		}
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
