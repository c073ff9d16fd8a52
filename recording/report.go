package recording

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Loss counts the samples of one Channel that an output could not hold: those Clipped to its range, those
// Missing where it has no NaN, and those Rounded that were to be kept exactly.
type Loss = sample.Loss

// Report is the outcome of writing a file.
type Report struct {
	Rows   int64
	Losses []Loss // only the channels that lost something
	// Warnings has a line for each kind of loss. There is none if the file holds everything.
	Warnings []string
	// Notes are what Convert assumed of its input.
	Notes []string
}

func newReport(rows int64, out *format.Output) Report {
	report := Report{Rows: rows}
	for _, loss := range out.Losses {
		if loss.Clipped+loss.Missing+loss.Rounded > 0 {
			report.Losses = append(report.Losses, loss)
		}
	}
	report.Warnings = append(describeLosses(report.Losses), out.Warnings...)
	return report
}

func describeLosses(losses []Loss) []string {
	var lines []string
	for _, kind := range []struct {
		what  string
		count func(Loss) int64
	}{
		{"out of the output's range, and clipped", func(l Loss) int64 { return l.Clipped }},
		{"missing, and written as zero or the end of the range nearest it, because the format has no NaN", func(l Loss) int64 { return l.Missing }},
		{"rounded to the output's precision", func(l Loss) int64 { return l.Rounded }},
	} {
		var total int64
		var channels []string
		for _, loss := range losses {
			if n := kind.count(loss); n > 0 {
				total += n
				channels = append(channels, fmt.Sprintf("%s (%d)", loss.Channel, n))
			}
		}
		if total > 0 {
			lines = append(lines, fmt.Sprintf("%d samples were %s: %s; .npy or .csv would hold them", total, kind.what, phrase.List(channels)))
		}
	}
	return lines
}
