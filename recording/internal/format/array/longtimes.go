package array

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/clock"
)

// timedDecoder is a longDecoder with a column of times, by which its rows can be placed.
type timedDecoder struct {
	*longDecoder
	times column
	// twins has, for each series, the first that has the very same times.
	twins    []int
	unsorted []string
}

func newTimedDecoder(long *longDecoder, g *grouping) *timedDecoder {
	d := &timedDecoder{longDecoder: long, times: long.columns[long.roles.Time[0]]}
	d.findTwins(g.seriesOf)
	goesBack := make([]bool, len(d.series))
	for i, twin := range d.twins {
		if goesBack[i] = goesBack[twin] || twin == i && d.goesBack(i); goesBack[i] {
			d.unsorted = append(d.unsorted, g.channels[i].Name)
		}
	}
	return d
}

// findTwins compares each series with the first that has the same ends and as many rows.
func (d *timedDecoder) findTwins(seriesOf []int32) {
	type outline struct {
		first, last uint64
		rows        int
	}
	time := func(row int32) uint64 { return d.times.identity(int(row)) }
	firstWith := map[outline]int{}
	for i, s := range d.series {
		o := outline{time(s.rows[0]), time(s.rows[len(s.rows)-1]), len(s.rows)}
		if _, known := firstWith[o]; !known {
			firstWith[o] = i
		}
		d.twins = append(d.twins, firstWith[o])
	}
	// Going through the frame in its own order keeps to the cache, however it is sorted.
	seen := make([]int32, len(d.series))
	for row, i := range seriesOf {
		if twin := d.twins[i]; twin != int(i) && time(int32(row)) != time(d.series[twin].rows[seen[i]]) {
			d.twins[i] = int(i)
		}
		seen[i]++
	}
}

func (d *timedDecoder) goesBack(index int) bool {
	byTicks := func(a, b int32) int {
		return cmp.Compare(int64(d.times.identity(int(a))), int64(d.times.identity(int(b))))
	}
	if d.times.isDates && slices.IsSortedFunc(d.series[index].rows, byTicks) {
		return false
	}
	var order clock.Order
	for _, row := range d.series[index].rows {
		order.Add(d.times.time(int(row)), "")
	}
	_, found := order.FirstReversal()
	return found
}

// Unsorted names the series whose times go back.
func (d *timedDecoder) Unsorted() []string { return d.unsorted }

// ReadTimes implements format.Placeable.
func (d *timedDecoder) ReadTimes(times []clock.Time, index int, first int64) {
	d.use(func() {
		for i, row := range d.series[index].rows[first:][:len(times)] {
			times[i] = d.times.time(int(row))
		}
	})
}

// Put implements format.Placeable.
func (d *timedDecoder) Put(index int, step int64) {
	s := &d.series[index]
	if s.steps == nil {
		s.steps = make([]int64, 0, len(s.rows))
	}
	s.steps = append(s.steps, step)
}

// FirstTwin implements format.Twinned.
func (d *timedDecoder) FirstTwin(index int) int { return d.twins[index] }

// PutAs implements format.Twinned.
func (d *timedDecoder) PutAs(index, twin int) { d.series[index].steps = d.series[twin].steps }
