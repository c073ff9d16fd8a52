package subbands

import (
	"errors"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// Plan describes the stage.
type Plan struct {
	Path
	// Channels is the width of a frame's input. References and Microphones are columns of it, and none is listed twice.
	Channels                int
	References, Microphones []int
}

// Stage gives the later stages each microphone without its echo. It is a stage.Stage, Waiter, Offliner and Placed.
//
// Given Frame.Next, it runs so many rows ahead of the frames, and its output is in step with them. Without, the
// microphones come out Latency rows late, after so many zeros.
type Stage struct {
	canceller
	info  stage.Info
	shape backend.Shape
	// ahead counts the rows that have been pushed, and that frames have yet to bring.
	ahead int
	// out is the later stages' input, and unwanted takes output that has been given before.
	out, unwanted []float32
}

// New returns a stage that has seen no samples. Its path has been checked.
func New(p Plan, r filters.Runtime) (*Stage, error) {
	spec := p.spec()
	device, err := filters.Open(spec, r)
	if err != nil {
		return nil, err
	}
	s := &Stage{canceller: newCanceller(p, device), info: device.Info, shape: spec.Shapes[0]}
	// The microphones start stale and with no scale. So until they have one, their filters read nothing.
	if err := s.review(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Info implements stage.Placed.
func (s *Stage) Info() stage.Info { return s.info }

// Lookahead implements stage.Waiter.
func (s *Stage) Lookahead() int { return s.Latency() }

// Cancels reports whether an echo is now being taken from a microphone.
func (s *Stage) Cancels(microphone int) bool { return s.microphones[microphone].trusted }

// Calibrate does nothing, since the first rows of a call say little of its levels.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Close implements stage.Stage.
func (s *Stage) Close() error { return s.backend.Close() }

// Step implements stage.Stage. It must be the first stage to change the input, since Frame.Next is as it was read.
func (s *Stage) Step(f *stage.Frame) error {
	s.out = append(s.out[:0], f.Input()...)
	rows, next, mode := f.Length(s.References[0]), f.Next, backend.Learning
	if rows < f.Rows() {
		next = next[:0]
	}
	if f.Frozen {
		mode = backend.Frozen
	}
	in, out := f.Input()[:rows*s.Channels], s.out[:rows*s.Channels]
	f.SetInput(s.out)
	// Output that is late still owes the rows before a break, and so takes no notice of one.
	if f.AfterBreak && next != nil || !s.wasExpecting(in) {
		if err := s.restart(); err != nil {
			return err
		}
	}
	if next != nil {
		return s.stepAligned(in, next, out, mode)
	}
	// Rows that were pushed while there was a Next have no output left to give.
	skipped := min(s.ahead*s.Channels, len(in))
	s.ahead -= skipped / s.Channels
	return s.push(in[skipped:], out[skipped:], mode)
}

func (s *Stage) restart() error {
	s.ahead = 0
	return s.forget()
}

// wasExpecting reports whether some rows begin with those that were pushed ahead. After a checkpoint they may not.
func (s *Stage) wasExpecting(in []float32) bool {
	for i := range s.microphones {
		m := &s.microphones[i]
		for row, pushed := range m.recent(s.ahead, 0)[:min(s.ahead, len(in)/s.Channels)] {
			if v := in[row*s.Channels+m.column]; v != pushed && (present(v) || present(pushed)) {
				return false
			}
		}
	}
	return true
}

// stepAligned pushes the rows of in and next that are new. Counted from the first of in, row t gives the output of
// row t − Latency. The output that no row gives, as at the end of a recording, is peeked at.
func (s *Stage) stepAligned(in, next, out []float32, mode backend.Mode) error {
	width := s.Channels
	late, at := s.Latency()*width, s.ahead*width
	next = next[:min(len(next), late)]
	for _, part := range [...]struct {
		start int
		rows  []float32
	}{{0, in}, {len(in), next}} {
		for end := part.start + len(part.rows); at < end; {
			rows, to := part.rows[at-part.start:], out[max(at-late, 0):]
			if at < late {
				rows = rows[:min(len(rows), late-at)]
				s.unwanted = room.Resized(s.unwanted, len(rows))
				to = s.unwanted
			}
			if err := s.push(rows, to, mode); err != nil {
				return err
			}
			at += len(rows)
		}
	}
	s.ahead = (at - len(in)) / width
	if at-late == len(out) {
		return nil
	}
	given := max(late-at, 0)
	rest := slices.Concat(make([]float32, given), out[max(at-late, 0):])
	err := s.peek(rest)
	copy(out[max(at-late, 0):], rest[given:])
	return err
}
