package clock

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfOneTime(t *testing.T) {
	want := float64(time.Date(2024, 3, 15, 14, 5, 6, 5e8, time.UTC).Unix()) + 0.5
	for _, text := range []string{
		"1710511506.5", "2024-03-15 14:05:06.5", "2024-03-15T14:05:06,500Z", "2024/03/15 15:05:06.5+01:00", "2024-03-15T09:05:06.5-0500",
		"15.03.2024 14:05:06.5", "3/15/24 2:05:06.5 PM", "15 Mar 2024 14:05:06.5 UTC", "March 15, 2024 14:05:06.5",
	} {
		got, ok := Parse(text)
		assert.True(t, ok, text)
		assert.Contains(t, got.Readings, want, text)
	}
	for _, text := range []string{"", "web1:9100", "10.0.0.1:9100", "1.2.3", "marker 2", "10:15:30.001 -> 1.5", "NaN"} {
		_, ok := Parse(text)
		assert.False(t, ok, text)
	}
}

func watched(times string) *Watch {
	var w Watch
	for text := range strings.FieldsSeq(times) {
		t, _ := Parse(text)
		w.Add(t, text)
	}
	return &w
}

func TestTimesAreOutOfOrderOnlyIfEveryReadingIs(t *testing.T) {
	for times, want := range map[string]string{
		"1 2 2 3":                          "",
		"1 3 2":                            "2",
		"23:59:59 00:00:00":                "",
		"10:00:01 10:00:00":                "10:00:00",
		"12/01/2024 01/02/2024":            "",
		"01/12/2024 02/01/2024":            "",
		"12/01/2024 01/02/2024 01/13/2024": "01/02/2024",
	} {
		got, found := watched(times).FirstReversal()
		assert.Equal(t, want != "", found, times)
		assert.Contains(t, got, want, times)
	}
}

func TestPauses(t *testing.T) {
	for times, want := range map[string]int{
		"0 1 2 3 4": 0, "0 1 2 3 4 5 6 7 8 9 10 12 13 14": 1, "0 1 2 60 61 62 63 200": 2,
		"0.000 0.002 0.003 0.005 0.007 0.008 0.010": 0, "2024-01 2024-02 2024-03 2024-04": 0,
	} {
		got, _ := watched(times).Pauses()
		assert.Equal(t, want, got, times)
	}
}

func FuzzCalendar(f *testing.F) {
	f.Add("2024-03-15T14:05:06.5+01:00|2024-03-15T14:05:07+01:00")
	f.Add("3/15/24 2:05 PM|3/16/24 2:05 PM")
	f.Add("20240101|20240102|20240103|20240104|20240105|20240108|20240109")
	f.Add("Mon 31 Jan 2022|Mon 28 Feb 2022|2022-Q3|2022-W07")
	f.Add("2024-01-01 09|2024-01-01 10|2024-01-02 09|2024-01-02 10|2024-01-03 09|1 days 02:00:00")
	f.Add("2024 1 15|2024 1 31|2024 2 15|2024 2 29|2024 3 15")
	f.Fuzz(func(t *testing.T, texts string) {
		recent := strings.Split(texts, "|")
		times := parseAll(recent...)
		line := NewLine(times, nil, nil, Rules{Seasonal: true})
		for _, time := range times {
			steps, _ := line.Place(time)
			require.True(t, steps >= 0 && steps <= longestHole+longestCycle, steps)
		}
		_, err := FromMark(line.Mark())
		require.NoError(t, err)
		next, _ := Continue(recent, line, 2)
		require.Len(t, next, 2)
	})
}
