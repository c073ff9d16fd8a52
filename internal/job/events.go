package job

import (
	"strconv"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/summary"
)

var eventHeader = []string{"time", "channel", "value", "replacement", "score"}

// listEvents lists the samples of a chunk that Clean changed. A filled gap has no value and no score.
func listEvents(list *sheet.File, c *pipeline.Chunk, names []string) error {
	filters := len(c.Out) / c.Rows
	for row := range c.Rows {
		in, out, scores := c.Data[row*c.Channels:][:c.Channels], c.Out[row*filters:], c.Scores[row*filters:]
		for i, v := range in {
			// Past the end of a series, the output is missing too.
			if v == out[i] || !summary.Finite(out[i]) {
				continue
			}
			value, score := "", ""
			if summary.Finite(v) {
				value, score = spellSample(c.Value(row, i)), strconv.FormatFloat(float64(scores[i]), 'f', 1, 32)
			}
			if err := list.Write(c.Time(row, i), names[i], value, spellSample(float64(out[i])), score); err != nil {
				return err
			}
		}
	}
	return nil
}

// spellSample uses the fewest digits that read back the same, as a float32 if it is one.
func spellSample(v float64) string {
	bits := 64
	if float64(float32(v)) == v {
		bits = 32
	}
	return strconv.FormatFloat(v, 'g', -1, bits)
}
