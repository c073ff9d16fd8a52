package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// The bank that is modelled, and the most that an arbiter may add to its job.
const (
	outputs, blockRows = 65536, 256
	greatestArbiter    = 0.15
)

// job is a default job, with one channel to read for each output or, in cancel, one for all. In forecasts and long
// paths an output is that of one filter, and the host puts those together.
type job struct {
	name string
	// filters are those of one output, and channels the input columns that it adds. Cancel has no filters.
	filters  []backend.Shape
	channels int
	arbiter  int
	// least is the rate that it is held to on an H100, in billions of outputs a second.
	least float64
}

var (
	predicting = ownPast(64)
	// identifying follows identifyPresets in package bank.
	identifying = []backend.Shape{
		centred(64, 8), centred(64, 8), centred(36, 3), centred(24, 1),
		centred(9, 8), centred(9, 8), centred(9, 8), centred(9, 8), centred(5, 4), centred(5, 4), centred(2, 1), centred(2, 1),
	}
	jobs = []job{
		{"predict", []backend.Shape{predicting}, 1, arbiter.FallingBack, 1.5},
		{"clean", []backend.Shape{predicting}, 1, arbiter.Repairing, 1.5},
		{"identify", identifying, 2, arbiter.Selecting, 0.3},
		{name: "cancel", least: 2},
		{"predict --ahead", []backend.Shape{seasonal(24, 168)}, 1, arbiter.Pass, 5},
		{"cancel --lags 2560", []backend.Shape{subband(22)}, 1, arbiter.Pass, 1.5},
	}
)

// profile is where the time of one block goes, in seconds. Work that other work hides is in none of them.
type profile struct{ steps, arbiters, state, transfers, calls float64 }

func (p profile) total() float64 { return p.steps + p.arbiters + p.state + p.transfers + p.calls }

// rate is in billions of outputs a second.
func (p profile) rate() float64 { return outputs * blockRows / p.total() / 1e9 }

// arbiterShare is what the arbiters add to the rest.
func (p profile) arbiterShare() float64 { return p.arbiters / (p.total() - p.arbiters) }

// overlap adds the copies and the driver's calls of a pass, whose kernels take the given time in so many tiles.
// Only the first tile's upload and the last one's download are exposed, unless the link or the host cannot keep up.
func (p *profile) overlap(c card, kernels float64, tiles, callsATile, wordsIn, wordsOut int) {
	in, out := 4*float64(wordsIn)/c.link, 4*float64(wordsOut)/c.link
	p.transfers += (in+out)/float64(tiles) + max(max(in, out)-kernels, 0)
	p.calls += max(float64(callsATile)*callSeconds, float64(tiles*callsATile)*callSeconds-kernels)
}

// filtersJob follows the pipeline of package gpu. Either card has the memory to take the block in one pass.
func (m *model) filtersJob(j job, c card) (p profile, err error) {
	var waves, drain float64
	shapes := map[string]bool{}
	for _, shape := range j.filters {
		s, err := m.step(shape, c)
		if err != nil {
			return p, err
		}
		layout := launch.NewLayout(shape)
		waves += outputs / float64(s.wave)
		p.steps += outputs / float64(s.wave) * blockRows * s.together / c.hertz
		p.state += 2 * 4 * outputs * float64(layout.RecordWords()+layout.MatrixWords()) / c.memory
		drain = max(drain, s.alone)
		shapes[fmt.Sprint(shape)] = true
	}
	// The last warps have nothing beside them.
	p.steps += blockRows * drain / c.hertz

	// An arbiter's warp takes the place of one that steps, and the last tile's arbiters run alone.
	cycles, err := m.arbiter(j.arbiter, c)
	if err != nil {
		return p, err
	}
	const steppingWarps = 8
	turns := outputs / launch.Warp / float64(steppingWarps*c.multiprocessors)
	p.arbiters = (turns + 1) * blockRows * cycles / c.hertz

	waveFilters := float64(outputs*len(j.filters)) / waves
	tileWaves := scalar.CeilDiv(launch.TileSteps, blockRows*int(waveFilters)) * len(shapes)
	// A tile has two copies, a launch of arbiters and five calls on events, and each section a launch and three such calls.
	p.overlap(c, p.total(), int(waves)/tileWaves, 8+4*len(shapes), blockRows*outputs*j.channels, blockRows*outputs)
	return p, nil
}

func (m *model) job(j job, c card) (profile, error) {
	if j.filters == nil {
		return m.cancelJob(c)
	}
	return m.filtersJob(j, c)
}

// check holds a job to its rate on an H100, and its arbiter to its share on any card.
func (j job) check(c card, p profile) error {
	if c.name == h100.name && !(p.rate() >= j.least) {
		return fmt.Errorf("%s is modelled at %.3f billion outputs a second on an %s, and is held to %g", j.name, p.rate(), c.name, j.least)
	}
	if !(p.arbiterShare() <= greatestArbiter) {
		return fmt.Errorf("the arbiter adds %.1f%% to %s on an %s, and is held to %g%%", 100*p.arbiterShare(), j.name, c.name, 100*greatestArbiter)
	}
	return nil
}

// jobRates returns the table of modelled jobs in Markdown, and an error if any is too slow.
func (m *model) jobRates() (string, error) {
	var b strings.Builder
	b.WriteString("| Job | Card | Steps | State | Arbiter | Copies and calls | Rate |\n|---|---|---|---|---|---|---|\n")
	var errs []error
	for _, c := range []card{h100, geForce} {
		for _, j := range jobs {
			p, err := m.job(j, c)
			if err != nil {
				return "", fmt.Errorf("%s: %w", j.name, err)
			}
			arbiters := "none"
			if p.arbiters > 0 {
				arbiters = fmt.Sprintf("%.2f (+%.0f%%)", 1e3*p.arbiters, 100*p.arbiterShare())
			}
			fmt.Fprintf(&b, "| `%s` | %s | %.2f | %.2f | %s | %.2f | %.2f |\n",
				j.name, c.name, 1e3*p.steps, 1e3*p.state, arbiters, 1e3*(p.transfers+p.calls), p.rate())
			errs = append(errs, j.check(c, p))
		}
	}
	return b.String(), errors.Join(errs...)
}
