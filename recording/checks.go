package recording

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/digits"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/array"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// checks watch the rows of any format for what the user should know.
type checks struct {
	clock []int // as in format.Source

	// A writer asks for the rest while the reader goes on.
	mutex    sync.Mutex
	times    clock.Watch
	warnings []string
	// blurs is nil, or follows the first rows of each column. unsorted lists the series whose times go back.
	blurs    []digits.Blur
	unsorted []string
}

func (c *checks) start(source *format.Source, columns int) {
	c.warnings = slices.Clone(source.Info.Warnings)
	if source.Stored.LosslessFloat() != sample.Float32 && !source.Info.Live {
		c.blurs = make([]digits.Blur, columns)
	}
	if !source.Info.Long {
		c.clock = source.Clock
	}
	c.checkSeries(source)
	c.checkShape(source, source.Info.Rows)
}

// needsDigits reports whether a row is among those that are checked against float32.
func (c *checks) needsDigits(row int64) bool {
	const checkedRows = 256
	return c.blurs != nil && row < checkedRows
}

// see takes each block in order.
func (c *checks) see(b *format.Block) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for row := 0; row < b.Rows && c.needsDigits(b.Start+int64(row)); row++ {
		for column := range c.blurs {
			c.blurs[column].Add(b.Value(row, column))
		}
	}
	for row := 0; row < len(b.Told) && c.clock != nil; row++ {
		text := "" // A frame in memory may not spell its times.
		if b.TimeWidth > 0 {
			text = clock.Join(b.Times[row*b.TimeWidth:], c.clock)
		}
		c.times.Add(b.Told[row], text)
	}
}

// conclude follows the last of so many rows.
func (c *checks) conclude(source *format.Source, rows int64) {
	c.checkSeries(source)
	if source.Info.Rows == Unknown {
		c.checkShape(source, rows)
	}
	if warner, ok := source.Decoder.(format.Warner); ok {
		c.warn(warner.Warnings()...)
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
	var blurred []string
	for column, blur := range c.blurs {
		if channel := r.selected.Channels[column]; blur.IsBlurred() && channel.Offset == 0 && !channel.Trigger {
			blurred = append(blurred, channel.Name)
		}
	}
	if len(blurred) > 0 {
		warnings = append(warnings, fmt.Sprintf("the filters work in float32, which has 7 digits from 1e-38 to 1e38 and loses the changes in %s; "+
			"subtract the offset or change the unit beforehand", phrase.List(blurred)))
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
