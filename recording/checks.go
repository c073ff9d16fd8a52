package recording

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/array"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// checks watch the rows of any format for what the user should know.
type checks struct {
	precision format.Precision // nil if there is nothing more to check
	clock     []int            // as in format.Source

	// A writer asks for the rest while the reader goes on.
	mutex    sync.Mutex
	times    clock.Watch
	warnings []string
	// blurred lists the columns whose changes float32 loses, and unsorted the series whose times go back.
	blurred  []int
	unsorted []string
}

func (c *checks) start(source *format.Source, columns int) {
	c.warnings = slices.Clone(source.Info.Warnings)
	if source.Stored.LosslessFloat() != sample.Float32 && !source.Info.Live {
		c.precision = make(format.Precision, columns)
	}
	if !source.Info.Long {
		c.clock = source.Clock
	}
	c.checkSeries(source)
	c.checkShape(source, source.Info.Rows)
}

// see takes each block in order.
func (c *checks) see(b *format.Block) {
	if b.Start+int64(b.Rows) >= format.PrecisionRows {
		c.checkPrecision()
	}
	if c.clock == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for row, t := range b.Told {
		text := "" // A frame in memory may not spell its times.
		if b.TimeWidth > 0 {
			text = clock.Join(b.Times[row*b.TimeWidth:], c.clock)
		}
		c.times.Add(t, text)
	}
}

// conclude follows the last of so many rows.
func (c *checks) conclude(source *format.Source, rows int64) {
	c.checkPrecision()
	c.checkSeries(source)
	if source.Info.Rows == Unknown {
		c.checkShape(source, rows)
	}
	if warner, ok := source.Decoder.(format.Warner); ok {
		c.warn(warner.Warnings()...)
	}
}

func (c *checks) checkPrecision() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.precision != nil {
		c.blurred, c.precision = c.precision.Blurred(), nil
	}
}

func (c *checks) checkSeries(source *format.Source) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if d, ok := source.Decoder.(long.Decoder); ok {
		c.unsorted = d.Long().Unsorted()
	}
}

// checkShape warns of an array that has far more channels than a recording of its length is likely to.
func (c *checks) checkShape(source *format.Source, rows int64) {
	const fewChannels, fewRows, farMore = 16, 1000, 8
	channels := int64(len(source.Info.Channels))
	likely := channels > rows && channels > fewChannels && (rows < fewRows || channels > farMore*rows)
	if source.Transposable && rows > 0 && likely {
		advice := "transpose it (--transpose does so for .npy)"
		if source.Info.Format == array.Name {
			advice = "transpose it"
		}
		c.warn(fmt.Sprintf("read as %s of %s; if it has a row for each channel, %s", phrase.Count(rows, "sample"), phrase.Count(channels, "channel"), advice))
	}
}

func (c *checks) warn(lines ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.warnings = append(c.warnings, lines...)
}

func (c *checks) list(r *Reader) []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	warnings := slices.Clone(c.warnings)
	blurred := slices.DeleteFunc(pick.At(r.selected.Channels, c.blurred), func(c Channel) bool { return c.Offset != 0 || c.Trigger })
	if len(blurred) > 0 {
		warnings = append(warnings, fmt.Sprintf("the filters work in float32, which has 7 digits from 1e-38 to 1e38 and loses the changes in %s; "+
			"subtract the offset or change the unit beforehand", phrase.List(format.Names(blurred))))
	}
	placing, skips := r.lines.Warnings(r.options.Spelling)
	warnings = append(warnings, placing...)
	// Until the rows have been placed, it is open whether they are taken as they come.
	if skips || r.steps != nil && !r.steps.ended.Load() {
		return warnings
	}
	const asTheyCome = "rows are taken as they come, so sort them oldest first"
	if time, found := c.times.FirstReversal(); found && time == "" {
		warnings = append(warnings, "the times are out of order; "+asTheyCome)
	} else if found {
		warnings = append(warnings, fmt.Sprintf("the times are out of order: %s is earlier than the row before it; %s", phrase.Quote(time), asTheyCome))
	}
	if c.unsorted != nil {
		warnings = append(warnings, fmt.Sprintf("the times are out of order in %s; %s", phrase.Names(c.unsorted), asTheyCome))
	}
	return warnings
}

// lostPauses is the warning for an output that has no times, if the input's were uneven.
func (c *checks) lostPauses() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	count, first := c.times.Pauses()
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the input's times pause or change pace in %s, first at %s, and that is lost: "+
		"the output's rows are evenly spaced; .csv or .parquet would keep the times", phrase.Count(count, "place"), phrase.Quote(first))}
}
