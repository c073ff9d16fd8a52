package job

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// ErrInterrupted is within the error of a run whose context ended before its input did.
var ErrInterrupted = interrupt.ErrInterrupted

// Run does a task. Its files appear whole or not at all, and the checkpoint comes last.
//
// If ctx ends first, or the input is a pipe that fails, Run keeps the rows done so far with the state that
// goes with them. It then returns both their Result and an error. After any other error the Result is nil.
func Run(ctx context.Context, s Spec) (*Result, error) {
	t, o := s.Task, s.Options
	if err := cmp.Or(t.checkOffline(&o), t.checkSaveEvery(&o)); err != nil {
		return nil, err
	}
	if err := o.files(t).Check(); err != nil {
		return nil, err
	}
	if path := o.stateDestination(); path != "" {
		unlock, err := atomicfile.Lock(path)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	o.Read.Live = t.mayBeLive(&o)
	in, err := t.open(ctx, &o)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if t.Offline && in.Piped() {
		return nil, errOfflinePipe
	}
	r := &run{task: t, options: &o, input: in, journal: journal{monitor: o.Monitor}}
	if in.Info().Live {
		return r.doLive(ctx)
	}
	return r.do(ctx)
}

// run is one task in progress.
type run struct {
	task    Task
	options *Options
	input   *input
	model   *model
	saver   *saver
	journal
}

// sink is the last stage of a pipeline. It writes what the bank made of each chunk, and scores it.
type sink interface {
	consume(*pipeline.Chunk) error
	// remember puts in the bank what its checkpoint must keep of the chunks so far.
	remember() error
	output
}

// output is what a run has made.
type output interface {
	// commit gives the output its name. abort discards it, unless it was committed.
	commit() (recording.Report, error)
	abort()
	// score puts the score in a result, and writes the report.
	score(*Result) error
}

func (r *run) do(ctx context.Context) (*Result, error) {
	possible, err := r.findTriggers(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.startModel(); err != nil {
		return nil, err
	}
	defer r.model.Close()
	r.saver = newSaver(r.model.saveTo, r.model.Save, r.options.SaveEvery)
	defer r.saver.wait()
	if err := cmp.Or(r.checkArrayInput(), r.checkCoverage(r.model.config.Coverage)); err != nil {
		return nil, err
	}

	var out sink
	if r.task.Job == Classify {
		out, err = newLabelSink(r)
	} else {
		out, err = newSignalSink(r, possible)
	}
	if err != nil {
		return nil, err
	}
	defer out.abort()

	flow, err := r.flow(ctx, out)
	if err != nil {
		return nil, err
	}
	m := r.model
	return r.finish(out, flow, &Result{Steps: flow.Rows * int64(len(m.config.Filters)), Backend: m.Info(), Resumed: m.resumed})
}

func (r *run) pipeline(out sink) *pipeline.Pipeline {
	m, info := r.model, r.input.Info()
	p := &pipeline.Pipeline{
		Reader: r.input.Reader, Bank: m.Bank, Channels: m.config.Channels, Filters: len(m.config.Filters),
		Block: r.options.Block, Calibrate: r.calibrationRows(), Frozen: r.options.Freeze, Scores: r.task.Events != "",
		Damage: m.config.Array, FreeRun: r.runsFree(),
		Ragged: info.Long && len(m.config.Filters[0].Inputs) == 0,
		Consume: func(c *pipeline.Chunk) error {
			r.progress(c.Start+int64(c.Rows), info.Rows)
			return out.consume(c)
		},
		Ticks: r.saver.ticks,
		Pause: func(rows int64) {
			// If the bank has stopped, its next step says so.
			if out.remember() == nil {
				r.saver.tick(rows, &r.journal)
			}
		},
	}
	for k, path := range r.task.measurePaths() {
		p.Measured[k] = path != ""
	}
	switch {
	case r.task.Job == Classify:
		p.Prepare = prepareLabels(r.input.Reader, checkpoint.LabelsOf(&m.config).Channels)
	case p.Channels > len(info.Channels):
		p.Prepare = pipeline.PadWithMissing
	}
	return p
}

// runsFree reports whether the models are to read their own output, since the input has no targets.
func (r *run) runsFree() bool { return r.task.Job == Identify && len(r.input.wiring.targets) == 0 }

// calibrationRows is zero for a bank that has its units already, or takes none.
func (r *run) calibrationRows() int {
	if r.model.resumed || r.model.config.Textbook {
		return 0
	}
	return r.options.calibrationRows()
}

// finish writes the files of a run whose rows have all been consumed, and completes its result.
func (r *run) finish(out output, flow pipeline.Flow, result *Result) (*Result, error) {
	if flow.Cut != nil && !r.input.Piped() {
		// A file can be mended and read again.
		return nil, flow.Cut
	}
	r.warn(r.input.Warnings()...)
	written, err := out.commit()
	if err != nil {
		return nil, err
	}
	r.warn(written.Warnings...)

	result.Rows, result.Elapsed, result.State, result.Losses = flow.Rows, flow.Elapsed, r.saver.path, written.Losses
	if err := r.saver.saveAfter(out.score(result)); err != nil {
		return nil, err
	}
	result.Warnings = r.warnings

	early := flow.Cut
	if flow.Interrupted {
		early = ErrInterrupted
	}
	if early != nil && r.task.Ahead > 0 {
		return result, fmt.Errorf("%w; the forecast follows the first %s", early, phrase.Count(flow.Rows, "row"))
	}
	if early != nil {
		return result, fmt.Errorf("%w; the output has the first %s", early, phrase.Count(flow.Rows, "row"))
	}
	return result, nil
}

// reportHeading names the run in its report.
func (r *run) reportHeading() report.Run {
	input := filepath.Base(phrase.Path(r.options.Input, "standard input"))
	return report.Run{Title: cmp.Or(r.task.Title, input), Settings: listSettings(r.model)}
}
