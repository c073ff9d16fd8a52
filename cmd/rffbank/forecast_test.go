package main

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
)

func TestASeasonIsTunedSavedAndHeld(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.HourlyLoad(2500, 1))
	assert.Contains(t, sh.must("tune predict in.npy --effort 0.01 -o s.json"), "24,168")
	sh.must("predict in.npy --settings s.json -o tuned.npy")
	sh.must("predict in.npy --season 168,24 --state s -o given.npy")
	assert.Equal(t, sh.load("given.npy"), sh.load("tuned.npy"))

	sh.must("predict in.npy --settings s.json --state s -o out.npy")
	sh.refuses("predict in.npy --season 24 --state s -o out.npy", "it has --season 24,168, not 24")
	sh.refuses("predict in.npy --season day -o out.npy", "whole numbers of rows")
	sh.refuses("predict in.npy --season 2,3,4,5,6 -o out.npy", "the limit is 4")
	sh.refuses("predict in.npy --feedback 2 -o out.npy", "--feedback is for a filter with inputs")
}

func TestAFrozenFeedbackModelWithNoTargetRunsFree(t *testing.T) {
	sh := newShell(t)
	drive, response := synth.Noise{Sigma: 1}.Series(3000, 1), make([]float64, 3000)
	for i := 2; i < len(drive); i++ {
		response[i] = 1.8*response[i-1] - 0.95*response[i-2] + 0.1*drive[i]
	}
	sh.save("both.npy", drive, response)
	sh.save("drive.npy", drive)
	sh.must("identify both.npy --input 0 --target 1 --feedback 2 --lags 1 --offline --state s -o out.npy")
	sh.must("identify drive.npy --input 0 --state s --freeze -o free.npy")
	assert.Less(t, relativeDB(sh.load("free.npy")[0], response, 500), -40.0)
}

// The best one-step model of a saturating system extrapolates wildly, just beyond the values that it has seen.
func TestALiveModelOfASaturatingSystemRunsFree(t *testing.T) {
	sh := newShell(t)
	const rows = 2500
	drive, noise := synth.Noise{Sigma: 1}.Series(rows, 1), synth.Noise{Sigma: 0.003}.Series(rows, 2)
	inner, response := make([]float64, rows), make([]float64, rows)
	for i := 2; i < rows; i++ {
		inner[i] = 1.56*inner[i-1] - 0.64*inner[i-2] + 0.02*(drive[i]+2*drive[i-1]+drive[i-2])
		response[i] = math.Tanh(8*inner[i]) + noise[i]
	}
	sh.save("both.npy", drive, response)
	sh.save("drive.npy", drive)
	sh.must("identify both.npy --input 0 --target 1 --feedback 3 --lags 3 -o out.npy --state live")
	sh.must("identify drive.npy --input 0 --freeze -o free.npy --state live")
	assert.Less(t, relativeDB(sh.load("free.npy")[0], response, 100), -3.0)
}

func TestTheSummaryNamesTheSeasonsOfAForecast(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.HourlyLoad(1000, 1), synth.Noise{Sigma: 1}.Series(1000, 1))
	const line = "predict in.npy --ahead 30 -o out.npy "
	text := sh.must(line)
	assert.Contains(t, text, "the next 30 rows")
	assert.Regexp(t, `24,168: "ch0"\s+none: "ch1"`, text)
	assert.Contains(t, sh.must(line+"--json"), `"seasons":[{"name":"ch0","periods":[24,168]},{"name":"ch1","periods":[]}]`)

	// The checkpoint keeps the word.
	assert.Contains(t, sh.must(line+"--season none --state s"), `none: "ch0"`)
	assert.Contains(t, sh.must(line+"--state s"), `none: "ch0"`)
}

// withoutValues cuts the last column off a table.
func withoutValues(table string) string {
	return regexp.MustCompile(`(?m),[^,\n]*$`).ReplaceAllString(table, "")
}

