package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

var errOfflinePipe = message.Errorf("--offline reads its input several times, so it needs a file and not a pipe; save the input first, or leave --offline out")

// checkOffline refuses what an offline run cannot do, before the input is opened.
func (s *Spec) checkOffline() error {
	switch {
	case !s.Offline:
		return nil
	case s.Job == Predict || s.Job == Classify:
		return fmt.Errorf("%s cannot run offline, since it would have seen what it predicts", s.Job)
	case s.Live:
		return message.Errorf("--offline uses the whole recording, and --live no later row; give only one of them")
	case s.Input == standardStream:
		return errOfflinePipe
	case s.Freeze:
		return message.Errorf("--offline learns from the whole recording, and --freeze learns nothing; give only one of them")
	case s.Job == Clean && (s.State != "" || s.SaveState != ""):
		return message.Errorf("clean --offline keeps no state from one recording to the next; leave out --state and --save-state")
	}
	return nil
}

var errChanged = errors.New("the input changed between two passes; use a copy that nothing is writing to")

// runOffline has the bank make its passes, each over the input opened anew. The runner's own reader gives write its
// blocks, with their times and text. An interrupted run has no rows to keep.
func (r *Runner) runOffline(ctx context.Context, write func(*stage.Frame, *recording.Block) error) error {
	if unused := r.spec.Settings; r.spec.Job == Clean {
		unused.Threshold = 0
		if unused != (bank.Settings{}) || r.spec.SettingsFile != "" || r.spec.Textbook {
			r.warn(r.spell("clean --offline fits a two-sided model of its own, and of the filters' settings it uses only --threshold and --no-repair"))
		}
	}
	m := r.channels()
	source := &rereader{ctx: ctx, model: m, block: r.input.NewBlock(r.blockRows())}
	defer source.close()
	err := source.Rewind()
	if err == nil {
		err = r.calibrateOn(ctx, source.input)
	}
	if err == nil {
		own, narrow := r.input.NewBlock(r.blockRows()), &stage.Frame{}
		err = m.Offline(ctx, source, func(done bank.Block) error {
			wide := (*stage.Frame)(&done)
			// Each block that a bank gives back has the rows of one that it read.
			if err := r.input.Read(own); errors.Is(err, io.EOF) || err == nil && own.Rows != wide.Rows() {
				return errChanged
			} else if err != nil {
				return err
			}
			m.absent.narrow(narrow, wide)
			narrow.In = own.Data
			narrow.Begin(own.Channels)
			r.rows += int64(own.Rows)
			return write(narrow, own)
		})
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return interrupt.ErrNothingWritten
	case err != nil:
		return err
	}
	// The reader checks some things only at its end.
	if err := r.input.Read(source.block); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errChanged)
	}
	return nil
}

// rereader is a bank.Source that opens the input again for each pass.
type rereader struct {
	ctx   context.Context
	model *channelModel
	input *input
	block *recording.Block
	frame stage.Frame
}

func (r *rereader) close() {
	if r.input != nil {
		r.input.Close()
	}
}

// Rewind implements bank.Source.
func (r *rereader) Rewind() (err error) {
	r.close()
	runner := r.model.runner
	if r.input, err = runner.spec.openToStep(r.ctx); err == nil && r.input.width() != runner.input.width() {
		return errChanged
	}
	return err
}

// Read implements bank.Source.
func (r *rereader) Read() (bank.Block, error) {
	if err := r.input.read(r.block, &r.frame); err != nil {
		return bank.Block{}, err
	}
	return bank.Block(*r.model.absent.widen(&r.frame)), nil
}
