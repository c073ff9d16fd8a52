package signalfile

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Describe says what a file holds: every channel, whatever its rate and whatever options selects.
// Text and pipes are read to the end, to count their rows.
func Describe(path string, options Options) (Info, error) {
	r, err := openSource(path, options)
	if err != nil {
		return Info{}, err
	}
	defer r.Close()
	if r.info.Rows != Unknown {
		return r.info, nil
	}

	// With no channel picked, the rows are checked for their shape, and a column of text is no fault.
	const rowsAtOnce = 16
	var rows int64
	for {
		n, err := r.decoder.decode(&Block{Rows: rowsAtOnce}, &selection{})
		if err != nil {
			return Info{}, readFailure(path, err)
		}
		if n == 0 {
			break
		}
		rows += int64(n)
	}
	for i := range r.info.Channels {
		r.info.Channels[i].Length = rows
	}
	r.info.Rows = rows
	return r.info, nil
}

// String lays the description out for a terminal.
func (info Info) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s\nchannels: %d\nsamples:  %d", info.Path, info.Format, info.Encoding, len(info.Channels), info.Rows)
	if info.Rate > 0 {
		fmt.Fprintf(&text, " at %.6g Hz (%.6g s)", info.Rate, float64(info.Rows)/info.Rate)
	}
	text.WriteByte('\n')
	if len(info.Time) > 0 {
		fmt.Fprintf(&text, "time:     %s\n", printable(strings.Join(info.Time, ", ")))
	}
	for _, note := range info.Notes {
		fmt.Fprintf(&text, "note:     %s\n", printable(note))
	}

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nindex\tname\tunit\trate\tsamples")
	for _, c := range info.Channels {
		rate := ""
		if c.Rate > 0 {
			rate = strconv.FormatFloat(c.Rate, 'g', 6, 64) + " Hz"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%d\n", c.Index, printable(c.Name), printable(c.Unit), rate, c.Length)
	}
	table.Flush()
	return text.String()
}

// printable keeps a file's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