func TestRowsAheadGoOnFromTheInputsTimes(t *testing.T) {
	sh := newShell(t)
	for table, want := range map[string]string{
		"when,load\n2024-02-28 22:00,1\n2024-02-28 23:00,2\n":            "when\n2024-02-29 00:00\n2024-02-29 01:00\n",
		"date,time,load\n2024-01-31,23:30:00,1\n2024-01-31,23:45:00,2\n": "date,time\n2024-02-01,00:00:00\n2024-02-01,00:15:00\n",
		"series,time,value\na,1,5\nb,10,7\na,2,6\nb,20,8\na,3,5\n":       "series,time\na,4\na,5\nb,30\nb,40\n",
	} {
		sh.put("in.csv", table)
		sh.must("predict in.csv --ahead 2 -o out.csv")
		assert.Equal(t, want, withoutValues(sh.cat("out.csv")))
		piped := sh.feed(t.Context(), strings.NewReader(table), "predict - --format csv --ahead 2 -o - --output-format csv")
		assert.Equal(t, sh.cat("out.csv"), piped.stdout)

		sh.must("convert in.csv -o in.parquet")
		sh.must("predict in.parquet --ahead 2 -o out.parquet")
		assert.Equal(t, sh.load("out.csv"), sh.load("out.parquet"))
	}

	sh.save("in.npy", synth.HourlyLoad(200, 1))
	for _, format := range []string{"edf", "wav"} {
		sh.must("convert in.npy --sample-rate 100 -o in." + format)
		sh.must("predict in." + format + " --ahead 50 -o out." + format)
		sh.must("predict in." + format + " --ahead 50 -o out.csv")
		assert.Contains(t, sh.cat("out.csv"), "\n2.01,")
		assert.InDeltaSlice(t, sh.load("out.csv")[0], sh.load("out." + format)[0], 0.01)
	}
}

func TestBandsAndZScoresAreTheSameFromAFileAPipeAndACheckpoint(t *testing.T) {
	sh := newShell(t)
	table := metrics(map[string][2]int{"a": {0, 400}, "b": {0, 30}, "c": {100, 115}}, false)
	sh.put("in.csv", table)
	const line = "predict --format csv -o - --output-format csv --calibrate 120 --lower lower.csv --upper upper.csv --deviations d.csv --z-scores z.csv "
	written := func() []string {
		return []string{sh.cat("lower.csv"), sh.cat("upper.csv"), sh.cat("d.csv"), sh.cat("z.csv")}
	}
	for _, coverage := range []string{"--coverage 0.8", "", "--coverage 0.5"} {
		sh.must(line + "in.csv --state file.state " + coverage)
		want := written()
		require.Zero(t, sh.feed(t.Context(), strings.NewReader(table), line+"- --state live.state "+coverage).code)
		assert.True(t, slices.Equal(want, written()), coverage)
		assert.Equal(t, withoutValues(table), withoutValues(want[0]))
	}

	sh.must("predict in.csv --state file.state -o out.csv --lower lower.csv --upper upper.csv --deviations d.csv --z-scores z.csv")
	in, out, lower, upper := sh.load("in.csv")[0], sh.load("out.csv")[0], sh.load("lower.csv")[0], sh.load("upper.csv")[0]
	deviations, z, inside := sh.load("d.csv")[0], sh.load("z.csv")[0], 0.0
	for i, v := range in {
		assert.InDelta(t, v, out[i]+z[i]*deviations[i], 1e-5)
		if lower[i] <= v && v <= upper[i] {
			inside++
		}
	}
	assert.InDelta(t, 0.5, inside/400, 0.05)
}

func TestMisplacedForecastFlagsAreRefused(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.HourlyLoad(50, 1), synth.HourlyLoad(50, 2))
	for flags, want := range map[string]string{
		"predict --lower l.npy":                                    "need --coverage",
		"predict --coverage 0.9":                                   "nowhere to go",
		"predict --coverage 95 --lower l.npy":                      "--coverage is 95; it is a share",
		"predict --coverage 0.9 --lower l.npy --upper l.npy":       "l.npy",
		"predict --coverage 0.9 --lower in.npy":                    "overwrite",
		"predict --ahead 0":                                        "from 1 up",
		"predict --ahead 2000000":                                  "from 1 to 1048576",
		"predict --ahead 2 --z-scores z.npy":                       "no samples yet",
		"predict --save-every 1s":                                  "no checkpoint to save",
		"predict --save-every=-1s --state s":                       "above 0",
		"identify --input 0 --target 1 --offline --z-scores z.f32": "--offline has seen",
	} {
		sh.refuses(flags+" in.npy -o out.npy", want)
	}
}
