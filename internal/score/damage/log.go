// Package damage turns the marks that clean --array gives each sample into what people read: stretches, totals,
// a map, and the largest repairs. Its memory does not grow with the length of the recording.
package damage

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
)

// Stretch is consecutive samples of one channel with the same damage.
type Stretch struct {
	Channel int
	// Row is the first of Rows, and Time is its time as the recording spells it.
	Row, Rows int64
	Time      string
	Mark      stage.Mark
	// Change is the most that a sample was changed by.
	Change float64
}

// Log follows a recording's marks.
type Log struct {
	channels []channel
	rows     int64
	found    func(Stretch) error
	// stretches counts those of each kind.
	stretches map[string]int
	// These are nil unless the log is Illustrated.
	chart   *chart
	gallery *gallery
}

type channel struct {
	// open is the stretch in progress, if its Rows is not 0.
	open                 Stretch
	repaired, unrepaired int64
	// run counts the damaged rows since the last good one, and unrepairedRun those of them that were not repaired.
	run, unrepairedRun int64
	ignored            bool
}

// NewLog returns a log that gives each stretch to found, as it ends.
func NewLog(channels int, found func(Stretch) error) *Log {
	return &Log{channels: make([]channel, channels), found: found, stretches: map[string]int{}}
}

// Illustrate has the log keep what Map and Repairs need. It must come before the first block.
func (l *Log) Illustrate() {
	l.chart, l.gallery = newChart(len(l.channels)), newGallery(len(l.channels))
}

// Rows counts those that have been added.
func (l *Log) Rows() int64 { return l.rows }

// Add takes the next rows of an array. time spells that of a sample in the frame.
func (l *Log) Add(f *stage.Frame, time func(row, channel int) string) error {
	n := len(l.channels)
	for row := range len(f.Damage) / n {
		in, out := f.In[row*n:][:n], f.Out[row*n:][:n]
		for c, mark := range f.Damage[row*n:][:n] {
			ch := &l.channels[c]
			if mark == stage.Passed {
				// It is a trigger, so what was found in it before means nothing.
				*ch = channel{ignored: true}
				continue
			}
			if ch.ignored = false; mark == stage.Good && ch.run == 0 {
				continue
			}
			if !ch.open.goesOnAs(mark) {
				if err := l.end(ch); err != nil {
					return err
				}
				if mark == stage.Good {
					ch.run, ch.unrepairedRun = 0, 0
					continue
				}
				ch.open = Stretch{Channel: c, Row: l.rows, Time: time(row, c)}
			}
			l.extend(ch, mark, math.Abs(float64(out[c])-float64(in[c])))
		}
		l.rows++
		l.gallery.addRow(in, out)
	}
	return nil
}

// openingRows is how long the kind of a stretch may stay in doubt. Every pop starts as an impulse, for example.
const openingRows = 32

// goesOnAs reports whether a sample with the given mark belongs to the stretch.
func (s *Stretch) goesOnAs(mark stage.Mark) bool {
	switch {
	case s.Rows == 0 || mark == stage.Good:
		return false
	case mark == s.Mark:
		return true
	case mark.Kind() == stage.Gap || s.Mark.Kind() == stage.Gap:
		return false
	}
	return s.Mark == stage.Impulse || s.Rows < openingRows && mark.Repaired() == s.Mark.Repaired()
}

func (l *Log) extend(ch *channel, mark stage.Mark, change float64) {
	s := &ch.open
	s.Mark = mark
	s.Rows++
	ch.run++
	if change > s.Change && !math.IsInf(change, 0) {
		s.Change = change
	}
	if mark.Repaired() {
		ch.repaired++
	} else {
		ch.unrepaired++
		ch.unrepairedRun++
	}
	if s.Rows == shownRows {
		l.gallery.offer(*s)
	}
}

func (l *Log) end(ch *channel) error {
	s := ch.open
	if s.Rows == 0 {
		return nil
	}
	ch.open = Stretch{}
	l.stretches[s.Mark.String()]++
	l.chart.add(s)
	l.gallery.ended(s)
	return l.found(s)
}

// Close ends the stretches that last to the end of the recording.
func (l *Log) Close() error {
	for c := range l.channels {
		if err := l.end(&l.channels[c]); err != nil {
			return err
		}
	}
	l.gallery.flush()
	return nil
}
