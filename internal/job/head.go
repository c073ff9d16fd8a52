package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// An Excerpt is the first rows of a task's input, with the bank that would filter them: what tune.Search takes.
type Excerpt struct {
	Config bank.Config
	// Names are the recording's own. Those in Config also hold what a checkpoint must keep.
	Names []string
	// Samples is rows × Config.Channels.
	Samples []float32
}

// An excerpt is held in memory, and a search holds it several times over.
const (
	usualHeadRows, leastHeadRows = 20_000, 2000
	usualHeadValues              = 1 << 23
	maxHeadRows, maxHeadValues   = 1_000_000, 1 << 27
)

// Head reads up to the given number of rows (--rows). Zero suits it to the number of channels. It writes nothing.
func Head(ctx context.Context, s Spec, rows int) (Excerpt, error) {
	t, o := s.Task, s.Options
	o.Read.Live = false
	in, err := t.open(ctx, &o)
	if err != nil {
		return Excerpt{}, err
	}
	defer in.Close()
	messages := journal{monitor: o.Monitor}
	messages.describe(in.Reader)

	info := in.Info()
	width := len(info.Channels)
	rows = cmp.Or(max(rows, 0), min(max(usualHeadValues/width, leastHeadRows), usualHeadRows))
	if info.Rows != recording.Unknown {
		rows = int(min(int64(rows), info.Rows))
	}
	if rows > maxHeadRows || int64(rows)*int64(width) > maxHeadValues {
		return Excerpt{}, fmt.Errorf("tune takes at most %s and %s, not %s of %s; give fewer --rows or --channels",
			phrase.Count(maxHeadRows, "row"), phrase.Count(maxHeadValues, "sample"), phrase.Count(rows, "row"), phrase.Count(width, "channel"))
	}

	prepare := pipeline.PadWithMissing
	if t.Job == Classify {
		prepare = prepareLabels(in.Reader, in.wiring.targets)
	}
	read := func() ([]float32, error) { return readRows(ctx, in.Reader, rows, prepare) }
	excerpt := Excerpt{Config: in.config, Names: names(in.Reader)}
	if in.Piped() {
		excerpt.Samples, err = interrupt.Call(ctx, read)
	} else {
		excerpt.Samples, err = read()
	}
	messages.warn(in.Warnings()...)
	return excerpt, err
}

func readRows(ctx context.Context, r *recording.Reader, rows int, prepare func(*recording.Block, []float32) error) ([]float32, error) {
	const blockRows = 256
	width := len(r.Info().Channels)
	samples, buffer := make([]float32, 0, rows*width), make([]float32, min(rows, blockRows)*width)
	for room := cap(samples); room > 0; room = cap(samples) - len(samples) {
		b := &recording.Block{Data: buffer[:0:min(room, len(buffer))]}
		err := r.Read(b)
		if ctx.Err() != nil {
			return nil, interrupt.ErrNothingWritten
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
