package parquet

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	schema "github.com/parquet-go/parquet-go/format"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Times are carried as text in the form of ISO 8601 that pandas writes.
const (
	dateLayout  = "2006-01-02"
	clockLayout = "15:04:05"
	day         = 24 * time.Hour
)

// unitOf returns nil for a unit that is newer than this program.
func unitOf(unit schema.TimeUnit) parquet.TimeUnit {
	switch unit.Value.(type) {
	case *schema.MilliSeconds:
		return parquet.Millisecond
	case *schema.MicroSeconds:
		return parquet.Microsecond
	case *schema.NanoSeconds:
		return parquet.Nanosecond
	}
	return nil
}

// parseTime reads ISO 8601 with a T or a space, and reports whether it has a zone.
func parseTime(text string) (t time.Time, zoned bool, err error) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{dateLayout + " " + clockLayout, dateLayout + " 15:04", dateLayout} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err = time.Parse(layout+zone, text); err == nil {
				return t, zone != "", nil
			}
		}
	}
	return t, false, err
}

func timestampColumn(unit parquet.TimeUnit, inUTC bool) column {
	if unit == nil {
		return column{}
	}
	tick := int64(unit.Duration())
	perSecond := int64(time.Second) / tick
	return column{
		node: parquet.TimestampAdjusted(unit, inUTC),
		spell: func(v parquet.Value) string {
			return clock.Spell(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*tick), inUTC)
		},
		parse: func(text string) (parquet.Value, error) {
			t, zoned, err := parseTime(text)
			seconds, limit := t.Unix(), math.MaxInt64/perSecond-1
			if err == nil && (zoned != inUTC || seconds > limit || seconds < -limit || int64(t.Nanosecond())%tick != 0) {
				err = errors.New("it does not fit the column's zone or unit")
			}
			return parquet.Int64Value(seconds*perSecond + int64(t.Nanosecond())/tick), err
		},
	}
}

// legacyTimestampColumn reads INT96, as Spark and Impala write it: nanoseconds of the day, and then a Julian day.
func legacyTimestampColumn() column {
	const unixEpochInJulianDays = 2440588
	c := timestampColumn(parquet.Nanosecond, false)
	c.spell = func(v parquet.Value) string {
		words := v.Int96()
		seconds := (int64(words[2]) - unixEpochInJulianDays) * int64(day/time.Second)
		return clock.Spell(time.Unix(seconds, int64(words[1])<<32|int64(words[0])), false)
	}
	return c
}

func dateColumn() column {
	const seconds = int64(day / time.Second)
	return column{
		node:  parquet.Date(),
		spell: func(v parquet.Value) string { return time.Unix(int64(v.Int32())*seconds, 0).UTC().Format(dateLayout) },
		parse: func(text string) (parquet.Value, error) {
			t, err := time.Parse(dateLayout, text)
			return parquet.Int32Value(int32(t.Unix() / seconds)), err
		},
	}
}

func timeOfDayColumn(unit parquet.TimeUnit, inUTC bool) column {
	if unit == nil {
		return column{}
	}
	ticks := integerColumn(64, true)
	if unit == parquet.Millisecond {
		ticks = integerColumn(32, true)
	}
	return column{
		node: parquet.TimeAdjusted(unit, inUTC),
		spell: func(v parquet.Value) string {
			return clock.Spell(time.Unix(0, int64(ticks.number(v))*int64(unit.Duration())), false)[len(dateLayout+" "):]
		},
		parse: func(text string) (parquet.Value, error) {
			t, err := time.Parse(clockLayout, text)
			return valueOf(ticks.stored, uint64(t.Sub(t.Truncate(day))/unit.Duration())), err
		},
	}
}

// columnFor returns the first type that holds all of some times, which are as another format spelled them.
func columnFor(times []string) column {
	for _, c := range []column{
		integerColumn(64, true), floatColumn(sample.Float64),
		timestampColumn(parquet.Nanosecond, false), timestampColumn(parquet.Nanosecond, true),
		timestampColumn(parquet.Microsecond, false), timestampColumn(parquet.Microsecond, true),
	} {
		fails := func(text string) bool {
			_, err := c.parse(text)
			return err != nil && !cell.IsMissing(text)
		}
		if !slices.ContainsFunc(times, fails) {
			return c
		}
	}
	return textColumn()
}
