package recording

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// timedJob is a job whose result for each sample is the number of its step.
type timedJob struct {
	placing      Placing
	live         bool
	block, ahead int
	// stopAfter is 0, or the blocks after which the job is interrupted.
	stopAfter int
}

type timedOutcome struct {
	// steps has the samples that each channel or series was given.
	steps    map[string][]float32
	text     string
	marks    map[string]string
	warnings []string
}

func (j timedJob) run(table string) (o timedOutcome, err error) {
	r, err := Open("-", Options{Format: "csv", Stdin: strings.NewReader(table), Live: j.live})
	if err != nil {
		return o, err
	}
	defer r.Close()
	j.placing.Ahead = j.ahead > 0
	if err := r.PlaceByTime(j.placing); err != nil {
		return o, err
	}
	var text strings.Builder
	w, err := Create("-", r, WriteOptions{Format: "csv", Stdout: &text, Ahead: j.ahead})
	if err != nil {
		return o, err
	}
	o.steps = map[string][]float32{}
	info := r.Info()
	for b, blocks := r.NewBlock(max(j.block, 1)), 0; err == nil && (j.stopAfter == 0 || blocks < j.stopAfter); blocks++ {
		if err = r.Read(b); err != nil {
			break
		}
		results := make([]float32, len(b.Data))
		for i, v := range b.Data {
			column := i % b.Channels
			name, length := info.Channels[column].Name, info.Channels[column].Length
			if info.Live {
				_, name = b.Series(i)
			} else if info.Long && b.Start+int64(i/b.Channels) >= length {
				continue
			}
			results[i] = float32(len(o.steps[name]))
			o.steps[name] = append(o.steps[name], v)
		}
		err = w.Write(b, results)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return o, err
	}
	o.marks = w.Marks()
	if j.ahead > 0 {
		if err := w.WriteAhead(make([]float32, j.ahead*len(info.Channels))); err != nil {
			return o, err
		}
	}
	_, err = w.Commit()
	o.text, o.warnings = text.String(), r.Warnings()
	return o, err
}

func (j timedJob) must(t require.TestingT, table string) timedOutcome {
	o, err := j.run(table)
	require.NoError(t, err)
	return o
}

func (j timedJob) after(earlier timedOutcome) timedJob {
	j.placing.Earlier = func(name string) string { return earlier.marks[name] }
	return j
}

// hourly returns a wide or a long table whose one series, y, has its hour for a value.
func hourly(long bool, hours ...int) string {
	var table strings.Builder
	header, series := "time,y\n", ""
	if long {
		header, series = "series,time,value\n", "y,"
	}
	for _, h := range hours {
		fmt.Fprintf(&table, "%s2024-01-%02d %02d:00,%d\n", series, 1+h/24, h%24, h)
	}
	return header + table.String()
}

func upTo(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func TestEachRowIsSteppedAtItsTimeAndAnsweredInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hours, answers := upTo(0, 100), upTo(0, 100)
		for range rapid.IntRange(0, 12).Draw(t, "rows") {
			hours = append(hours, hours[len(hours)-1]+rapid.SampledFrom([]int{1, 1, 0, 2, 7}).Draw(t, "step"))
			answers = append(answers, hours[len(hours)-1])
		}
		want := slices.Repeat([]float32{nan}, slices.Max(hours)+1)
		for _, h := range hours {
			want[h] = float32(h)
		}
		j := timedJob{placing: Placing{Seasonal: true}, block: rapid.SampledFrom([]int{1, 3, 101, 500}).Draw(t, "block")}
		for _, form := range [][2]bool{{false, false}, {true, false}, {true, true}} {
			j.live = form[1]
			o := j.must(t, hourly(form[0], hours...))
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(o.steps["y"]), form)
			require.Equal(t, hourly(form[0], answers...), o.text, form)
		}
	})
}

func TestARowThatComesLateHasNoResult(t *testing.T) {
	for _, long := range []bool{false, true} {
		o := timedJob{placing: Placing{Seasonal: true}, block: 4}.must(t, hourly(long, append(upTo(0, 20), 21, 20, 22, 18)...))
		assert.Regexp(t, "21:00,21\n.*20:00,NaN\n.*22:00,22\n.*18:00,NaN\n$", o.text)
		assert.Regexp(t, "skip 1 step.*go back in 2 rows", strings.Join(o.warnings, " "))
	}
}

