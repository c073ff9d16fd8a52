package job

import (
	"cmp"
	"context"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// An Excerpt is the first rows of a task's input, with the bank that would filter them: what tune.Search takes.
type Excerpt struct {
	Config bank.Config
	// Names are the recording's own. In Config, that of a label column also holds its classes.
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
	s.Read.Live = false
	in, err := s.openToStep(ctx)
	if err != nil {
		return Excerpt{}, err
	}
	defer in.Close()
	messages := journal{monitor: s.Monitor}
	messages.describe(in.Reader)

	info := in.Info()
	width := len(info.Channels)
	rows = cmp.Or(max(rows, 0), min(max(usualHeadValues/width, leastHeadRows), usualHeadRows))
	if info.Rows != recording.Unknown {
		rows = int(min(int64(rows), info.Rows))
	}
	if rows > maxHeadRows || int64(rows)*int64(width) > maxHeadValues {
		return Excerpt{}, message.Errorf("tune takes at most %s and %s, not %s of %s; give fewer --rows or --channels",
			phrase.Count(maxHeadRows, "row"), phrase.Count(maxHeadValues, "sample"), phrase.Count(rows, "row"), phrase.Count(width, "channel"))
	}

	read := func() ([]float32, error) {
		samples := make([]float32, 0, rows*width)
		err := in.readFirst(ctx, rows, func(f *stage.Frame) error {
			samples = append(samples, f.In...)
			return nil
		})
		return samples, err
	}
	// A search scores every filter's own output.
	in.config.Roles = nil
	excerpt := Excerpt{Config: in.config, Names: names(in.Reader)}
	if in.Piped() {
		excerpt.Samples, err = interrupt.Call(ctx, read)
	} else {
		excerpt.Samples, err = read()
	}
	messages.warn(in.Warnings()...)
	return excerpt, err
}
