package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// A column is a column of a frame, or a level of its index. Its cells lie in lent memory.
type column struct {
	name, unit string
	// numeric is set for numbers and durations.
	numeric bool
	zone    *time.Location

	// identity is equal for equal cells.
	identity func(row int) uint64
	// text spells a cell as a table would hold it, and a missing one as "".
	text func(row int) string
	// time is what clock.Parse makes of that text, without spelling it.
	time func(row int) clock.Time
}

// columnOfSamples is for a column of the array itself, which holds numbers or the indices of words.
func columnOfSamples(in *memory.Input, stored sample.Type, index int) column {
	first := in.First + index*in.ColumnStride
	bits := func(row int) uint64 { return stored.Load(in.Data[first+row*in.RowStride:]) }
	if words, isText := in.Words[index]; isText {
		return columnOfWords(words, func(row int) uint64 {
			if code := stored.Value(bits(row)); code >= 0 && code < float64(len(words)) {
				return uint64(code)
			}
			return math.MaxUint64
		})
	}
	return columnOfNumbers(stored, bits)
}

func columnOfNumbers(stored sample.Type, bits func(row int) uint64) column {
	text := func(row int) string {
		switch v := stored.Value(bits(row)); {
		case math.IsNaN(v):
			return ""
		case stored.Kind == sample.Signed && stored.IsInteger64():
			return strconv.FormatInt(int64(bits(row)), 10)
		case stored.IsInteger64():
			return strconv.FormatUint(bits(row), 10)
		default:
			return stored.Format(v)
		}
	}
	return column{numeric: true, identity: bits, text: text, time: func(row int) clock.Time { return clock.Numbered(stored.Value(bits(row))) }}
}

// columnOfWords takes any code that is no index of a word for a missing cell.
func columnOfWords(words []string, code func(row int) uint64) column {
	words = append(words[:len(words):len(words)], "")
	index := func(row int) uint64 { return min(code(row), uint64(len(words)-1)) }
	var times []clock.Time
	timeOf := func(row int) clock.Time {
		for len(times) < len(words) {
			t, _ := clock.Parse(words[len(times)])
			times = append(times, t)
		}
		return times[index(row)]
	}
	return column{identity: index, text: func(row int) string { return words[index(row)] }, time: timeOf}
}

// notATime is NumPy's missing date or duration.
const notATime = math.MinInt64

var ticksInSecond = map[string]int64{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

// columnOfKey reads a key's cells, which are 8 bytes each.
func columnOfKey(key memory.Key, cells []byte, rows int) (c column, err error) {
	if len(cells) != 8*rows {
		return c, fmt.Errorf("its key %q has %d bytes for %d rows", key.Name, len(cells), rows)
	}
	bits := func(row int) uint64 { return binary.LittleEndian.Uint64(cells[8*row:]) }
	kind, unit, _ := strings.Cut(strings.TrimSuffix(key.Type, "]"), "[")
	stored, isReal := sample.ParseNumPy(kind)
	switch {
	case kind == "<M8" && ticksInSecond[unit] > 0:
		return columnOfDates(bits, ticksInSecond[unit], key.Zone), nil
	case kind == "<m8" && ticksInSecond[unit] > 0:
		c = columnOfNumbers(sample.Float64, func(row int) uint64 {
			if int64(bits(row)) == notATime {
				return math.Float64bits(math.NaN())
			}
			return math.Float64bits(float64(int64(bits(row))))
		})
		c.unit = unit
		return c, nil
	case !isReal || stored.Size != 8 || stored.BigEndian:
		return c, fmt.Errorf("its key %q has the type %q; it must be numbers, dates or durations of 8 bytes", key.Name, key.Type)
	case key.Words != nil:
		return columnOfWords(key.Words, bits), nil
	}
	return columnOfNumbers(stored, bits), nil
}

// columnOfDates takes ticks from 1970. They are in UTC if there is a zone.
func columnOfDates(bits func(row int) uint64, perSecond int64, zone string) column {
	c := column{identity: bits, zone: clock.Zone(zone)} // In a zone that is not known, the times go on in UTC.
	c.text = func(row int) string {
		if ticks := int64(bits(row)); ticks != notATime {
			// The calendar counts in float64 seconds, which hold no finer part than a microsecond.
			return clock.Spell(time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).Truncate(time.Microsecond), zone != "")
		}
		return ""
	}
	c.time = func(row int) clock.Time {
		if ticks := int64(bits(row)); ticks != notATime {
			return clock.At(float64(ticks) / float64(perSecond))
		}
		return clock.None
	}
	return c
}
