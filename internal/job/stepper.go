package job

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/recording"
)

// A Stepper is a job whose rows its caller hands over as they come. It gives the bits that [Run] gives, passes triggers
// through as Run does, and shares its checkpoints. It scores nothing. Its methods may be called from any goroutine.
type Stepper struct {
	// Layout says which of the input's channels a row holds, and Names are those of the output.
	Layout Layout
	Names  []string

	mutex  sync.Mutex
	model  *model
	bypass bypass
	// frozen and freeRun are as in bank.Block.
	frozen, freeRun bool
	// padded is the bank's input, if that has targets which the rows lack.
	padded []float32
}

// NewStepper readies a bank for rows like those of Options.Input. A new bank is calibrated on the first of those, and has
// stepped none. Options.State is only read, and Options.Output is not used. Close the stepper when done.
func NewStepper(ctx context.Context, t Task, o Options) (*Stepper, error) {
	if t.Job == Classify || t.Offline {
		return nil, errors.New("classify and --offline read the whole input first, and so cannot be stepped")
	}
	if t.Ahead != 0 || t.wantsMeasures() || o.SaveEvery != 0 {
		return nil, errors.New("rows that are stepped as they come give only the output, with no --ahead, --lower, --upper, --deviations, --z-scores or --save-every")
	}
	r, err := openRun(ctx, t, &o)
	if err != nil {
		return nil, err
	}
	defer r.input.Close()
	possible, err := r.findTriggers(ctx)
	if err != nil {
		return nil, err
	}
	s := &Stepper{frozen: o.Freeze, freeRun: r.runsFree()}
	if s.Layout, err = r.layout(possible); err != nil {
		return nil, err
	}
	if err := r.startModel(); err != nil {
		return nil, err
	}
	s.model = r.model
	s.bypass = newBypass(possible, s.model, r.input.wiring.targets)
	for _, f := range s.model.config.Filters {
		s.Names = append(s.Names, s.model.config.Names[f.Target])
	}
	if err := r.calibrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// calibrate shows a new bank the input's first rows.
func (r *run) calibrate(ctx context.Context) error {
	rows := r.calibrationRows()
	if total := r.input.Info().Rows; total != recording.Unknown {
		rows = int(min(int64(rows), total))
	}
	if rows == 0 {
		return nil
	}
	window, err := readRows(ctx, r.input.Reader, rows, pipeline.PadWithMissing)
	if err != nil {
		return err
	}
	r.warn(r.input.Warnings()...)
	return r.model.Calibrate(window)
}

// Step filters in, which is rows × Layout.Channels, into out, which is rows × Names. It returns how many rows it did:
// all, unless ctx ends first. It can then go on from there.
func (s *Stepper) Step(ctx context.Context, in, out []float32) (rows int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	width, channels := len(s.Layout.Channels), s.model.config.Channels
	if len(in)%width != 0 {
		return 0, fmt.Errorf("the input has %d values, which is not whole rows of %d channels", len(in), width)
	}
	if channels > width && len(in) > 0 {
		in = s.pad(in, width, channels)
	}

	start := s.model.Samples()
	err = s.model.StepBlock(ctx, bank.Block{In: in, Out: out, Frozen: s.frozen, FreeRun: s.freeRun})
	rows = int(s.model.Samples() - start)
	if rows > 0 && len(s.bypass) > 0 {
		s.bypass.apply(&pipeline.Chunk{Block: &recording.Block{Start: start, Rows: rows}, In: in[:rows*channels], Out: out[:rows*len(s.Names)]})
	}
	return rows, err
}

// pad widens rows with missing samples.
func (s *Stepper) pad(in []float32, width, channels int) []float32 {
	b := &recording.Block{Rows: len(in) / width, Channels: width, Data: in}
	if len(s.padded) < b.Rows*channels {
		s.padded = make([]float32, b.Rows*channels)
	}
	padded := s.padded[:b.Rows*channels]
	_ = pipeline.PadWithMissing(b, padded) // It cannot fail.
	return padded
}

// Samples returns how many rows the bank has stepped, those before a checkpoint included.
func (s *Stepper) Samples() int64 { return s.model.Samples() }

// Info returns what the bank runs on, and why.
func (s *Stepper) Info() bank.Info { return s.model.Info() }

// SaveFile writes a checkpoint, whole or not at all.
func (s *Stepper) SaveFile(path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.bypass.remember(s.model); err != nil {
		return err
	}
	return s.model.SaveFile(path)
}

// Close frees the bank's threads and device memory.
func (s *Stepper) Close() error { return s.model.Close() }
