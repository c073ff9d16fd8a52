package signalfile

import (
	"context"
	"errors"
	"io"
)

// convertValues is the size of a block while converting.
const convertValues = 1 << 16

// Convert writes the selected samples of one file to another, as exactly as its format allows.
// The report's notes include those about the input.
func Convert(ctx context.Context, in, out string, read Options, write WriteOptions) (Report, error) {
	read.Exact, write.Columns = true, nil
	r, err := Open(in, read)
	if err != nil {
		return Report{}, err
	}
	defer r.Close()
	w, err := Create(out, r, write)
	if err != nil {
		return Report{}, err
	}
	defer w.Abort()

	b := r.NewBlock(max(1, convertValues/len(r.Info().Channels)))
	for ctx.Err() == nil {
		if err := r.Read(b); errors.Is(err, io.EOF) {
			report, err := w.Commit()
			report.Notes = append(report.Notes, r.Info().Notes...)
			return report, err
		} else if err != nil {
			return Report{}, err
		}
		if err := w.Write(b, b.Data); err != nil {
			return Report{}, err
		}
	}
	return Report{}, ctx.Err()
}
