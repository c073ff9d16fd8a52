package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

// putRows writes in.csv with the rows from one up to another. Those that are spelled as nothing are left out.
func (sh shell) putRows(header string, from, to int, row func(i int) string) {
	lines := []string{header}
	for i := from; i < to; i++ {
		if line := row(i); line != "" {
			lines = append(lines, line)
		}
	}
	sh.put("in.csv", strings.Join(lines, "\n")+"\n")
}

// lastColumn returns that of out.csv, with all its digits.
func (sh shell) lastColumn() (values []float64) {
	for _, line := range strings.Split(strings.TrimSpace(sh.cat("out.csv")), "\n")[1:] {
		v, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ',')+1:], 64)
		require.NoError(sh, err)
		values = append(values, v)
	}
	return values
}

func normals(n int, seed uint64) []float64 {
	values, random := make([]float64, n), rand.New(rand.NewPCG(seed, 0))
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func TestAbsentRowsAreEmptyCellsHoweverTheRunsAreCut(t *testing.T) {
	sh, noise := newShell(t), normals(400, 1)
	for header, series := range map[string]string{"time,y": "", "series,time,y": "a,"} {
		row := func(absent string) func(int) string {
			return func(i int) string {
				when := series + time.Date(2024, 1, 1, i, 0, 0, 0, time.UTC).Format(time.DateTime)
				if i >= 300 && i < 307 || i == 390 {
					return strings.ReplaceAll(absent, "when", when)
				}
				return fmt.Sprint(when, ",", 10*math.Sin(2*math.Pi*float64(i)/24)+noise[i])
			}
		}
		const predict = "predict in.csv --season 24 --calibrate 200 --ahead 30 -o - --output-format csv"
		sh.putRows(header, 0, 400, row("when,"))
		want := sh.must(predict)
		assert.Contains(t, want, "2024-01-17 16:00:00,")
		sh.putRows(header, 0, 400, row(""))
		assert.Equal(t, want, sh.must(predict), "one run")
		assert.NotEqual(t, want, sh.must(predict+" --ignore-times"))

		var got string
		for _, rows := range [][2]int{{0, 300}, {307, 308}, {250, 395}, {0, 400}, {390, 400}} {
			sh.putRows(header, rows[0], rows[1], row(""))
			got = sh.must(predict + " --state s")
		}
		assert.Equal(t, want, got, "a hole, overlaps, and no new row")
		require.NoError(t, os.Remove("s"))
	}
}

func TestALiveTableGoesOnInTimeFromItsCheckpoint(t *testing.T) {
	sh, noise := newShell(t), normals(100, 1)
	answer := func(flags string, from, to int, absent string) string {
		sh.putRows("series,time,value", from, to, func(i int) string {
			if i >= 60 && i < 65 {
				return strings.ReplaceAll(absent, "when", strconv.Itoa(i))
			}
			return fmt.Sprintf("a,%d,%v", i, math.Sin(float64(i))+noise[i]/10)
		})
		r := sh.feed(t.Context(), strings.NewReader(sh.cat("in.csv")), "predict - --format csv -o - --output-format csv --calibrate 50"+flags)
		require.Zero(t, r.code, r.stderr)
		return r.stdout[strings.LastIndex(r.stdout, "a,"):]
	}
	answer(" --state s", 0, 60, "")
	assert.Equal(t, answer("", 0, 100, "a,when,"), answer(" --state s", 65, 100, ""))
}

func TestLostRowsDoNotTurnTheHum(t *testing.T) {
	sh, noise := newShell(t), normals(4000, 1)
	var own []float64
	sh.putRows("time [s],Cz", 0, 4000, func(i int) string {
		if i%211 == 100 {
			return ""
		}
		own = append(own, noise[i])
		return fmt.Sprint(float64(i)/250, ",", noise[i]+10*math.Sin(2*math.Pi*50*float64(i)/250))
	})
	for _, flags := range []string{"", " --offline"} {
		assert.Contains(t, sh.must("cancel in.csv --mains 50 -o out.csv"+flags), "Wrote out.csv")
		assert.Less(t, relativeDB(sh.lastColumn(), own, 2000), -10.0, flags)
	}
}

func TestIdentifyPairsTheSeriesOfALongTableByTime(t *testing.T) {
	sh, drive := newShell(t), normals(1000, 1)
	sh.putRows("series,time,value", 0, 2000, func(i int) string {
		if i == 600 {
			return ""
		}
		return fmt.Sprint([]string{"drive", "force"}[i%2], ",", i/2, ",", float64(1+i%2)*drive[i/2])
	})
	sh.must("identify in.csv --input drive --target force -o out.csv")
	half := sh.lastColumn()
	for i := range half {
		half[i] /= 2
	}
	assert.Less(t, relativeDB(half, drive, 600), -20.0)
}

func TestEveryJobKeepsTheDigitsOfAChannelFarFromZero(t *testing.T) {
	const rows, level = 1500, 1e9
	sh, drive := newShell(t), normals(rows, 1)
	wave := func(i int) float64 { return math.Sin(float64(i) / 5) }
	put := func(offset float64) {
		sh.putRows("drive,y", 0, rows, func(i int) string {
			impulse := map[int]float64{1200: 30}[i]
			return fmt.Sprint(drive[i], ",", offset+wave(i)+drive[i]/2+impulse)
		})
	}
	for _, job := range []string{"predict", "clean", "cancel --ref drive", "cancel --ref drive --offline", "identify --input drive --target y"} {
		put(0)
		sh.must(job + " in.csv -o out.csv")
		near := sh.lastColumn()
		put(level)
		sh.must(job + " in.csv -o out.csv")
		far := sh.lastColumn()
		for i := range far {
			far[i] -= level
		}
		assert.Less(t, relativeDB(far, near, 500), -30.0, job)
	}

	sh.must("identify in.csv --input drive --target y --state s -o out.csv")
	sh.must("identify in.csv --input drive --state s --freeze -o out.csv")
	frozen := sh.lastColumn()
	assert.InDelta(t, level+drive[rows-1]/2, frozen[rows-1], 0.5)

	// A program that loads the checkpoint gives and gets samples as the file has them.
	b, err := bank.Load(strings.NewReader(sh.cat("s")), bank.LoadOptions{})
	require.NoError(t, err)
	defer b.Close()
	out := make([]float32, 1)
	require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: []float32{level, 0}, Out: out, Frozen: true}))
	assert.Equal(t, float32(level), out[0])
}

