package clock

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parseAll(texts ...string) (times []Time) {
	for _, text := range texts {
		t, _ := Parse(text)
		times = append(times, t)
	}
	return times
}

func TestTimesGoOnByTheirCalendarAndAsTheyWereSpelled(t *testing.T) {
	for seen, want := range map[string]string{
		"1|2|3|7":         "8|9",
		"0.25|0.5|0.75|1": "1.25|1.50",
		"1997|1998|1999":  "2000|2001",
		"1700000000000000001|1700000000001000001": "1700000000002000001|1700000000003000001",
		"1698796800|1701388800|1704067200":        "1706745600|1709251200",

		"2024-02-28 22:00:00|2024-02-28 23:00:00|2024-02-28 23:00:00":                                 "2024-02-29 00:00:00|2024-02-29 01:00:00",
		"2024-12-31T23:50:00Z|2024-12-31T23:55:00Z":                                                   "2025-01-01T00:00:00Z|2025-01-01T00:05:00Z",
		"2024-03-31 01:00:00+01:00|2024-03-31 03:00:00+02:00":                                         "2024-03-31 04:00:00+02:00|2024-03-31 05:00:00+02:00",
		"2024-03-31 00:00+01:00|2024-04-01 00:00+02:00|2024-04-02 00:00+02:00|2024-04-03 00:00+02:00": "2024-04-04 00:00+02:00|2024-04-05 00:00+02:00",
		"2024-01-01 00:00:00+00:00|2024-01-01 00:00:00.250+00:00":                                     "2024-01-01 00:00:00.500+00:00|2024-01-01 00:00:00.750+00:00",

		"2023-11|2023-12":                  "2024-01|2024-02",
		"11/2023|12/2023":                  "01/2024|02/2024",
		"202311|202312":                    "202401|202402",
		"2023M11|2023M12":                  "2024M01|2024M02",
		"NOV-23|DEC-23":                    "JAN-24|FEB-24",
		"April 2023|May 2023":              "June 2023|July 2023",
		"2023Q3|2023Q4":                    "2024Q1|2024Q2",
		"Q3 2023|Q4 2023":                  "Q1 2024|Q2 2024",
		"2020-W51|2020-W52":                "2020-W53|2021-W01",
		"2023-07-01|2023-10-01":            "2024-01-01|2024-04-01",
		"2023-11-30|2023-12-31":            "2024-01-31|2024-02-29",
		"2022-12-30|2023-01-30|2023-02-28": "2023-03-30|2023-04-30",
		"2023-09-29|2023-10-31|2023-11-30|2023-12-29|2024-01-31": "2024-02-29|2024-03-29",
		"1750-12-31|1751-12-31|1752-12-31":                       "1753-12-31|1754-12-31",
		"2024-01-01|2024-01-29|2024-02-26":                       "2024-03-25|2024-04-22",

		"20231230|20231231":                                                 "20240101|20240102",
		"2023123122|2023123123":                                             "2024010100|2024010101",
		"20231231T2358|20231231T2359":                                       "20240101T0000|20240101T0001",
		"Sat, 30 Dec 2023|Sun, 31 Dec 2023":                                 "Mon, 01 Jan 2024|Tue, 02 Jan 2024",
		"03/01/2024|03/02/2024|03/03/2024":                                  "03/04/2024|03/05/2024",
		"30/01/2024|31/01/2024|01/02/2024":                                  "02/02/2024|03/02/2024",
		"01/11/2022|01/12/2022|01/01/2023":                                  "01/02/2023|01/03/2023",
		"9/30/2024|10/31/2024|11/30/2024|12/31/2024":                        "1/31/2025|2/28/2025",
		"2024-02-22|2024-02-23|2024-02-26|2024-02-27|2024-02-28|2024-02-29": "2024-03-01|2024-03-04",

		"2024-01-01|2024-01-15|2024-02-01|2024-02-15|2024-03-01": "2024-03-15|2024-04-01",
		"2023-11-30|2023-12-15|2023-12-31|2024-01-15|2024-01-31": "2024-02-15|2024-02-29",
		"2023-02-01|2023-02-15|2023-03-01|2023-03-15|2023-03-29": "2023-04-12|2023-04-26",
		"2023 11|2023 12":             "2024 01|2024 02",
		"2023-12-31 22|2023-12-31 23": "2024-01-01 00|2024-01-01 01",

		"10:00:00.5|10:00:00.75|10:00:01":                        "10:00:01.25|10:00:01.50",
		"0 days 22:00:00|0 days 23:00:00":                        "1 days 00:00:00|1 days 01:00:00",
		"23:58|23:59":                                            "00:00|00:01",
		"1/31/2024 11:00 PM|2/1/2024 10:00 PM|2/1/2024 11:00 PM": "2/2/2024 12:00 AM|2/2/2024 1:00 AM",

		"spring|summer": "summer+1|summer+2",
		"5":             "5+1|5+2",
	} {
		got, ok := Continue(strings.Split(seen, "|"), Line{}, 2)
		assert.Equal(t, want, strings.Join(got, "|"), seen)
		assert.Equal(t, !strings.HasSuffix(want, "+2"), ok, seen)
	}
}

func TestLocalMidnightsGoOnAcrossAChangeOfTheClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	got, _ := Continue([]string{"2024-03-28T23:00:00Z", "2024-03-29T23:00:00Z"}, Unplaced(berlin, Either), 2)
	assert.Equal(t, []string{"2024-03-30T23:00:00Z", "2024-03-31T22:00:00Z"}, got)
	got, _ = Continue([]string{"2023-12-31T23:00:00Z", "2024-01-31T23:00:00Z"}, Unplaced(berlin, Either), 2)
	assert.Equal(t, []string{"2024-02-29T23:00:00Z", "2024-03-31T22:00:00Z"}, got)
}

func TestTimesGoOnWhenTheirWeekOpens(t *testing.T) {
	for name, c := range map[string]struct {
		step    time.Duration
		isOpen  func(t time.Time) bool
		seasons []float64
	}{
		"an office": {time.Hour, func(t time.Time) bool { return t.Hour() >= 9 && t.Hour() < 17 && t.Weekday()%6 != 0 }, []float64{8, 40}},
		"a shop":    {time.Hour, func(t time.Time) bool { return t.Hour() >= 12 && t.Weekday() != time.Sunday }, []float64{12, 72}},
		"a class":   {24 * time.Hour, func(t time.Time) bool { return t.Weekday()%2 == 1 }, []float64{3}},
	} {
		var texts []string
		for at := monday; len(texts) < 600; at = at.Add(c.step) {
			if c.isOpen(at) {
				texts = append(texts, at.Format(time.DateTime))
			}
		}
		line, steps, err := run(parseAll(texts[:400]...), nil, Rules{})
		require.NoError(t, err)
		assert.Equal(t, int64(400), steps, name)
		assert.Subset(t, line.Seasons(), c.seasons, name)
		stored, err := FromMark(line.Mark())
		require.NoError(t, err)
		got, _ := Continue(texts[400-Recent:400], *stored, 200)
		assert.Equal(t, texts[400:], got, name)
	}
}
