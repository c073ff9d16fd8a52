package recording

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// tableOf returns a header, which may be empty or several lines, and so many rows.
func tableOf(head string, rows int, row func(i int) string) string {
	var text strings.Builder
	if head != "" {
		text.WriteString(head + "\n")
	}
	for i := range rows {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

const exportRows = 60

func toneA(i int) float64 { return math.Round(1000*math.Sin(0.21*float64(i)+1)) / 100 }

func toneB(i int) float64 { return math.Round(1000*math.Sin(0.34*float64(i)+2)) / 100 }

// export is a table of two tones. In its form, I is the row number, T seconds at 100 Hz, E seconds since 1970, and D a date and time.
func export(head, form string) string {
	return tableOf(head, exportRows, func(i int) string {
		return strings.NewReplacer(
			"{I}", fmt.Sprint(i), "{E}", fmt.Sprint(1_700_000_000+i), "{T}", fmt.Sprint(float64(i)/100), "{D}", fmt.Sprintf("2024-03-01 10:00:%02d", i),
			"{A}", fmt.Sprint(toneA(i)), "{B}", fmt.Sprint(toneB(i)),
		).Replace(form)
	})
}

// assertTones checks that a table is read as just the two tones, under these headings.
func assertTones(t *testing.T, content, headings string) Info {
	t.Helper()
	info, got, err := load(fileWith(t, "a.csv", content), Options{})
	if !assert.NoError(t, err, content[:80]) {
		return info
	}
	var want []float64
	for i := range exportRows {
		want = append(want, toneA(i), toneB(i))
	}
	var names []string
	for _, c := range info.Channels {
		names = append(names, format.Heading(c))
	}
	assert.Equal(t, headings, strings.Join(names, "|"), content[:80])
	assert.True(t, slices.Equal(want, got), content[:80])
	assert.Empty(t, info.Warnings, content[:80])
	return info
}

func TestANameOfTheTimeMustBeBorneOutByTheValues(t *testing.T) {
	for _, c := range [][3]string{
		{"T,P", "{A},{B}", "T|P"},
		{"step,seconds", "{A},{B}", "step|seconds"},
		{"index,ts", "{A},{B}", "index|ts"},
		{"Date Time,p,T (degC)", "{D},{A},{B}", "p|T (degC)"},
		{"time,T [degC],P", "{T},{A},{B}", "T [degC]|P"},
		{"timestamp,response_time,time", "{D},{A},{B}", "response_time|time"},
	} {
		assertTones(t, export(c[0], c[1]), c[2])
	}
}

func TestTimesAndCountersAreCarriedUntouched(t *testing.T) {
	for _, c := range [][2]string{
		{"timestamps,a,b", "{E}.000,{A},{B}"},
		{"a,b,unixTime", "{A},{B},{I}"},
		{"Sample Index,a,b,Timestamp", "{I}.0,{A},{B},{T}"},
		{"a,b,packet_counter", "{A},{B},{I}"},
		{"lsl,a,b", "{E},{A},{B}"},
		{"%time,a,b", "{T},{A},{B}"},
		{"#time,a,b", "{T},{A},{B}"},
		{"a,b,t", "{A},{B},{T}"},
	} {
		info := assertTones(t, export(c[0], c[1]), "a|b")
		assert.Contains(t, strings.Join(info.Notes, " "), "the time is taken to be column")
	}
}

func TestHeadersOfSeveralRows(t *testing.T) {
	for _, c := range [][3]string{
		{"time,temp,speed\ns,degC,rpm", "{T},{A},{B}", "temp [degC]|speed [rpm]"},
		{"time,x,y\ns,furlong,ell", "{T},{A},{B}", "x [furlong]|y [ell]"},
		{"x-axis,1,2\nsecond,Volt,Volt", "{T},{A},{B}", "1 [Volt]|2 [Volt]"},
		{"TOA5,mast,CR300\nTIMESTAMP,AirT,Wind\nTS,Deg C,m/s\n,Avg,Max", "{D},{A},{B}", "AirT [Deg C]|Wind [m/s]"},
		{"Date,Monday,noon\ntime,a,b", "{T},{A},{B}", "a|b"},
		{",left,right\n,x,x", "{D},{A},{B}", "left/x|right/x"},
		{"side,left,left\naxis,x,y\ntime,,", "{D},{A},{B}", "left/x|left/y"},
		{"; Sample Rate 100\n; Channels 2", " {A}  {B} ", "ch0|ch1"},
		{",a,a\n,1,2", "{I},{A},{B}", "a/1|a/2"},
		{"a,b\nfloat,float", "{A},{B}", "a [float]|b [float]"},
		{",101,102", "{D},{A},{B}", "101|102"},
	} {
		assertTones(t, export(c[0], c[1]), c[2])
	}
}

func TestAHeaderAndRowsOfDifferentWidths(t *testing.T) {
	for _, c := range [][3]string{
		{"Separator\tTab\n***End***\t\nX_Value\ta\tb\tComment", "{T}\t{A}\t{B}", "a|b"},
		{"X,a,b,Start,Increment,\nSequence,V,V,-3.0e-04,1.0e-05", "{I},{A},{B},", "a [V]|b [V]"},
		{"a,b", "{I},{A},{B}", "a|b"},
		{`"a" "b"`, `"1{I}" {A} {B}`, "a|b"},
	} {
		assertTones(t, export(c[0], c[1]), c[2])
	}

	slower := tableOf("", 40, func(i int) string { return "1.5,2" + strings.Repeat(",7", i%10/9) })
	info, got := mustLoad(t, fileWith(t, "a.csv", slower), Options{})
	assert.Equal(t, "[1.5 2 NaN 1.5 2 7]", fmt.Sprint(got[24:30]))
	assert.Contains(t, info.Notes[0], "from 2 to 3 cells")

	events := strings.Replace(export("time,a,b,Elements", "{D},{A},{B}"), "\n2024-03-01 10:00:20", ",blink\n2024-03-01 10:00:20", 1)
	assertTones(t, events, "a|b")

	late := tableOf("time,a,b", 40, func(i int) string { return fmt.Sprintf("%d,1.5,2", i) + strings.Repeat(",0", min(i/12, 1)) })
	info, got = mustLoad(t, fileWith(t, "a.csv", late), Options{})
	assert.Equal(t, []string{"a", "b", "ch2"}, format.Names(info.Channels))
	assert.Equal(t, "[1.5 2 NaN 1.5 2 0]", fmt.Sprint(got[33:39]))

	_, _, err := load(fileWith(t, "a.csv", late+"40,1.5,2\n"), Options{})
	assert.ErrorContains(t, err, "line 14 has 4 cells")
}

func TestColumnsOfTextAreLeftOut(t *testing.T) {
	assertTones(t, export("time,a,b,flags", "{T},{A},{B},gps;7"), "a|b")
	for _, remark := range []string{"2nd run", `"` + strings.Repeat("checked\n", 25) + `"`} {
		assertTones(t, strings.Replace(export("time,a,b,what", "{I},{A},{B},"), ",\n31,", ","+remark+"\n31,", 1), "a|b")
	}
	late := tableOf("a,note", 1000, func(i int) string { return "1.5," + strings.Repeat("door opened", i/999) })
	_, got := mustLoad(t, fileWith(t, "a.csv", late), Options{})
	assert.Len(t, got, 1000)

	status := tableOf("time,status,value", 40, func(i int) string { return fmt.Sprintf("%d,%s,1.5", i, []string{"ok", "alarm"}[i/30]) })
	info, _ := mustLoad(t, fileWith(t, "a.csv", status), Options{})
	assert.Equal(t, []string{"value"}, format.Names(info.Channels))
}

func TestOtherSpellingsOfAValue(t *testing.T) {
	assertTones(t, export("time,load,p99", "{D},{A}%,{B} ms"), "load [%]|p99 [ms]")
	for _, gap := range []string{"unavailable", "-nan(ind)", "1.#QNAN", "--", "n.a."} {
		_, got := mustLoad(t, fileWith(t, "a.csv", "time,state\n1,5\n2,"+gap+"\n3,7\n"), Options{})
		assert.Equal(t, "[5 NaN 7]", fmt.Sprint(got), gap)
	}
	_, _, err := load(fileWith(t, "a.csv", "time,p\n1,900 ms\n2,950 ms\n3,1.2 s\n"), Options{})
	assert.ErrorContains(t, err, `"1.2 s" has a unit that the rows around it do not share`)
}

func TestRowsOfOneTimeAreToldApart(t *testing.T) {
	for _, c := range [][4]string{
		{"timestamp,device_id,value", "17", "18", "17|18"},
		{"timestamp,target,value", "web1:9100", "10.0.0.2:9100", "web1:9100|10.0.0.2:9100"},
		{"timestamp,mac,value", "00:11:22:33:44:55", "00:11:22:33:44:56", "00:11:22:33:44:55|00:11:22:33:44:56"},
		{"timestamp,job,box,value", "node,web", "node,db", "web|db"},
		{"timestamp,status,value", "sent", "lost", "sent|lost"},
	} {
		info := assertTones(t, export(c[0], "{D},"+c[1]+",{A}\n{D},"+c[2]+",{B}"), c[3])
		assert.Contains(t, strings.Join(info.Notes, " "), "read as a long table")
	}
}

func TestWhereTwoReadingsFitTheFlagIsNamed(t *testing.T) {
	rows := func(head string, row func(i int) string) string { return tableOf(head, 600, row) }
	for _, c := range []struct {
		content, flag string
		option        TableOptions
		channels      int
	}{
		{rows("T,P", func(i int) string { return fmt.Sprintf("%.2f,1", 20+math.Sqrt(float64(i))) }), "--time-column", TableOptions{Time: "none"}, 2},
		{rows("step,y", func(i int) string { return fmt.Sprintf("%d,1.5", i/50) }), "--time-column", TableOptions{Time: "step"}, 1},
		{rows("time,door,v", func(i int) string { return fmt.Sprintf("%d,%c,1", i, 'a'+i/550) }), "--series-column", TableOptions{Series: "none"}, 1},
		{rows("time,rack,v", func(i int) string { return fmt.Sprintf("%d,%d,%d.5", i/3, i%3, i) }), "--series-column", TableOptions{Series: "rack"}, 3},
		{rows("0,1,2", func(i int) string { return fmt.Sprintf("%d,2001,1990", 2000+i%7) }), "--header", TableOptions{Header: "yes"}, 3},
	} {
		path := fileWith(t, "a.csv", c.content)
		_, _, err := load(path, Options{})
		assert.ErrorContains(t, err, c.flag)
		info, _ := mustLoad(t, path, Options{Table: c.option})
		assert.Len(t, info.Channels, c.channels)
	}
	_, _, err := load(fileWith(t, "a.txt", export("", "10:15:30.{I} -> {A},{B}")), Options{})
	assert.ErrorContains(t, err, "a time and a number in one cell")
}

func TestTheRateComesFromTimesOfAKnownUnit(t *testing.T) {
	for content, want := range map[string]float64{
		export(",time,a", "{I},{T},{A}"): 100,
		export("time_ms,a", "{I},{A}"):   1000,
		export("timestamp,a", "{I},{A}"): 0,
		export("time,a", "{D},{A}"):      0,
		tableOf("time,a", 60, func(i int) string { return fmt.Sprint(1_700_000_000_000+4*i, ",1") }):      250,
		tableOf("time,a", 60, func(i int) string { return fmt.Sprintf("2024-03-01 10:00:00.%02d,1", i) }): 100,
		tableOf("time;a", 60, func(i int) string { return fmt.Sprintf("0,%02d;1", i) }):                   100,
	} {
		info, _ := mustLoad(t, fileWith(t, "a.csv", content), Options{})
		assert.Equal(t, want, info.Rate, content[:40])
	}
}

func TestUnsortedTimesAndTransposedArraysGetAWarning(t *testing.T) {
	for path, want := range map[string]string{
		fileWith(t, "a.csv", "time,a\n3,1\n2,1\n1,1\n"):                                 `out of order: "2"`,
		fileWith(t, "a.csv", "t,a\n1,1\n4,1\n2,1\n3,1\n"):                               `out of order: "2"`,
		fileWith(t, "a.csv", "date,time,a\n2024-03-02,9:00,1\n2024-03-01,9:30,1\n"):     "out of order",
		fileWith(t, "a.csv", "host,time,v\na,2,1\nb,1,1\na,1,1\nb,2,1\n"):               `out of order in "a";`,
		fileWith(t, "a.csv", strings.Repeat(strings.Repeat("1.5,", 99)+"2\n", 8)):       "8 samples of 100 channels",
		fileWith(t, "a.npy", npyFile("|i1", "False", "32, 1000", make([]byte, 32_000))): "--transpose",
	} {
		info, _ := mustLoad(t, path, Options{})
		assert.Contains(t, strings.Join(info.Warnings, " "), want)
	}
	_, got := mustLoad(t, fileWith(t, "a.npy", npyFile("|i1", "False", "2, 3", []byte{1, 2, 3, 4, 5, 6})), Options{Transpose: true})
	assert.Equal(t, []float64{1, 4, 2, 5, 3, 6}, got)
}

func TestSeriesWithNearlyOneNameStayApartWithAWarning(t *testing.T) {
	for _, other := range []string{"WEB", "web.", "ｗｅｂ"} {
		info, _ := mustLoad(t, fileWith(t, "a.csv", "host,time,v\nweb,1,1\ndb,1,1\n"+other+",2,1\ndb,2,1\n"), Options{})
		assert.Len(t, info.Channels, 3)
		assert.Contains(t, strings.Join(info.Warnings, " "), `nearly the same: "web", "`+other+`"`)
	}
}

func TestOurOwnTablesAreReadAsTheyWereWritten(t *testing.T) {
	for _, name := range []string{"b.csv", "b.tsv", "b.txt"} {
		for _, c := range [][3]string{{",a,b", "{I},{A},{B}", "a|b"}, {"time,T [degC],P", "{D},{A},{B}", "T [degC]|P"}} {
			out, _ := convert(t, fileWith(t, "a.csv", export(c[0], c[1])), name, Options{})
			assertTones(t, string(contentOf(t, out)), c[2])
		}
	}
}

func TestATextFileCutWithinItsLastLineKeepsTheOthers(t *testing.T) {
	for _, content := range []string{"a,b\n1,2\n3,4\n5,6\n7", "series,time,v\na,1,1\nb,1,2\na,2,3\nb,2,4\na,3,5\nb,3,6\na,4"} {
		info, got := mustLoad(t, fileWith(t, "a.csv", content), Options{})
		assert.Equal(t, []float64{1, 2, 3, 4, 5, 6}, got)
		assert.Contains(t, info.Warnings[0], "cut off within line")
	}
}

func TestALongLineIsReadOnce(t *testing.T) {
	// Searching again from the line's start after each small read would take hours.
	content := export("a,b", "{A},{B}") + "# " + strings.Repeat("x", 1<<21) + "\n"
	_, got := mustLoad(t, "-", Options{Format: "csv", Stdin: iotest.OneByteReader(strings.NewReader(content))})
	assert.Len(t, got, 2*exportRows)
}
