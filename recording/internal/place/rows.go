package place

import (
	"slices"

	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/digits"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// A row that is left out has one of these for its advance.
const (
	// Repeated is a row with the time of the one before it, and Stale one that is earlier still.
	Repeated = -1 - iota
	Stale
)

// History has what earlier inputs were each too short to show by themselves.
type History struct {
	// times are the last of those that did not show their step, and so left no mark.
	times []clock.Time
	// Watches has one for each channel.
	Watches []digits.Watch
}

// StartWide gives a wide table its line, and its channels their seasons. It returns the steps that its first times take.
func (ls *Lines) StartWide(times []clock.Time, channels []format.Channel) (steps int64, err error) {
	head := times[:min(len(times), HeadTimes)]
	l, err := ls.newLine(head, ls.recall(ls.mark(format.Names(channels)...), head))
	ls.all, ls.shared = []line{l}, true
	if !ls.rules.OneSeries {
		ls.seams = &seams{channels: channels}
	}
	for _, t := range times {
		_, _ = l.place(t) // on a copy, and Advance comes to any fault in its turn
	}
	seasons := l.Seasons()
	for i := range channels {
		channels[i].Seasons = seasons
	}
	return l.steps, err
}

// recall returns an earlier run's mark, or failing that the history's, which then takes the next input's times too.
func (ls *Lines) recall(mark string, next []clock.Time) string {
	h := ls.History
	if h == nil {
		return mark
	}
	if mark != "" {
		h.times = nil
		return mark
	}
	l := clock.NewLine(h.times, ls.zone, nil, ls.rules)
	for _, t := range h.times {
		_, _ = l.Place(t) // Times that go back leave no mark.
	}
	if !ls.Ahead {
		h.times = slices.Concat(h.times, next)
		h.times = h.times[max(len(h.times)-clock.Recent, 0):]
	}
	return l.Mark()
}

// Advance appends how many steps each row of a wide or live table is after the one before, up to any fault in their times.
func (ls *Lines) Advance(advances []int64, b *format.Block) (_ []int64, err error) {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	for row, t := range b.Told {
		index, name := 0, ""
		if len(b.Series) > 0 {
			index, name = b.Series[row].Index, b.Series[row].Name
			if err := ls.meet(b.Series[row], t); err != nil {
				return advances, err
			}
		}
		l := &ls.all[index]
		advance, err := l.Place(t)
		if err == nil && ls.seams != nil {
			err = ls.seams.see(&l.Line, t, b.Data[row*b.Channels:][:b.Channels])
		}
		if err != nil {
			return advances, orderFault(err, b.Start+int64(row), name)
		}
		if l.steps += advance; advance == 0 && t == l.Last && l.steps > 0 {
			advance = Repeated
		} else if advance == 0 {
			advance = Stale
		}
		advances = append(advances, advance)
	}
	return advances, nil
}

// meet readies the line of a live table's series for its next time. Nobody waits for a series' first rows,
// so unless it goes on from an earlier run they are taken as they come, until they show its grid.
func (ls *Lines) meet(series *format.Series, t clock.Time) error {
	const enoughTimes = 16
	if series.Index == len(ls.all) {
		l, err := ls.newLine([]clock.Time{t}, ls.mark(series.Name))
		if err != nil {
			return err
		}
		ls.all, ls.heads = append(ls.all, l), append(ls.heads, []clock.Time{})
	}
	if l, head := &ls.all[series.Index], &ls.heads[series.Index]; !l.Even && *head != nil {
		if *head = append(*head, t); len(*head) == enoughTimes {
			l.Settle(*head)
			*head = nil
		}
	}
	return nil
}
