package job

import (
	"strconv"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

var (
	changeHeader  = []string{"time", "channel", "value", "replacement", "score"}
	stretchHeader = []string{"time", "channel", "kind", "row", "samples", "repaired", "largest_change"}
)

// startEvents starts the list of what Clean changes, if one is wanted. An array's stretches of damage are also
// annotated in the output.
func (o *outputs) startEvents() (err error) {
	header := changeHeader
	if o.input.config.RepairsArray() {
		m := o.channels()
		if err := m.startScores(); err != nil {
			return err
		}
		header, m.scores.(*signalScores).found = stretchHeader, o.listStretch
	}
	if o.spec.Events != "" {
		o.events, err = sheet.Create(o.spec.Read.Arrays, o.spec.Events, header...)
	}
	return err
}

// endEvents lists the stretches that last to the end.
func (o *outputs) endEvents() error {
	if !o.input.config.RepairsArray() {
		return nil
	}
	o.ended = true
	return o.channels().scores.(*signalScores).damage.Close()
}

func (o *outputs) listStretch(d damage.Stretch) error {
	name, text, repaired := o.Names()[d.Channel], d.Mark.String(), "yes"
	if !d.Mark.Repaired() {
		text, repaired = "unrepaired "+text, "no"
		// Other programs leave out every channel where an annotation starts with BAD. For a fault that lasts for
		// most of the recording and to its end, it is the channel that should go.
		if !o.ended || d.Rows <= d.Row {
			text = "BAD_" + text
		}
	}
	if err := o.files[0].Annotate(d.Row, d.Rows, text+" in "+name); err != nil || o.events == nil {
		return err
	}
	change := ""
	if d.Change > 0 {
		change = strconv.FormatFloat(d.Change, 'g', 4, 64)
	}
	return o.events.Write(d.Time, name, d.Mark.String(), strconv.FormatInt(d.Row, 10), strconv.FormatInt(d.Rows, 10), repaired, change)
}

// listChanges lists the samples of a frame that Clean changed. A filled gap has no value and no score.
func (o *outputs) listChanges(f *stage.Frame, from *recording.Block) error {
	if o.events == nil || o.input.config.RepairsArray() {
		return nil
	}
	names, offsets := o.Names(), o.channels().offsets()
	for row := range f.Rows() {
		in, out, scores := f.In[row*len(names):][:len(names)], f.Out[row*len(names):], f.Scores[row*len(names):]
		for i, v := range in {
			// Past the end of a series, the output is missing too. A step that had no row has no time.
			if v == out[i] || !summary.Finite(out[i]) || from.Time(row, i) == "" {
				continue
			}
			value, score := "", ""
			if summary.Finite(v) {
				value, score = spellSample(from.Value(row, i)), strconv.FormatFloat(float64(scores[i]), 'f', 1, 32)
			}
			if err := o.events.Write(from.Time(row, i), names[i], value, spellSample(float64(out[i])+offsets[i]), score); err != nil {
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
