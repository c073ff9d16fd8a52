package subbands

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/bound"
)

// signals is all that the canceller keeps on the host.
type signals struct {
	references  []channel
	microphones []microphone
	// phase counts the rows since the last review.
	phase int
	// leadIn counts the rows of output that are yet to come before that of the first row.
	leadIn int
}

func (s *signals) clone() signals {
	twin := signals{phase: s.phase, leadIn: s.leadIn}
	for i := range s.references {
		twin.references = append(twin.references, s.references[i].clone())
	}
	for i := range s.microphones {
		twin.microphones = append(twin.microphones, s.microphones[i].clone())
	}
	return twin
}

// eachChannel visits the references, and then the microphones.
func (s *signals) eachChannel(visit func(*channel)) {
	for i := range s.references {
		visit(&s.references[i])
	}
	for i := range s.microphones {
		visit(&s.microphones[i].channel)
	}
}

// canceller takes rows, and gives each microphone without its echo, Latency rows late.
type canceller struct {
	Plan
	signals
	backend   backend.Backend
	transform *transform
	// The backend steps up to batch segments at once, from heard to predicted.
	batch            int
	heard, predicted spectra
	changes          []backend.Change
}

// reviewSegments is how often filters may be started again. A batch ends there, so the result does not depend on where
// frames do. It is enough segments for the filters to spend most of their time in cache.
const reviewSegments = 16

func newCanceller(p Plan, filters backend.Backend) canceller {
	// The last rows of a recording are finished in one batch.
	batch := max(reviewSegments, p.Latency()/p.Hop+2)
	c := canceller{
		Plan: p, signals: signals{leadIn: p.Latency()}, backend: filters, transform: newTransform(p.Path), batch: batch,
		heard:     newSpectra(batch, 2*len(p.References)+len(p.Microphones), p.bins()),
		predicted: newSpectra(batch, len(p.Microphones), p.filters()),
	}
	for _, column := range p.References {
		c.references = append(c.references, newChannel(column, p.segment()+p.referenceDelay(), batch*p.Hop))
	}
	for _, column := range p.Microphones {
		c.microphones = append(c.microphones, newMicrophone(column, p.Path, batch*p.Hop))
	}
	return c
}

// push takes some rows, and writes the microphones' columns of as many.
func (c *canceller) push(in, out []float32, mode backend.Mode) error {
	for period := reviewSegments * c.Hop; len(in) > 0; {
		n := min(len(in), (period-c.phase)*c.Channels)
		if err := c.pushBatch(in[:n], out, mode); err != nil {
			return err
		}
		in, out, c.phase = in[n:], out[n:], (c.phase+n/c.Channels)%period
		if c.phase == 0 && mode == backend.Learning {
			if err := c.review(); err != nil {
				return err
			}
		}
	}
	return nil
}

// pushBatch is push for rows whose segments the backend steps at once. It leaves the phase as it was.
func (c *canceller) pushBatch(in, out []float32, mode backend.Mode) error {
	rows, segments := len(in)/c.Channels, 0
	c.eachChannel(func(ch *channel) { ch.append(in, c.Channels) })
	for end := c.Hop - c.phase%c.Hop; end <= rows; end += c.Hop {
		c.analyse(segments, rows-end)
		segments++
	}
	if segments > 0 {
		if err := c.step(segments, mode); err != nil {
			return err
		}
	}
	for i := range c.microphones {
		c.subtract(i, rows, out)
	}
	c.leadIn = max(c.leadIn-rows, 0)
	return nil
}

func (c *canceller) step(segments int, mode backend.Mode) error {
	return c.backend.Step(backend.Block{Rows: 2 * segments, In: c.heard.first(segments), Out: c.predicted.first(segments), Mode: mode})
}

// analyse transforms a segment of the batch, which ends so many rows before the newest.
func (c *canceller) analyse(segment, back int) {
	anyReference := false
	for i := range c.references {
		_, rescaled := c.references[i].analyse(c.transform, back+c.referenceDelay())
		anyReference = anyReference || rescaled
		c.heard.at(segment, 2*i).set(c.transform.bins, 1)
		c.heard.at(segment, 2*i+1).set(c.transform.bins, 1i)
	}
	for i := range c.microphones {
		m := &c.microphones[i]
		if anyReference {
			// What the microphone heard before says nothing of how loud the echo is now.
			m.peak, m.lastPeak, m.scale = 0, 0, 0
		}
		whole, rescaled := m.analyse(c.transform, back+c.microphoneDelay())
		m.stale = m.stale || rescaled || anyReference
		if heard := c.heardBy(i, segment); whole {
			heard.set(c.transform.bins, 1)
		} else {
			heard.setMissing()
		}
	}
}

func (c *canceller) heardBy(microphone, segment int) spectrum {
	return c.heard.at(segment, 2*len(c.references)+microphone)
}

// subtract writes a microphone's output for the rows that have just been analysed.
func (c *canceller) subtract(i, rows int, out []float32) {
	m, segment, phase := &c.microphones[i], 0, c.phase%c.Hop
	for row, sample := range m.recent(rows, c.Latency()) {
		if phase++; phase == c.Hop {
			m.addSegment(c.transform, c.heardBy(i, segment), c.predicted.at(segment, i), rows-1-row+c.microphoneDelay())
			phase, segment = 0, segment+1
		}
		out[row*c.Channels+m.column] = m.bound.Step(sample, m.echo[phase], bound.Whole)
	}
	for row := range min(c.leadIn, rows) {
		out[row*c.Channels+m.column] = 0
	}
}

// review starts stale filters again, in the channels' present units. So a call may open with silence. Filters that
// are cancelling an echo are left alone: the ratio of their units is about right, and nothing else matters.
func (c *canceller) review() error {
	c.changes = c.changes[:0]
	for i := range c.microphones {
		m := &c.microphones[i]
		restart := m.stale && !m.trusted
		if m.stale = false; !restart {
			continue
		}
		from, to := c.filtersOf(i)
		for filter := from; filter < to; filter++ {
			c.changes = append(c.changes, backend.Change{Filter: filter, Source: backend.Target, Kind: backend.Relearn, Units: m.units()})
			for input := range 2 * len(c.references) {
				c.changes = append(c.changes, backend.Change{Filter: filter, Source: 1 + input, Kind: backend.Relearn, Units: c.references[input/2].units()})
			}
		}
	}
	if len(c.changes) == 0 {
		return nil
	}
	return c.backend.Step(backend.Block{Changes: c.changes})
}

// peek writes what the next rows pushed would give if they were all missing, and changes nothing.
func (c *canceller) peek(out []float32) error {
	kept := c.signals
	defer func() { c.signals = kept }()
	c.signals = kept.clone()
	return c.pushBatch(slices.Repeat([]float32{missing}, len(out)), out, backend.Ahead)
}

// forget drops the rows so far, and keeps what was learned from them.
func (c *canceller) forget() error {
	for i := range c.references {
		c.references[i].forget()
	}
	for i := range c.microphones {
		c.microphones[i].forget()
	}
	c.phase, c.leadIn = 0, c.Latency()
	// Silence empties the filters' delay lines.
	clear(c.heard.values)
	for left := c.depth(); left > 0; left -= c.batch {
		if err := c.step(min(left, c.batch), backend.Frozen); err != nil {
			return err
		}
	}
	return nil
}
