package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/internal/text/phrase"
)

// convertValues is the size of a block while converting.
const convertValues = 1 << 16

// Convert writes the selected samples of one file to another, as exactly as its format allows.
// The report's notes and warnings include those about the input.
//
// If the input is a pipe that fails, the rows before that are kept, and Convert returns both their
// report and an error. After any other error the report is nil.
func Convert(ctx context.Context, in, out string, read Options, write WriteOptions) (*Report, error) {
	read.Exact, read.Live, write.Columns = true, out == standardStream && TakesLiveRows(out, write.Format), nil
	r, err := Open(in, read)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	w, err := Create(out, r, write)
	if err != nil {
		return nil, err
	}
	defer w.Abort()

	b := r.NewBlock(max(1, convertValues/len(r.Info().Channels)))
	var end error
	for end == nil && ctx.Err() == nil {
		if end = r.Read(b); end == nil {
			if err := w.Write(b, b.Data); err != nil {
				return nil, err
			}
		}
	}
	whole := errors.Is(end, io.EOF)
	if ctx.Err() != nil || !whole && (!r.Piped() || w.rows == 0) {
		return nil, cmp.Or(ctx.Err(), end)
	}
	report, err := w.Commit()
	if err != nil {
		return nil, err
	}
	report.Notes, report.Warnings = r.Info().Notes, append(r.Warnings(), report.Warnings...)
	if !whole {
		return &report, fmt.Errorf("%w; the output has the first %s", end, phrase.Count(w.rows, "row"))
	}
	return &report, nil
}
