package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/atomicfile"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/tune"
)

// Tuner searches for a job's settings, and writes them to Options.Output.
type Tuner struct {
	// Rows is the most rows read. Zero suits it to the number of channels.
	Rows int
	// Effort is as in tune.Options.
	Effort float64
}

// The search holds its rows in memory several times over.
const (
	usualTuneRows, leastTuneRows = 20_000, 2000
	usualTuneValues              = 1 << 23
	maxTuneRows, maxTuneValues   = 1_000_000, 1 << 27
)

// Task tunes a task. If ctx ends first, it writes nothing and returns ErrInterrupted.
func (t Tuner) Task(ctx context.Context, task Task, o *Options, console *Console) error {
	if err := o.CheckDestinations(); err != nil {
		return err
	}
	r, wiring, err := task.Open(ctx, o)
	if err != nil {
		return err
	}
	defer r.Close()
	config, err := o.Config(r, task.BankJob(), wiring)
	if err != nil {
		return err
	}
	return t.run(ctx, r, config, padWithMissing, o, console)
}

// Classifier is Task for classify.
func (t Tuner) Classifier(ctx context.Context, task Classifier, o *Options, console *Console) error {
	if err := o.CheckDestinations(); err != nil {
		return err
	}
	r, config, err := task.Open(ctx, o)
	if err != nil {
		return err
	}
	defer r.Close()
	return t.run(ctx, r, config, PrepareLabels(r, labelsOf(&config).channels), o, console)
}

// preparer is as Pipeline.Prepare.
type preparer = func(b *signalfile.Block, in []float32) error

func (t Tuner) run(ctx context.Context, r *signalfile.Reader, c bank.Config, prepare preparer, o *Options, console *Console) error {
	start := time.Now()
	console.YieldOutput(o.Output)
	for _, note := range r.Info().Notes {
		console.Note("note: " + note)
	}
	samples, err := t.read(ctx, r, prepare)
	if err != nil {
		return err
	}
	console.Warn(r.Warnings()...)

	bar := console.searchProgress()
	choices, err := tune.Search(ctx, c, samples, tune.Options{
		Effort: t.Effort, Calibrate: cmp.Or(o.Calibrate, bank.Off),
		Progress: func(done float64) { _ = bar.Set(int(100 * done)) }, // The search matters more than its bar.
	})
	_ = bar.Finish()
	if ctx.Err() != nil {
		return errNothingWritten
	} else if err != nil {
		return InFlags(err)
	}

	file := newSettingsFile(c, names(r), choices)
	text, err := file.marshal()
	if err != nil {
		return err
	}
	if o.Output == standardStream {
		_, err = o.Write.Stdout.Write(text)
	} else {
		err = atomicfile.WriteFile(o.Output, text)
	}
	if err != nil {
		return err
	}
	return console.Result(newTuning(o, file, len(samples)/c.Channels, time.Since(start)))
}

// read returns the input's first rows, as the bank takes them.
func (t Tuner) read(ctx context.Context, r *signalfile.Reader, prepare preparer) ([]float32, error) {
	info := r.Info()
	width := len(info.Channels)
	rows := cmp.Or(t.Rows, min(max(usualTuneValues/width, leastTuneRows), usualTuneRows))
	if info.Rows != signalfile.Unknown {
		rows = int(min(int64(rows), info.Rows))
	}
	if rows > maxTuneRows || int64(rows)*int64(width) > maxTuneValues {
		return nil, fmt.Errorf("tune takes at most %s and %s, not %s of %s; give fewer --rows or --channels",
			quantity(maxTuneRows, "row"), quantity(maxTuneValues, "sample"), quantity(int64(rows), "row"), quantity(int64(width), "channel"))
	}
	read := func() ([]float32, error) { return readRows(ctx, r, rows, prepare) }
	if info.Rows == signalfile.Unknown {
		// It may be a pipe that never sends again.
		return unlessInterrupted(ctx, read)
	}
	return read()
}

func readRows(ctx context.Context, r *signalfile.Reader, rows int, prepare preparer) ([]float32, error) {
	const blockRows = 256
	width := len(r.Info().Channels)
	samples, buffer := make([]float32, 0, rows*width), make([]float32, min(rows, blockRows)*width)
	for room := cap(samples); room > 0; room = cap(samples) - len(samples) {
		b := &signalfile.Block{Data: buffer[:0:min(room, len(buffer))]}
		err := r.Read(b)
		if ctx.Err() != nil {
			return nil, errNothingWritten
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		at := len(samples)
		samples = samples[:at+b.Rows*width]
		if err := prepare(b, samples[at:]); err != nil {
			return nil, err
		}
	}
	if len(samples) == 0 {
		return nil, errors.New("the input holds no samples")
	}
	return samples, nil
}

// searchProgress returns a bar of percent, which draws only on a terminal. Rounds differ too much in
// length for it to tell the time left.
func (c *Console) searchProgress() *progressbar.ProgressBar {
	file, isFile := c.Err.(*os.File)
	return progressbar.NewOptions(100,
		progressbar.OptionSetVisibility(!c.Quiet && isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(c.Err),
		progressbar.OptionSetDescription("searching"),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionClearOnFinish(),
	)
}
