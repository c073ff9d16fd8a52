package job

import (
	"context"
	"errors"
	"io"

	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

var errNoSamples = errors.New("the input holds no samples")

// width is the values in a row.
func (in *input) width() int { return len(in.Info().Channels) }

// atMost returns so many rows, or the input's if it is known to have fewer.
func (in *input) atMost(rows int) int {
	if total := in.Info().Rows; total != recording.Unknown {
		return int(max(min(int64(rows), total), 1))
	}
	return rows
}

// read fills a block with the next rows, and makes a frame of them. It returns io.EOF at the end.
func (in *input) read(b *recording.Block, f *stage.Frame) error {
	if err := in.Read(b); err != nil {
		return err
	}
	info := in.Info()
	*f = stage.Frame{In: b.Data, AfterBreak: b.AfterBreak}
	f.Begin(b.Channels)
	in.signLabels(b.Data)
	switch {
	case info.Live:
		return in.nameSeries(b, f)
	case info.Long && len(in.wiring.inputs) == 0:
		// Each series stops at its own end.
		f.Lengths = make([]int, b.Channels)
		for c, channel := range info.Channels {
			f.Lengths[c] = int(min(max(channel.Length-b.Start, 0), int64(b.Rows)))
		}
	}
	return nil
}

// readFirst gives use the frames of the input's first rows. It is an error if there are none.
func (in *input) readFirst(ctx context.Context, rows int, use func(*stage.Frame) error) error {
	const blockRows = 256
	rows = in.atMost(rows)
	var f stage.Frame
	b := in.NewBlock(min(rows, blockRows))
	for done := 0; done < rows; done += b.Rows {
		b.Data = b.Data[:0:min(cap(b.Data), (rows-done)*in.width())]
		switch err := in.read(b, &f); {
		case ctx.Err() != nil:
			return interrupt.ErrNothingWritten
		case errors.Is(err, io.EOF) && done == 0:
			return errNoSamples
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := use(&f); err != nil {
			return err
		}
	}
	return nil
}

// admitOnly has a live table end at a series that a checkpoint lacks.
func (in *input) admitOnly(names []string, checkpoint string) {
	known := make(map[string]bool, len(names))
	for _, name := range names {
		known[name] = true
	}
	in.admit = func(name string) error {
		if known[name] {
			return nil
		}
		return message.Errorf("the series %s is not in %s; to learn it too, give --add-new", phrase.Quote(name), checkpoint)
	}
}

func (in *input) nameSeries(b *recording.Block, f *stage.Frame) error {
	f.Series = make([]string, b.Rows)
	for row := range f.Series {
		if _, f.Series[row] = b.Series(row); in.admit == nil {
			continue
		}
		if err := in.admit(f.Series[row]); err != nil {
			return err
		}
	}
	return nil
}
