package recording

import (
	"errors"
	"io"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// Describe says what a file holds: every channel, whatever its rate and whatever options selects.
// Text and pipes are read to the end, to count their rows.
func Describe(path string, options Options) (Info, error) {
	options.Live = false
	r, _, err := openSource(path, options)
	if err != nil {
		return Info{}, err
	}
	defer r.Close()
	info := r.source.Info
	r.selected = info
	r.checks.start(r.source, 0)
	if info.Rows == Unknown {
		if err := r.skipRows(); err != nil {
			return Info{}, readFailure(path, err)
		}
		for i := range info.Channels {
			info.Channels[i].Length = r.next
		}
		info.Rows = r.next
	}
	info.Warnings = r.Warnings()
	return info, nil
}

// skipRows reads to the end with no channel chosen. The rows are checked for their shape, and a column of text is no fault.
func (r *Reader) skipRows() error {
	const rowsAtOnce = 16
	var b format.Block
	for r.end == nil {
		b.Start = r.next
		r.shape(&b, rowsAtOnce, false)
		rows, err := r.source.Decoder.Decode(&b, &r.chosen)
		r.shape(&b, rows, false)
		r.tellTimes(&b)
		r.checks.see(&b)
		r.next += int64(rows)
		if err != nil || rows == 0 {
			r.stop(err)
		}
	}
	if errors.Is(r.end, io.EOF) {
		return nil
	}
	return r.end
}