func TestAHoleOrAnOverlapBetweenTwoRunsKeepsEachStepInItsPlace(t *testing.T) {
	for _, form := range [][2]bool{{false, false}, {true, false}, {true, true}} {
		long, j := form[0], timedJob{placing: Placing{Seasonal: true}, block: 10, live: form[1]}
		next := j.after(j.must(t, hourly(long, upTo(0, 50)...)))
		assert.Equal(t, "[NaN NaN 52]", fmt.Sprint(next.must(t, hourly(long, 52)).steps["y"]), form)
		assert.Equal(t, "[50 51]", fmt.Sprint(next.must(t, hourly(long, upTo(45, 52)...)).steps["y"]), form)

		// The reader of an interrupted run is ahead of its writer.
		j.stopAfter = 2
		next = next.after(j.must(t, hourly(long, upTo(0, 50)...)))
		assert.Equal(t, "[NaN 21 22]", fmt.Sprint(next.must(t, hourly(long, 21, 22)).steps["y"]), form)
	}
}

func TestTheRowsAheadFollowTheLastStep(t *testing.T) {
	for _, long := range []bool{false, true} {
		j := timedJob{placing: Placing{Seasonal: true}, block: 10, ahead: 1}
		first := j.must(t, hourly(long, append(upTo(0, 50), 47)...))
		assert.Contains(t, first.text, "2024-01-03 02:00,0\n")
		assert.Contains(t, j.after(first).must(t, hourly(long, 53)).text, "2024-01-03 06:00,0\n", "one row shows no step")
		assert.Contains(t, j.after(first).must(t, hourly(long, upTo(0, 45)...)).text, "2024-01-03 02:00,0\n", "no row is new")
	}
}

func TestTheSeriesOfALongTableArePairedByTime(t *testing.T) {
	paired := timedJob{placing: Placing{Paired: true}, block: 2}
	o := paired.must(t, "series,time,value\na,0,0\na,1,1\na,2,2\na,3,3\na,4,4\na,6,6\nb,1.1,1\nb,3.1,3\nb,4.1,4\nb,6.1,6\nb,7.1,7\n")
	assert.Equal(t, "map[a:[0 1 2 3 4 NaN 6 NaN] b:[NaN 1 NaN 3 4 NaN 6 7]]", fmt.Sprint(o.steps))
	assert.Equal(t, "series,time,value\na,0,0\na,1,1\na,2,2\na,3,3\na,4,4\na,6,6\nb,1.1,1\nb,3.1,3\nb,4.1,4\nb,6.1,6\nb,7.1,7\n", o.text)

	_, err := paired.run("series,time,value\na,0,0\na,1,1\nb,50,1\nb,51,3\n")
	assert.ErrorContains(t, err, "do not line up")
}

func TestSeveralSeriesAreNeverRunEndToEnd(t *testing.T) {
	for want, content := range map[string]string{
		`--series-column "store,item"`: tableOf("date,store,item,sales", 600, func(i int) string {
			return fmt.Sprintf("%d,%d,%d,%d", 1_700_000_000+86400*(i/6), i/3%2, i%3, i*7%5)
		}),
		`--series-column "depth"`:    tableOf("time,depth,t", 90, func(i int) string { return fmt.Sprintf("%d,%d.5,%d", i%30, i/30, i*i%97) }),
		`--series-column "shop"`:     tableOf("time,shop,sales", 2000, func(i int) string { return fmt.Sprintf("%d,%d,%d", i/1000, i%1000, i*i%97) }),
		`--series-column "firm"`:     tableOf("firm,year,gdp", 90, func(i int) string { return fmt.Sprintf("%d,%d,%d", i/30, 1990+i%30, i*i%97) }),
		`--series-column "unit"`:     tableOf("unit,t,v", 900, func(i int) string { return fmt.Sprintf("%d,%d,%d", i%3, i/3, i*i%97) }),
		`--series-column "engine"`:   tableOf("engine,cycle,a,b", 900, func(i int) string { return fmt.Sprintf("%d,%d,%d,%d", i/200, 1+i%200, i*i%997, i*i%991) }),
		`--series-column "run"`:      tableOf("run,step,loss", 900, func(i int) string { return fmt.Sprintf("%d,%d,%d", i%3, i/3, i*i%997) }),
		`--series-column "host,cpu"`: tableOf("time,host,cpu,load", 900, func(i int) string { return fmt.Sprintf("%d,h%d,%d,%d", i/4, i%2, i/2%2, i*i%997) }),
		"go back at row 700":         tableOf("run,cycle,loss", 900, func(i int) string { return fmt.Sprintf("%d,%d,%d", i/700, i%700, i*i%997) }),
		"go back at row 800":         tableOf("time,shop,sales", 1600, func(i int) string { return fmt.Sprintf("%d,%d,%d", i%800, i/800, i*i%97) }),
		"sort them oldest first":     hourly(true, 9, 8, 7, 6, 5),
	} {
		_, err := timedJob{block: 100}.run(content)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "--series-column")
	}

	coarse := tableOf("time,a,b", 600, func(i int) string { return fmt.Sprintf("%d,%d,%d", i/10, i*i%997, i*i%991) })
	assert.Len(t, timedJob{block: 100}.must(t, coarse).steps["a"], 600, "a coarse clock")
}

