package place

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// seriesTimes gives the times of one series in order, with the first of them at hand.
type seriesTimes struct {
	source  format.Placeable
	channel *format.Channel
	head    []clock.Time
	// row is the one that unplaced begins with. It is the channel's Length after the last.
	row int64
	// unplaced is the rest of head, and then of later, which has the times that were read last.
	unplaced, later []clock.Time
}

// start reuses the memory of an earlier series.
func (s *seriesTimes) start(source format.Placeable, channel *format.Channel) {
	s.source, s.channel, s.row = source, channel, 0
	s.head = s.read(s.head, HeadTimes)
	s.unplaced = s.head
}

func (s *seriesTimes) read(memory []clock.Time, rows int64) []clock.Time {
	times := room.Resized(memory, int(min(s.channel.Length-s.row, rows)))
	s.source.ReadTimes(times, s.channel.Index, s.row)
	return times
}

func (s *seriesTimes) more() bool { return len(s.unplaced) > 0 }

func (s *seriesTimes) time() clock.Time { return s.unplaced[0] }

func (s *seriesTimes) advance(rows int) {
	const laterTimes = 64
	if s.row, s.unplaced = s.row+int64(rows), s.unplaced[rows:]; !s.more() {
		s.later = s.read(s.later, laterTimes)
		s.unplaced = s.later
	}
}

// PlaceSeries gives each row of a long table its step, and each channel its seasons and its length in steps.
func (ls *Lines) PlaceSeries(source format.Placeable, channels []format.Channel) error {
	place := ls.placeEach
	if ls.shared = ls.Paired && len(channels) > 1; ls.shared {
		place = ls.pair
	}
	if err := place(source, channels); err != nil {
		return err
	}
	for column := range channels {
		l := &ls.all[min(column, len(ls.all)-1)]
		channels[column].Length, channels[column].Seasons = l.steps, l.Seasons()
	}
	return nil
}

func (ls *Lines) placeEach(source format.Placeable, channels []format.Channel) (err error) {
	var s, before seriesTimes
	var start line
	ls.all = make([]line, len(channels))
	for column := range channels {
		s, before = before, s
		s.start(source, &channels[column])
		// Most series begin as the one before does, and finding a grid takes longer than placing a thousand rows.
		if column == 0 || !slices.Equal(s.head, before.head) || ls.mark(s.channel.Name) != ls.mark(before.channel.Name) {
			if start, err = ls.newLine(s.head, ls.mark(s.channel.Name)); err != nil {
				return err
			}
		}
		l := start
		for s.more() {
			plain := l.PlaceRun(s.unplaced)
			for range plain {
				source.Put(s.channel.Index, l.steps)
				l.steps++
			}
			if s.advance(plain); plain > 0 {
				continue
			}
			step, err := l.place(s.time())
			if err != nil {
				return orderFault(err, s.row, s.channel.Name)
			}
			source.Put(s.channel.Index, step)
			s.advance(1)
		}
		ls.all[column] = l
	}
	return nil
}

// pair merges the series on the grid of the one with the shortest step.
func (ls *Lines) pair(source format.Placeable, channels []format.Channel) error {
	series := make([]seriesTimes, len(channels))
	finest, step, shortest := 0, math.Inf(1), channels[0].Length
	for column := range series {
		series[column].start(source, &channels[column])
		if own := clock.Fit(series[column].head, ls.zone, ls.rules.Reading).Step; own > 0 && own < 0.9*step {
			finest, step = column, own
		}
		shortest = min(shortest, channels[column].Length)
	}
	l, err := ls.newLine(series[finest].head, ls.mark(format.Names(channels)...))
	if err != nil {
		return err
	}
	var shared int64
	for first := earliest(series, &l); first != nil; first = earliest(series, &l) {
		now, members := first.time(), 0
		step, err := l.place(now)
		if err != nil {
			return orderFault(err, first.row, first.channel.Name)
		}
		for i := range series {
			if s := &series[i]; s == first || s.more() && l.Coincide(now, s.time()) {
				source.Put(s.channel.Index, step)
				s.advance(1)
				members++
			}
		}
		if members > 1 {
			shared++
		}
	}
	if 2*shared < shortest {
		return message.Errorf("the times of %s do not line up: only %s can be paired; resample them to common times, or give --ignore-times to pair them by their order",
			phrase.Names(format.Names(channels)), phrase.Count(shared, "row"))
	}
	ls.all = []line{l}
	return nil
}

// earliest returns the series whose next row comes first, or nil at the end of all.
func earliest(series []seriesTimes, l *line) (first *seriesTimes) {
	for i := range series {
		if s := &series[i]; s.more() && (first == nil || l.Before(s.time(), first.time())) {
			first = s
		}
	}
	return first
}
