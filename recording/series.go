package recording

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
)

// placeable returns the series of a long table that has times and is not live.
func (r *Reader) placeable() (_ format.Placeable, ok bool) {
	s := r.source
	if d, ok := s.Decoder.(long.Decoder); ok {
		return d.Long(), !s.Info.Live && s.TimeWidth > 0
	}
	series, ok := s.Decoder.(format.Placeable)
	return series, ok && s.Info.Long
}

// seriesTimes gives the times of one series in order, with the first of them at hand.
type seriesTimes struct {
	source  format.Placeable
	channel *Channel
	head    []clock.Time
	// row is the one that unplaced begins with. It is the channel's Length after the last.
	row int64
	// unplaced is the rest of head, and then of later, which has the times that were read last.
	unplaced, later []clock.Time
}

// start reuses the memory of an earlier series.
func (s *seriesTimes) start(source format.Placeable, channel *Channel) {
	s.source, s.channel, s.row = source, channel, 0
	s.head = s.read(s.head, headTimes)
	s.unplaced = s.head
}

func (s *seriesTimes) read(memory []clock.Time, rows int64) []clock.Time {
	times := format.Resized(memory, int(min(s.channel.Length-s.row, rows)))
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

// placeSeries gives each row of a long table its step, and each channel its length in steps.
func (r *Reader) placeSeries(source format.Placeable, p Placing) (err error) {
	channels := r.selected.Channels
	twins := findTwins(source, channels, p)
	if p.Paired && len(twins.distinct) > 1 {
		err = r.pairSeries(source, twins.distinct, p)
	} else {
		err = r.placeEachSeries(source, twins.distinct, p)
	}
	if err != nil {
		return err
	}
	twins.share(channels)
	if !r.lines.shared {
		r.lines.all = pick.At(r.lines.all, twins.of)
	}
	for column := range channels {
		line := &r.lines.all[min(column, len(r.lines.all)-1)]
		channels[column].Length, channels[column].Seasons = line.steps, line.Seasons()
	}
	format.SetChannels(&r.selected, channels)
	r.rows = r.selected.Rows
	return nil
}

func (r *Reader) placeEachSeries(source format.Placeable, channels []Channel, p Placing) (err error) {
	var s, before seriesTimes
	var start timeline
	r.lines.all = make([]timeline, len(channels))
	for column := range channels {
		s, before = before, s
		s.start(source, &channels[column])
		// Most series begin as the one before does, and finding a grid takes longer than placing a thousand rows.
		if column == 0 || !slices.Equal(s.head, before.head) || p.mark(s.channel.Name) != p.mark(before.channel.Name) {
			if start, err = r.newLine(s.head, p, s.channel.Name); err != nil {
				return err
			}
		}
		line := start
		for s.more() {
			plain := line.PlaceRun(s.unplaced)
			for range plain {
				source.Put(s.channel.Index, line.steps)
				line.steps++
			}
			if s.advance(plain); plain > 0 {
				continue
			}
			step, err := line.place(s.time())
			if err != nil {
				return orderFault(err, s.row, s.channel.Name)
			}
			source.Put(s.channel.Index, step)
			s.advance(1)
		}
		r.lines.all[column] = line
	}
	return nil
}

// pairSeries merges the series on the grid of the one with the shortest step.
func (r *Reader) pairSeries(source format.Placeable, channels []Channel, p Placing) error {
	series := make([]seriesTimes, len(channels))
	finest, step, shortest := 0, math.Inf(1), channels[0].Length
	for column := range series {
		series[column].start(source, &channels[column])
		if own := clock.Fit(series[column].head, r.source.Zone, r.reading()).Step; own > 0 && own < 0.9*step {
			finest, step = column, own
		}
		shortest = min(shortest, channels[column].Length)
	}
	line, err := r.newLine(series[finest].head, p, format.Names(channels)...)
	if err != nil {
		return err
	}
	var shared int64
	for first := earliest(series, &line); first != nil; first = earliest(series, &line) {
		now, members := first.time(), 0
		step, err := line.place(now)
		if err != nil {
			return orderFault(err, first.row, first.channel.Name)
		}
		for i := range series {
			if s := &series[i]; s == first || s.more() && line.Coincide(now, s.time()) {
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
	r.lines.all, r.lines.shared = []timeline{line}, true
	return nil
}

// earliest returns the series whose next row comes first, or nil at the end of all.
func earliest(series []seriesTimes, line *timeline) (first *seriesTimes) {
	for i := range series {
		if s := &series[i]; s.more() && (first == nil || line.Before(s.time(), first.time())) {
			first = s
		}
	}
	return first
}
