package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDigitsThatNoOffsetKeepsAreRefused(t *testing.T) {
	sh, noise := newShell(t), normals(1200, 1)
	late := func(i int) float64 { return float64(min(max(i-600, 0), 100)) / 100 }
	for name, c := range map[string]struct {
		y    func(i int) float64
		lost bool
	}{
		"a jump":             {func(i int) float64 { return 1e9*math.Ceil(late(i)) + math.Sin(float64(i)/9) }, true},
		"a ramp":             {func(i int) float64 { return 1e9*late(i) + noise[i] }, true},
		"a fall to zero":     {func(i int) float64 { return 1e9*(1-late(i)) + noise[i] }, true},
		"a jump that fits":   {func(i int) float64 { return 1e4*late(i) + noise[i] }, false},
		"impulses":           {func(i int) float64 { return noise[i] + 1e12*float64(i%20/19) }, false},
		"a ring that fades":  {func(i int) float64 { return 1 - math.Exp(-float64(i)/40)*math.Cos(float64(i)) }, false},
		"a smooth step":      {func(i int) float64 { return 1 / (1 + math.Exp(20-float64(i)/20)) }, false},
		"a level that rests": {func(i int) float64 { return 0.1 + noise[i]*(1-late(i)) }, false},
	} {
		t.Log(name)
		sh.putRows("y", 0, len(noise), func(i int) string { return fmt.Sprint(c.y(i)) })
		if line := "predict in.csv -o out.csv"; c.lost {
			sh.refuses(line, "float32 would round its changes away")
		} else {
			sh.must(line)
		}
	}
}

func TestALiveSeriesFarFromZeroKeepsItsDigits(t *testing.T) {
	sh, noise := newShell(t), normals(1200, 1)
	put := func(from, to int, at func(i int) (series, time int)) {
		sh.putRows("series,time,value", from, to, func(i int) string {
			series, time := at(i)
			return fmt.Sprintf("s%d,%d,%v", series, time, 1e9*float64(series)+math.Sin(float64(time)/5)+noise[i]/20)
		})
	}
	live := func(line string) string {
		r := sh.feed(t.Context(), strings.NewReader(sh.cat("in.csv")), line+" - --format csv -o - --output-format csv")
		require.Zero(t, r.code, r.stderr)
		return r.stdout
	}
	inTurn := func(i int) (int, int) { return i % 3, i / 3 }
	for _, at := range []func(int) (int, int){inTurn, func(i int) (int, int) { return i / 400, i % 400 }} {
		put(0, 1200, at)
		for _, job := range []string{"predict", "clean --live"} {
			sh.must(job + " in.csv --calibrate 100 -o out.csv")
			assert.Equal(t, sh.cat("out.csv"), live(job+" --calibrate 100"), job)
		}
	}

	put(0, 1200, inTurn)
	whole := live("predict --calibrate 100")
	put(0, 900, inTurn)
	first := live("predict --calibrate 100 --state s")
	put(900, 1200, inTurn)
	assert.Equal(t, whole, first+strings.TrimPrefix(live("predict --state s"), "series,time,value\n"))
}

func TestASecondSeriesIsNotTakenForRowsSentAgain(t *testing.T) {
	sh, noise := newShell(t), normals(1600, 1)
	put := func(overlap int, again bool) {
		sh.putRows("time,shop,sales", 0, 1600, func(i int) string {
			hour := i - i/800*overlap
			if again {
				i = hour
			}
			return fmt.Sprint(time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.DateTime), ",", i/800, ",", noise[i])
		})
	}
	for _, overlap := range []int{1, 2, 30, 199} {
		put(overlap, false)
		sh.refuses("predict in.csv -o out.csv", "--series-column")
		if overlap > 1 {
			sh.refuses("clean in.csv --channels sales -o out.csv", "--series-column")
		}
		sh.must("clean in.csv --series-column shop -o out.csv")
		sh.must("clean in.csv --series-column none -o out.csv")
		put(overlap, true)
		sh.must("clean in.csv --channels sales -o out.csv")
	}
}

func TestAFrozenModelNoticesAUnitThatIsNotStated(t *testing.T) {
	sh, drive := newShell(t), normals(300, 1)
	put := func(heading string, gain float64) {
		sh.putRows(heading+",force", 0, 300, func(i int) string { return fmt.Sprint(gain*drive[i], ",", 3*drive[i]) })
	}
	put("drive [mV]", 40)
	sh.must("identify in.csv --input drive --target force --state s -o out.csv")
	const frozen = "identify in.csv --input drive --state s --freeze -o out.csv"
	for _, gain := range []float64{40e-6, 40e-3, 40e3} {
		put("drive", gain)
		sh.refuses(frozen, "as in another unit; convert it, or give --same-units")
		sh.must(frozen + " --same-units")
		put("drive [mV]", gain)
		sh.must(frozen)
	}
	for _, gain := range []float64{0, 2, 800} {
		put("drive", gain)
		sh.must(frozen)
	}
}

func TestDatesThatReadTwoWaysAreRefusedWhereItMatters(t *testing.T) {
	sh := newShell(t)
	const ahead = "predict in.csv -o - --output-format csv --ahead "
	sh.putRows("date,y", 1, 13, func(i int) string { return fmt.Sprintf("01/%02d/2024,%d", i, i*i%7) })
	sh.must("predict in.csv -o out.csv")
	sh.refuses(ahead+"1", "--date-order")
	assert.Contains(t, sh.must(ahead+"1 --date-order dmy"), "01/01/2025,")
	assert.Contains(t, sh.must(ahead+"1 --date-order mdy"), "01/13/2024,")

	sh.putRows("date,y", 0, 20, func(i int) string { return fmt.Sprintf("01/02/2024 %02d:00,%d", i, i*i%7) })
	assert.Contains(t, sh.must(ahead+"4"), "01/02/2024 23:00,")
	sh.refuses(ahead+"5", "--date-order")
	assert.Contains(t, sh.must(ahead+"5 --date-order mdy"), "01/03/2024 00:00,")

	// Each night is 17 hours, or a month.
	sh.putRows("date,y", 0, 24, func(i int) string { return fmt.Sprintf("01/%02d/2024 %02d:00,%d", 2+i/8, 9+i/8+i%8, i*i%7) })
	sh.refuses("predict in.csv -o out.csv", "--date-order")
	assert.Contains(t, sh.try("predict in.csv -o out.csv --date-order mdy").stderr, "skip 34 steps")
}

func TestCleanCountsOnlyTheRowsThatItWrites(t *testing.T) {
	sh, noise := newShell(t), normals(8000, 1)
	row := func(series string, columns int) func(int) string {
		return func(i int) string {
			if i >= 300 && i < 305 {
				return ""
			}
			line := fmt.Sprint(series, i)
			for c := range columns {
				if line += ","; i != 305 || c > 0 {
					line += fmt.Sprint(math.Sin(float64(i)/7+float64(c)/9) + noise[8*i+c]/50)
				}
			}
			return line
		}
	}
	for header, series := range map[string]string{"time,y": "", "series,time,y": "a,"} {
		sh.putRows(header, 0, 600, row(series, 1))
		r := sh.try("clean in.csv -o out.csv")
		assert.Contains(t, r.stdout+r.stderr, "filled 1 of 1 missing", header)
	}
	sh.putRows("time,a,b,c,d,e,f,g,h", 0, 600, row("", 8))
	sh.must("clean in.csv --array -o out.csv --events events.csv")
	assert.Regexp(t, `\n305,a,[a-z]+,300,1,`, sh.cat("events.csv"))
}