func TestAColumnOfYearsIsTheTime(t *testing.T) {
	assert.Equal(t, "year,sales\n2003,0\n", timedJob{ahead: 1}.must(t, "year,sales\n2000,5\n2001,9\n2002,4\n").text)
	assert.Equal(t, "dt,y\n20240103,0\n", timedJob{ahead: 1}.must(t, "dt,y\n20231231,5\n20240101,9\n20240102,4\n").text)
	info, _ := mustLoad(t, fileWith(t, "a.csv", "year,age\n2000,5\n1987,9\n2002,4\n1990,4\n"), Options{})
	assert.Len(t, info.Channels, 2)
}

func TestADateMayBeSplitOverColumns(t *testing.T) {
	for want, content := range map[string]string{
		"year,month,y\n2003,1,0\n":              tableOf("year,month,y", 36, func(i int) string { return fmt.Sprintf("%d.0,%d.0,%d", 2000+i/12, 1+i%12, i*i%97) }),
		"day,month,year,hour,y\n1,2,2024,0,0\n": tableOf("day,month,year,hour,y", 72, func(i int) string { return fmt.Sprintf("%d,1,2024,%d,%d", 29+i/24, i%24, i*i%97) }),
		"date,hour,y\n2024-02-01,0,0\n":         tableOf("date,hour,y", 72, func(i int) string { return fmt.Sprintf("2024-01-%d,%d,%d", 29+i/24, i%24, i*i%97) }),
	} {
		assert.Equal(t, want, timedJob{ahead: 1, block: 50}.must(t, content).text)
	}
	births, _ := mustLoad(t, fileWith(t, "a.csv", "year,month,y\n2000,5,1\n1987,9,2\n2002,4,3\n1990,4,4\n"), Options{})
	assert.Len(t, births.Channels, 3)
	both := tableOf("date,stamp,y", 72, func(i int) string { return fmt.Sprintf("2024-01-%d,2024-01-%[1]d %02d:00,%d", 29+i/24, i%24, i*i%97) })
	assert.Len(t, timedJob{placing: Placing{Seasonal: true}, block: 50}.must(t, both).steps["y"], 72)
}

func TestAnyColumnThatNumbersTheRowsOfEachSeriesIsTheTime(t *testing.T) {
	for _, rows := range []int{40, 700} {
		for _, at := range []func(i int) (series, time int){func(i int) (int, int) { return i / rows, i % rows }, func(i int) (int, int) { return i % 3, i / 3 }} {
			info, _ := mustLoad(t, fileWith(t, "a.csv", tableOf("city,cycle,y", 3*rows, func(i int) string {
				series, time := at(i)
				return fmt.Sprintf("town%d,%d,%d", series, time, i*i%997)
			})), Options{})
			assert.Equal(t, []string{"cycle"}, info.Time)
			assert.Len(t, info.Channels, 3)
		}
	}
}

