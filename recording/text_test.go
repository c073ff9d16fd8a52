package recording

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rffbank/rffbank/recording/internal/format"
)

func TestTableDialects(t *testing.T) {
	const clean = "a,b\n1.5,-2\n1234.25,4\n5,6\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean":          clean,
		"BOM and CRLF":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":         utf16,
		"decimal commas": "a;b\n1,5;-2\n1.234,25;4\n5;6",
		"ledger":         "a,b\n1.5,(2.0)\n1234.25,4\n5,6\n",
		"trailing minus": "a;b\n1,5;2-\n1.234,25;4\n5;6\n",
		"full width":     "a,b\n１．５,－２\n1234.25,４\n5,6\n",
		"quoted":         "\"a\",\"b\"\n\"1.5\", −2\n\"1,234.25\",4\n5,6\n",
		"titles":         "Export 2024\nRig 7,\n\n" + clean + "\n,\n",
		"blank lines":    strings.ReplaceAll(clean, "\n", "\n\n"),
		"trailing comma": strings.ReplaceAll(clean, "\n", ",\n"),
		"savetxt":        "# a b\n  1.5   -2\n1234.25 4\n# note\n5 6\n",
		"units":          "a\tb\nmV\t[m/s]\n1.5\t-2\n1234.25\t4\n5\t6\n",
		"dates":          "when,a,b\n5 Jan 2024 10:00,1.5,-2\n01/06/2024,1234.25,4\n,,\n\"Jan 7, 2024\",5,6\n",
		"pandas index":   ",a,b\n0,1.5,-2\n1,1234.25,4\n2,5,6\n",
		"R row names":    "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 1234.25 4\n\"3\" 5 6\n",
		"remarks":        "a,b,note\n1.5,-2,\"two\nlines\"\n1234.25,4,a 5\" disk\n5,6,\n",
	} {
		t.Run(name, func(t *testing.T) {
			info, got := mustLoad(t, fileWith(t, "a.csv", content), Options{})
			assert.Equal(t, []string{"a", "b"}, format.Names(info.Channels))
			assert.Equal(t, []float64{1.5, -2, 1234.25, 4, 5, 6}, got)
		})
	}
}

func TestAmbiguousTablesNeedAnOption(t *testing.T) {
	for _, c := range []struct {
		content, message string
		option           TableOptions
		want             string
	}{
		{"a;b\n1.234;2\n", `line 2: "1.234" may have a decimal mark`, TableOptions{Decimal: "comma"}, "[1234 2]"},
		{"a\tb\n1,234\t2\n", `line 2: "1,234" may have a decimal mark`, TableOptions{Decimal: "comma"}, "[1.234 2]"},
		{"v\n1,5\n2,25\n", `line 2: "1,5" may be one number or two`, TableOptions{Decimal: "comma"}, "[1.5 2.25]"},
		{"0,1,2\n0.5,1.5,2.5\n", `line 1: "0 1 2" may be a header`, TableOptions{Header: "yes"}, "[0.5 1.5 2.5]"},
		{"v\n1\n\n3\n\n", "line 3 is empty", TableOptions{EmptyRows: "gap"}, "[1 NaN 3]"},
		{"a,b\n1,2\n,\n3,4\n", "line 3 is empty", TableOptions{EmptyRows: "skip"}, "[1 2 3 4]"},
		{"2\n1.5,2\n3.5,4\n", "--skip-lines 1", TableOptions{SkipLines: 1}, "[1.5 2 3.5 4]"},
		{"time,host,x,y\n1,a,2,3\n", "--value-column", TableOptions{Value: "y"}, "[3]"},
	} {
		path := fileWith(t, "a.csv", c.content)
		_, _, err := load(path, Options{})
		assert.ErrorContains(t, err, c.message)
		_, got := mustLoad(t, path, Options{Table: c.option})
		assert.Equal(t, c.want, fmt.Sprint(got))
	}
}

func TestDamagedTablesNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n1,2\n3,4\n5,6\n7\n":                  "line 5 has 1 cells",
		"a,b\n1,oops\n3,4\n5,6\n":                  `line 2, channel 1 (b): "oops" is not a number`,
		"v\n#DIV/0!\n3\n5\n":                       `line 2, channel 0 (v): "#DIV/0!"`,
		"series,time,v\na,10:00,oops\na,10:05,1\n": `line 2: "oops"`,
		"time,a\n10:00,1\n10:01,2\nTotal,3\n":      "line 4: \"Total\" is a summary",
		"a,b\n1,2\n3,4\n5,\"6\n":                   "line 4: a quotation mark is never closed",
		"a,b\n":                                    "no rows of numbers",
	} {
		_, _, err := load(fileWith(t, "a.csv", content), Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestGapsInOneColumn(t *testing.T) {
	_, got := mustLoad(t, fileWith(t, "a.csv", "v\n1\n\"\"\nNA\n4\n"), Options{})
	assert.Equal(t, "[1 NaN NaN 4]", fmt.Sprint(got))
}

func TestADashUnderOneHeadingIsNoted(t *testing.T) {
	info, got := mustLoad(t, fileWith(t, "a.csv", "v\n-\n1\n2\n"), Options{})
	assert.Equal(t, "[NaN 1 2]", fmt.Sprint(got))
	assert.Contains(t, strings.Join(info.Warnings, ""), "line 2 is read as a gap")
}

func TestNamesThatLookAlikeAreOne(t *testing.T) {
	in := fileWith(t, "a.csv", "series,time,v\ncafe\u0301\u00A01,1,5\ncaf\u00E9 1,2,6\ndb,1,7\n")
	_, got := mustLoad(t, in, Options{Select: []string{"caf\u00E9 1"}})
	assert.Equal(t, []float64{5, 6}, got)

	_, got = mustLoad(t, fileWith(t, "a.csv", "x,y\n5,a b\n6,a\u00A0b\n7,c\n"), Options{Labels: "y"})
	assert.Equal(t, []float64{5, 0, 6, 0, 7, 1}, got)
}

func TestWordsAreNotTakenForDates(t *testing.T) {
	info, _ := mustLoad(t, fileWith(t, "a.csv", "time,unit,v\n1,decoder-1,5\n1,marker 2,6\n"), Options{})
	assert.Equal(t, []string{"decoder-1", "marker 2"}, format.Names(info.Channels))

	info, _ = mustLoad(t, fileWith(t, "a.csv", "x,batch\n1,May 1\n2,June 1\n"), Options{Labels: "batch"})
	assert.Equal(t, []string{"June 1", "May 1"}, info.Channels[1].Classes)
}

func TestTextKeepsDigitsTimesAndNames(t *testing.T) {
	in := fileWith(t, "a.csv", "Date;=1+1;b [V]\n1.2.2024;0,12345678901234567890123;2\n2.2.2024;;1,50\n")
	out, _ := runJob(t, in, "b.csv", Options{Exact: true}, nil, map[int]float32{1: 0.1})
	assert.Equal(t, "Date,'=1+1,b [V]\n1.2.2024,0.12345678901234567890123,0.1\n2.2.2024,NaN,1.50\n", string(contentOf(t, out)))
	info, _ := mustLoad(t, out, Options{})
	assert.Equal(t, []string{"=1+1", "b"}, format.Names(info.Channels))
}

func TestLongTable(t *testing.T) {
	in := fileWith(t, "a.csv", "ts,host,load\n9:00,a,1\n9:00,b,10\n9:00,a,2\n8:00,a,3\n9:30,c,7\n")
	info, got := mustLoad(t, in, Options{})
	assert.Equal(t, "[1 10 7 2 NaN NaN 3 NaN NaN]", fmt.Sprint(got))
	assert.Equal(t, []int64{3, 1}, []int64{info.Channels[0].Length, info.Channels[1].Length})

	out, _ := runJob(t, in, "b.csv", Options{Select: []string{"c,a"}}, nil, map[int]float32{2: 99, 3: -2})
	assert.Equal(t, "ts,host,load\n9:00,a,1\n9:00,a,-2\n8:00,a,3\n9:30,c,7\n", string(contentOf(t, out)))
}

func TestSeriesAreNeverMixed(t *testing.T) {
	for content, names := range map[string][]string{
		"ts,host,metric,value\n1,a,x,1\n1,a,y,2\n2,a,x,3\n2,a,y,4\n":             {"a/x", "a/y"},
		",time,variable,value\n0,9:00,a,1\n1,9:01,a,3\n2,9:00,b,2\n3,9:01,b,4\n": {"a", "b"},
		"series,value\na,1\nb,2\na,3\nb,4\n":                                     {"a", "b"},
		"ts,host,status,value\n1,a,ok,1\n1,b,ok,2\n2,a,alarm,3\n2,b,ok,4\n":      {"a", "b"},
	} {
		info, got := mustLoad(t, fileWith(t, "a.csv", content), Options{})
		assert.Equal(t, names, format.Names(info.Channels), content)
		assert.Equal(t, []float64{1, 2, 3, 4}, got, content)
		assert.Equal(t, strings.Contains(content, "status"), slices.Contains(info.Notes, format.LeftOut([]string{"status"})[0]), content)
	}

	for _, rows := range []string{"1,a,x,1\n2,a,x,3\n2,a,y,2\n3,a,y,4\n", "1,a,x,1\n2,a,x,3\n1,a,y,2\n2,a,y,4\n"} {
		content := "ts,host,disk,value\n" + rows
		in := fileWith(t, "a.csv", content)
		_, _, err := load(in, Options{})
		assert.ErrorContains(t, err, `--series-column "host,disk"`)
		late := tableOf("ts,host,disk,value", 600, func(i int) string { return fmt.Sprintf("%d,b,x,1", i) }) + rows
		_, _, err = load(fileWith(t, "a.csv", late), Options{})
		assert.ErrorContains(t, err, `line 604: the series "a" has rows for both "x" and "y" at one time`)

		_, got := mustLoad(t, in, Options{Table: TableOptions{Series: "host"}})
		assert.Equal(t, []float64{1, 3, 2, 4}, got)
		both := Options{Table: TableOptions{Series: "host,disk"}}
		_, got = mustLoad(t, in, both)
		assert.Equal(t, []float64{1, 2, 3, 4}, got)
		out, _ := convert(t, in, "b.csv", both)
		assert.Equal(t, content, string(contentOf(t, out)))
	}

	_, _, err := load(fileWith(t, "a.csv", "date,time,host,value\n2024-01-15,9:00,a,1\n2024-01-15,9:00,b,2\n"), Options{})
	assert.ErrorContains(t, err, "choose with --time-column")
}

func TestTextInACodePageNeedsItsName(t *testing.T) {
	in := fileWith(t, "a.csv", "F\xFChler [\xB0C];\x80\r\n1,5;2\r\n")
	_, _, err := load(in, Options{})
	assert.ErrorContains(t, err, "line 1 is not UTF-8")
	_, _, err = load(in, Options{Table: TableOptions{Encoding: "klingon"}})
	assert.ErrorContains(t, err, `--encoding is "klingon"`)
	out, _ := convert(t, in, "b.csv", Options{Select: []string{"Fühler,€"}, Table: TableOptions{Encoding: "windows-1252"}})
	assert.Equal(t, "Fühler [°C],€\n1.5,2\n", string(contentOf(t, out)))
}

func TestLongTableKeepsItsOrderThroughScratchSpace(t *testing.T) {
	var text strings.Builder
	text.WriteString("series,time,value\n")
	for i := range 5000 {
		fmt.Fprintf(&text, "s%d,%d,%d.50\n", i*i%7, i/3, i)
	}
	out, _ := convert(t, fileWith(t, "a.csv", text.String()), "b.csv", Options{})
	assert.Equal(t, text.String(), string(contentOf(t, out)))
}

func TestLIBSVM(t *testing.T) {
	in := fileWith(t, "heart", "+1 1:0.5 3:2 # a remark\n\n-1 qid:4 2:1\n 1:3\n")
	info, got := mustLoad(t, in, Options{Format: "svm", Labels: "label"})
	assert.Equal(t, []string{"label", "f1", "f2", "f3"}, format.Names(info.Channels))
	assert.Equal(t, "[1 0.5 0 2 0 0 1 0 NaN 3 0 0]", fmt.Sprint(got))

	_, got = mustLoad(t, fileWith(t, "a.svm", "1 0:4 1:5\n"), Options{})
	assert.Equal(t, []float64{1, 4, 5}, got)

	for content, want := range map[string]string{"1 1:2\n1 2:": `line 2: "2:"`, "1 999999999:1": "over the limit", "1 1:1 1:2": "twice"} {
		_, _, err := load(fileWith(t, "a.libsvm", content), Options{})
		assert.ErrorContains(t, err, want)
	}
}
