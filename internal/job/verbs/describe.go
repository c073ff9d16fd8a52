package verbs

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/recording"
)

// describe says what a file holds.
func describe(ctx context.Context, path string, read recording.Options) (fmt.Stringer, error) {
	info, err := interrupt.Call(ctx, func() (recording.Info, error) { return recording.Describe(path, read) })
	if err != nil {
		return nil, err
	}
	if info.Warnings == nil {
		info.Warnings = []string{}
	}
	return description(info), nil
}

type description recording.Info

// String lays the description out for a terminal.
func (info description) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s\nchannels: %d\nsamples:  %d", info.Path, info.Format, info.Encoding, len(info.Channels), info.Rows)
	if info.Rate > 0 {
		fmt.Fprintf(&text, " at %.6g Hz (%.6g s)", info.Rate, float64(info.Rows)/info.Rate)
	}
	text.WriteByte('\n')
	if len(info.Time) > 0 {
		fmt.Fprintf(&text, "time:     %s\n", oneCell(strings.Join(info.Time, ", ")))
	}
	for _, note := range info.Notes {
		fmt.Fprintf(&text, "note:     %s\n", oneCell(note))
	}
	for _, warning := range info.Warnings {
		fmt.Fprintf(&text, "warning:  %s\n", oneCell(warning))
	}

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nindex\tname\tunit\trate\tsamples")
	for _, c := range info.Channels {
		rate := ""
		if c.Rate > 0 {
			rate = strconv.FormatFloat(c.Rate, 'g', 6, 64) + " Hz"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%d\n", c.Index, oneCell(c.Name), oneCell(c.Unit), rate, c.Length)
	}
	table.Flush()
	return text.String()
}

// oneCell keeps a file's tabs and line breaks from upsetting the layout.
func oneCell(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