func TestSeriesThatShareNoTimeAreToldByTheirKey(t *testing.T) {
	for header, c := range map[string]struct {
		row    func(i int) string
		series int
	}{
		"ts,node_id,y":  {func(i int) string { return fmt.Sprintf("%d,%d", 1_700_000_000+5*i, i%2) }, 2},
		"ts,node,y":     {func(i int) string { return fmt.Sprintf("%d,n%d", 1_700_000_000+i/2*10+i*i%7, i%2) }, 2},
		"id,day_name,y": {func(i int) string { return fmt.Sprintf("item%d,d_%d", i/600, i%600) }, 2},
		"k,who,y":       {func(i int) string { return fmt.Sprintf("%d,w%d", i/300, i%300) }, 300},
		"city,n1,y":     {func(i int) string { return fmt.Sprintf("c%d,%d", i/100, i%100+i/400*1000) }, 12},
		"count,mark,y":  {func(i int) string { return fmt.Sprintf("%d,%d", i%256, i/300%2) }, 0},
	} {
		info, _ := mustLoad(t, fileWith(t, "a.csv", tableOf(header, 1200, func(i int) string { return fmt.Sprint(c.row(i), ",", i*i%997) })), Options{})
		if assert.Equal(t, c.series > 0, info.Long, header); info.Long {
			assert.Len(t, info.Channels, c.series, header)
		}
	}
}

func TestLostRowsDoNotHideANumberedTime(t *testing.T) {
	for name, at := range map[string]func(i int) (series, time int){
		"by series": func(i int) (int, int) { return i / 100, i % 100 },
		"by time":   func(i int) (int, int) { return i % 2, i / 2 },
	} {
		path := fileWith(t, "a.csv", tableOf(",unique_id,ds,y", 200, func(i int) string {
			series, time := at(i)
			return fmt.Sprintf("%d,s%d,%d,%d", i+i/30, series, time+3*(time/60), i*i%97)
		}))
		for _, time := range []string{"", "ds"} {
			info, _ := mustLoad(t, path, Options{Table: TableOptions{Time: time}})
			assert.Equal(t, []string{"ds"}, info.Time, name)
			assert.Len(t, info.Channels, 2, name)
			assert.True(t, info.Long, name)
		}
	}
}

func TestLostRowsDoNotHideTheRate(t *testing.T) {
	path := fileWith(t, "a.csv", tableOf("time [s],a", 400, func(i int) string { return fmt.Sprintf("%.3f,1", float64(i+i/50)/256) }))
	info, _ := mustLoad(t, path, Options{})
	assert.Equal(t, 256.0, info.Rate)

	index := tableOf(",a", 400, func(i int) string { return fmt.Sprintf("%v,1", float64(i+i/100)/256) })
	assert.Len(t, timedJob{block: 50}.must(t, index).steps["a"], 403, "an index of seconds")
}

func TestAChannelFarFromZeroKeepsItsDigits(t *testing.T) {
	// The first channel is flat for longer than the rows that are asked for.
	far := func(i int) float64 { return 1e9 + float64(max(i-150, 0)%8)/4 }
	path := fileWith(t, "a.csv", tableOf("far,near,pkt", 300, func(i int) string { return fmt.Sprintf("%.2f,%d.1,%d", far(i), i%5, 1<<32+i) }))
	r, err := Open(path, Options{})
	require.NoError(t, err)
	defer r.Close()
	r.Centre(100, nil)
	channels := r.Info().Channels
	assert.Zero(t, channels[1].Offset)
	assert.Equal(t, []bool{false, true}, []bool{channels[0].Trigger, channels[2].Trigger})

	out := fileWith(t, "out.npy", "")
	w, err := Create(out, r, WriteOptions{Offsets: []float64{channels[0].Offset, 0, channels[2].Offset}})
	require.NoError(t, err)
	for b := r.NewBlock(7); r.Read(b) == nil; {
		require.NoError(t, w.Write(b, b.Data))
	}
	_, err = w.Commit()
	require.NoError(t, err)
	assert.Empty(t, r.Warnings())
	_, got := mustLoad(t, out, Options{})
	for i := range 300 {
		require.Equal(t, []float64{far(i), float64(1<<32 + i)}, []float64{got[3*i], got[3*i+2]}, i)
	}
}
