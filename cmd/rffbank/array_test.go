package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/synth"
)

func TestArrayNamesTheChannelsThatFail(t *testing.T) {
	sh := newShell(t)
	signals := synth.Array(30, 3000, 250, 1)
	synth.Hold(signals[4][1500:], 0)
	synth.Hold(signals[15][1500:], math.NaN())
	deviation := stat.StdDev(signals[16], nil)
	synth.Hold(signals[16][1500:], signals[16][1500])
	synth.Hiss(signals[16][1500:], deviation, 1)
	trigger := make([]float64, 3000)
	trigger[700], trigger[2000] = 5, 3
	sh.save("in.npy", append(signals, trigger)...)

	result := decoded[summary.Summary](sh, sh.must("clean in.npy -o out.npy --array --json")).Array
	rebuilt := func(c int) summary.BadChannel {
		return summary.BadChannel{Named: summary.Named{Index: c, Name: fmt.Sprint("ch", c)}, Rebuilt: true}
	}
	assert.Equal(t, []summary.BadChannel{rebuilt(4), rebuilt(15), rebuilt(16)}, result.Bad)
	assert.Empty(t, result.Isolated)
	assert.InDelta(t, 0.05, result.RepairedShare, 0.001)
	in, out := sh.load("in.npy"), sh.load("out.npy")
	for c := range in {
		assert.Equal(t, c != 4 && c != 15 && c != 16, slices.Equal(in[c], out[c]), c)
	}
}

func TestArrayRebuildsAChannelThatIsDeadFromTheStart(t *testing.T) {
	signals := synth.Array(16, 1500, 250, 1)
	for _, s := range signals {
		floats.AddConst(-stat.Mean(s, nil), s)
	}
	truth := slices.Clone(signals[8])
	synth.Hold(signals[8], 0)
	assert.Less(t, relativeDB(newShell(t).through("clean --array", signals...)[8], truth, 0), -15.0)
}

func TestArrayEventsAnnotationsAndReport(t *testing.T) {
	sh := newShell(t)
	signals := synth.Array(8, 2500, 250, 2)
	synth.Pop(signals[1], 1250, 300, 20)
	synth.Hold(signals[3][1500:1550], math.NaN())
	synth.Hold(signals[5][1750:], 0)
	for c := range signals {
		synth.Hold(signals[c][1600:1625], math.NaN())
	}
	sh.save("in.csv", signals...)
	sh.put("in.csv", strings.Replace(sh.cat("in.csv"), "ch5", "=<b>5", 1))

	table := sh.must("clean in.csv --sample-rate 250 -o out.edf --array --channels *,!ch7 --events e.csv --report r.html")
	assert.Contains(t, table, "clean: 7 channels")
	assert.Contains(t, table, "Bad channels: =<b>5\n")
	assert.Contains(t, table, "could not repair 119 (0.68%)")

	events, err := csv.NewReader(strings.NewReader(sh.cat("e.csv"))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{"time", "channel", "kind", "row", "samples", "repaired", "largest_change"}, events[0])
	assert.Equal(t, []string{"5", "ch1", "pop", "1250"}, events[1][:4])
	assert.Contains(t, events, []string{"6", "ch3", "gap", "1500", "50", "yes", ""})
	assert.Contains(t, events, []string{"6.432", "ch0", "gap", "1608", "17", "no", ""})
	assert.Equal(t, []string{"'=<b>5", "flat"}, events[len(events)-1][1:3])

	assert.Contains(t, sh.cat("out.edf"), "+6\x150.2\x14gap in ch3\x14")
	assert.Contains(t, sh.cat("out.edf"), "\x14BAD_unrepaired gap in ch0\x14")
	page := sh.cat("r.html")
	assert.Contains(t, page, `<figure id="map">`)
	assert.Contains(t, page, `"repairs":[{"channel":`)
	assert.NotContains(t, page, "<b>5")
}

func TestArrayOfflineMendsFromTheFirstDamagedSample(t *testing.T) {
	sh := newShell(t)
	signals := synth.Array(8, 2600, 250, 4)
	truth := slices.Clone(signals[3])
	synth.Hold(signals[3][:40], math.NaN())
	synth.Hold(signals[3][1500:1600], signals[3][1499])
	synth.Hold(signals[3][2560:], math.NaN())

	live := sh.through("clean --array", signals...)
	offline := sh.through("clean --array --offline --events e.csv", signals...)
	assert.Less(t, relativeDB(offline[3], truth, 0), -30.0)
	assert.Less(t, relativeDB(offline[3], truth, 40), relativeDB(live[3], truth, 40))
	assert.Contains(t, sh.cat("e.csv"), "\n0,ch3,gap,0,40,yes,\n1500,ch3,flat,1500,100,yes,")
	assert.Contains(t, sh.cat("e.csv"), "\n2560,ch3,gap,2560,40,yes,\n")
	assert.Equal(t, offline, sh.through("clean --array --offline --block 37 --threads 1", signals...))
}

func TestArrayResumes(t *testing.T) {
	sh := newShell(t)
	signals := synth.Array(6, 2400, 250, 3)
	synth.Pop(signals[2], 1180, 300, 30)
	whole := sh.through("clean --array", signals...)
	var first, second [][]float64
	for _, s := range signals {
		first, second = append(first, s[:1200]), append(second, s[1200:])
	}
	first = sh.through("clean --array --state s --block 77", first...)
	second = sh.through("clean --state s", second...)
	for c := range whole {
		assert.True(t, slices.Equal(whole[c], slices.Concat(first[c], second[c])), c)
	}

	sh.must("clean in.npy -o out.npy --state plain")
	sh.refuses("clean in.npy -o out.npy --state plain --array", "it was saved without --array")
	sh.put("long.csv", "time,series,value\n0,a,1\n1,a,2\n2,a,4\n0,b,1\n1,b,3\n")
	sh.refuses("clean long.csv -o out.csv --array --ignore-times", "series differ in length")
}
