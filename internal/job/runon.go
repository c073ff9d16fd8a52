package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

// RunOn passes a further input through a runner from Open, as a run would that resumed its checkpoint. The Result is
// about that input alone. Of the spec it takes only what to read and what to write, and its Channels must list those of
// the runner's Layout. With Ahead it steps nothing: the input only shows the times that the forecast is to follow.
func (r *Runner) RunOn(ctx context.Context, s Spec) (*Result, error) {
	if err := s.checkForecasting(); err != nil {
		return nil, err
	}
	s.Read.Select, s.Read.Exact = []string{s.Channels}, r.Layout().Exact
	reader, err := recording.Open(s.Input, s.Read)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if got := len(reader.Info().Channels); got != r.input.width() {
		return nil, fmt.Errorf("the input has %d channels, and the bank has %d", got, r.input.width())
	}

	opened, first, m := r.spec, r.input, r.channels()
	defer func() { r.spec, r.input = opened, first }()
	s.Job, s.Freeze, s.SameUnits, r.spec = opened.Job, opened.Freeze, opened.SameUnits, &s
	first.history = cmp.Or(first.history, &recording.History{})
	r.input = &input{Reader: reader, wiring: first.wiring, config: first.config, history: first.history}
	r.input.isFirst = m.Samples() == 0 && !m.calibrated && !m.resumed
	r.rows, r.start, m.scores = 0, time.Now(), nil
	r.monitor, r.warnings = s.Monitor, nil

	// The input goes on from the bank's last times and offsets, as it would from a checkpoint's.
	defer m.TakeCentred(false)
	m.config.Origins = m.Config().Origins
	if err := r.input.prepare(&s, &m.config); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.adoptOrigins(), m.suggestSeasons()); err != nil {
		return nil, err
	}

	out, err := createOutputs(r)
	if err != nil {
		return nil, err
	}
	defer out.abort()
	if err := r.pushAll(ctx, out); err != nil {
		return nil, err
	}
	if err := out.commit(false); err != nil {
		return nil, err
	}
	if s.Ahead == 0 {
		r.warn(reader.Warnings()...)
		if err := r.mark(out.files[0].Writer); err != nil {
			return nil, err
		}
	}
	// A block may be a few rows, and then it means nothing that they came out worse.
	r.monitor = nil
	return out.result()
}

// pushAll is a pipeline for an input that is too short to repay one.
func (r *Runner) pushAll(ctx context.Context, out *outputs) error {
	block, f := r.input.NewBlock(r.blockRows()), &stage.Frame{}
	for ctx.Err() == nil {
		err := r.input.read(block, f)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case r.spec.Ahead > 0:
			err = out.passOver(block)
		default:
			err = r.Push(context.WithoutCancel(ctx), f, func(f *stage.Frame) error { return out.write(f, block) })
			r.Release(f)
		}
		if err != nil {
			return err
		}
	}
	return ErrInterrupted
}

// passOver shows the files of a forecast some rows that were stepped before.
func (o *outputs) passOver(b *recording.Block) error {
	unused := make([]float32, b.Rows*o.model.width())
	for _, file := range o.files {
		if err := file.Write(b, unused); err != nil {
			return err
		}
	}
	return nil
}