func TestACounterPassesThroughExactly(t *testing.T) {
	sh, noise := newShell(t), normals(600, 1)
	for _, job := range []string{"cancel --ref b", "clean"} {
		var got, want []float64
		for _, rows := range [][2]int{{0, 598}, {598, 600}} {
			sh.putRows("a,b,pkt", rows[0], rows[1], func(i int) string {
				count := uint32(math.MaxUint32 - 300 + i)
				want = append(want, float64(count))
				return fmt.Sprint(noise[i], ",", noise[599-i], ",", count)
			})
			sh.must(job + " in.csv -o out.csv --state s")
			got = append(got, sh.lastColumn()...)
		}
		assert.Equal(t, want, got, job)
		require.NoError(t, os.Remove("s"))
	}
}

func TestAFrozenModelRefusesAnotherUnit(t *testing.T) {
	sh, drive := newShell(t), normals(100, 1)
	put := func(unit string) {
		sh.putRows("drive ["+unit+"],force", 0, 100, func(i int) string { return fmt.Sprint(drive[i], ",", 3*drive[i]) })
	}
	put("µV")
	sh.must("identify in.csv --input drive --target force --state s -o out.csv")
	put("uV")
	sh.must("identify in.csv --input drive --state s --freeze -o out.csv")
	put("mV")
	sh.refuses("identify in.csv --input drive --state s --freeze -o out.csv", `it learned "drive" in "µV", and the input's unit is "mV"`)
}

func TestAFileSortedByClassTrainsAGoodModel(t *testing.T) {
	const rows = 12_000
	sh, x, y := newShell(t), normals(rows, 1), normals(rows, 2)
	labels := make([]float64, rows)
	for i := range labels {
		labels[i] = float64(2 * i / rows)
		y[i] = math.Copysign(y[i], x[i]*(labels[i]-0.5))
	}
	sh.save("in.npy", x, y, labels)
	sh.must("classify in.npy --label 2 --state s -o out.npy")
	sh.must("classify in.npy --label 2 --state s --freeze -o out.npy")
	wrong := 0
	for i, label := range sh.load("out.npy")[0] {
		wrong += int(math.Abs(label - labels[i]))
	}
	assert.Less(t, wrong, rows/10)

	const control = "classify in.npy --label 2 --algorithm control -o out.npy"
	sh.refuses(control, "shuffle the rows, or give --forget")
	sh.must(control + " --forget 1")
}
