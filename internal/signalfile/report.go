package signalfile

import "fmt"

// Loss counts the samples of one channel that the output format could not hold.
type Loss struct {
	Channel string `json:"channel"`
	Clipped int64  `json:"clipped,omitempty"` // out of range, written as the nearest limit
	Missing int64  `json:"missing,omitempty"` // NaN, written as the value nearest zero
	Rounded int64  `json:"rounded,omitempty"` // meant to be kept exactly, but written less precisely
}

// Report is the outcome of writing a file.
type Report struct {
	Rows   int64    `json:"rows"`
	Losses []Loss   `json:"losses,omitempty"` // only the channels that lost something
	Notes  []string `json:"notes,omitempty"`
}

func newReport(rows int64, out *output) Report {
	report := Report{Rows: rows, Notes: out.notes}
	for _, loss := range out.losses {
		if loss.Clipped+loss.Missing+loss.Rounded > 0 {
			report.Losses = append(report.Losses, loss)
		}
	}
	return report
}

// Warnings returns a line for each kind of loss and each note; none if the file holds everything.
func (r Report) Warnings() []string {
	var lines []string
	for _, kind := range []struct {
		what  string
		count func(Loss) int64
	}{
		{"out of the output's range, and clipped", func(l Loss) int64 { return l.Clipped }},
		{"missing, and written as zero because the format has no NaN", func(l Loss) int64 { return l.Missing }},
		{"rounded to the output's precision", func(l Loss) int64 { return l.Rounded }},
	} {
		var total int64
		var channels []string
		for _, loss := range r.Losses {
			if n := kind.count(loss); n > 0 {
				total += n
				channels = append(channels, fmt.Sprintf("%s (%d)", loss.Channel, n))
			}
		}
		if total > 0 {
			lines = append(lines, fmt.Sprintf("%d samples were %s: %s; .npy or .csv would hold them", total, kind.what, abridge(channels)))
		}
	}
	return append(lines, r.Notes...)
}
