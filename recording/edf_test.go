package recording

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// edfPlusFile has two records: A and B at 2 Hz with half a unit a step, annotations, and slow at 1 Hz.
func edfPlusFile(kind string) []byte {
	p := fmt.Appendf(nil, "%-8s%-80s%-80s%s%-8d%-44s%-8d%-8d%-4d", "0", "P1 F X X", "Startdate X X X X", "01.02.0304.05.06", 1280, kind, 2, 1, 4)
	for _, field := range []struct {
		width  int
		values string
	}{
		{16, "A|EDF Annotations|B|slow"}, {80, "|||"}, {8, "\xB5V||mV|"}, {8, "-50|-1|-50|0"}, {8, "50|1|50|100"},
		{8, "-100|-32768|-100|0"}, {8, "100|32767|100|100"}, {80, "|||"}, {8, "2|4|2|1"}, {32, "|||"},
	} {
		for value := range strings.SplitSeq(field.values, "|") {
			p = append(p, value+strings.Repeat(" ", field.width-len(value))...)
		}
	}
	return slices.Concat(p,
		littleEndian[int16](2, 4), []byte("+0\x14\x14\x00\x00\x00\x00"), littleEndian[int16](-2, -4, 7),
		littleEndian[int16](6, 999), []byte("+10\x14\x14\x00\x00\x00"), littleEndian[int16](-6, -8, 9))
}

func TestEDFMixedRates(t *testing.T) {
	in := fileWith(t, "a.edf", edfPlusFile("EDF+C"))
	_, err := Open(in, Options{})
	assert.ErrorContains(t, err, "2 Hz: --channels 0-1  (A, B)\n  1 Hz: --channels 2  (slow)")

	info, got := mustLoad(t, in, Options{Select: []string{"B", "0"}})
	assert.Equal(t, []float64{-1, 1, -2, 2, -3, 3, -4, 499.5}, got)
	assert.Equal(t, Channel{Index: 0, Name: "A", Unit: "µV", Rate: 2, Length: 4}, info.Channels[1])

	info, err = Describe(in, Options{})
	require.NoError(t, err)
	assert.Equal(t, Channel{Index: 2, Name: "slow", Rate: 1, Length: 2}, info.Channels[2])
}

func TestEDFResultKeepsEverythingElse(t *testing.T) {
	content := edfPlusFile("EDF+C")
	out, report := runJob(t, fileWith(t, "a.edf", content), "b.edf", Options{Select: []string{"0-1"}, Exact: true}, []int{0}, map[int]float32{0: 60, 1: -1.5})
	want := bytes.Replace(content, littleEndian[int16](2, 4), littleEndian[int16](100, -3), 1)
	assert.Equal(t, want, contentOf(t, out), "even the sample outside the digital range stays")
	assert.Equal(t, []Loss{{Channel: "A", Clipped: 1}}, report.Losses)
}

func TestEDFRangeThatTheSourceIgnoresIsNoLimit(t *testing.T) {
	options := Options{Select: []string{"A"}, Exact: true}
	out, report := runJob(t, fileWith(t, "a.edf", edfPlusFile("EDF+C")), "b.edf", options, nil, map[int]float32{2: -400})
	_, got := mustLoad(t, out, options)
	assert.Equal(t, []float64{1, 2, -400, 499.5}, got)
	assert.Empty(t, report.Losses)
}

func TestEDFToBDFKeepsSamplesAndRecordTimes(t *testing.T) {
	options := Options{Select: []string{"A"}}
	bdf, _ := convert(t, fileWith(t, "a.edf", edfPlusFile("EDF+D")), "b.bdf", options)
	text, _ := convert(t, bdf, "c.csv", options)
	assert.Equal(t, "time,A [µV]\n0,1\n0.5,2\n10,3\n10.5,499.5\n", string(contentOf(t, text)))
	_, slow := mustLoad(t, bdf, Options{Select: []string{"slow"}})
	assert.Equal(t, []float64{7, 9}, slow)
	assert.Contains(t, string(contentOf(t, bdf)), "-100    -8388608-100    0       100     8388607 ", "the annotations' digital range")
}

func TestEDFFromText(t *testing.T) {
	in := fileWith(t, "a.csv", "time,n [µV],x\n0,-7,1e-13\n0.004,300,-2.5e-13\n0.008,12,0\n")
	out, report := convert(t, in, "b.edf", Options{})
	info, got := mustLoad(t, out, Options{})
	assert.Equal(t, Channel{Name: "n", Unit: "uV", Rate: 250, Length: 3}, info.Channels[0])
	assert.InDeltaSlice(t, []float64{-7, 1e-13, 300, -2.5e-13, 12, 0}, got, 3.5e-13/65535)
	require.Len(t, report.Losses, 1, "integers are kept exactly")
	assert.Zero(t, report.Losses[0].Clipped)
}

func TestAFileCutAnywhereGivesItsWholeRowsWithAWarningOrIsRefused(t *testing.T) {
	wav, _ := convert(t, fileWith(t, "a.csv", "1\n2\n3\n"), "a.wav", Options{Rate: 8})
	first := Options{Select: []string{"0"}}
	for name, content := range map[string][]byte{
		"a.edf": edfPlusFile("EDF+C"), "a.wav": contentOf(t, wav),
		"c.npy": npyFile("<i2", "False", "3, 2", littleEndian[int16](1, 2, 3, 4, 5, 6)),
		"f.npy": npyFile("<i2", "True", "3, 2", littleEndian[int16](1, 2, 3, 4, 5, 6)),
	} {
		_, whole := mustLoad(t, fileWith(t, name, content), first)
		read := 0
		for n := len(content) - 1; n > 0; n -= 1 + (len(content)-n)/8 {
			info, got, err := load(fileWith(t, name, content[:n]), first)
			if err != nil {
				require.ErrorContains(t, err, "cut off", "%s at %d bytes", name, n)
				continue
			}
			read++
			assert.Equal(t, whole[:len(got)], got)
			assert.Contains(t, info.Warnings[0], "cut off")
		}
		assert.Positive(t, read, name)
	}
}

// edited returns the file with some text replaced by more of the same length.
func edited(t *testing.T, content []byte, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		require.Len(t, pair[1], len(pair[0]))
		require.Contains(t, string(content), pair[0])
		content = bytes.Replace(content, []byte(pair[0]), []byte(pair[1]), 1)
	}
	return fileWith(t, "a.edf", content)
}

func TestTheCountOfEDFRecordsIsAClaim(t *testing.T) {
	first := Options{Select: []string{"A"}}
	for _, claimed := range []string{"3600", "0   ", "1   ", "-1  ", "    "} {
		in := edited(t, edfPlusFile("EDF+C"), "2       1       4", claimed+"    1       4")
		info, got := mustLoad(t, in, first)
		assert.Equal(t, []float64{1, 2, 3, 499.5}, got, claimed)
		assert.Contains(t, info.Warnings[0], "2 data records", claimed)
		out, _ := convert(t, in, "b.edf", first)
		assert.Equal(t, edfPlusFile("EDF+C"), contentOf(t, out), claimed)
	}
}

func TestEDFHeadersThatOtherReadersTake(t *testing.T) {
	in := edited(t, edfPlusFile("EDF+C"), "B    ", "Fuß ", "\xB5V ", "µV", "2       4       2       1 ", "2       4       3       0 ")
	info, err := Describe(in, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"A", "Fuß"}, format.Names(info.Channels))
	assert.Equal(t, "µV", info.Channels[0].Unit)
	assert.Contains(t, info.Notes[0], "no samples: slow")
}

func TestStatusIsReadAsCodesUnlessItsRangeMakesCodes(t *testing.T) {
	status := Options{Select: []string{"Status"}}
	_, got := mustLoad(t, edited(t, edfPlusFile("EDF+C"), "B     ", "Status"), status)
	assert.Equal(t, []float64{-1, -2, -3, -4}, got)
	_, got = mustLoad(t, edited(t, edfPlusFile("EDF+C"), "B     ", "Status", "50      100 ", "-45     100 "), status)
	assert.Equal(t, []float64{-2, -4, -6, -8}, got)
}

func TestResultsOutsideTheRangeGetAWiderOne(t *testing.T) {
	options := Options{Select: []string{"B"}}
	for _, name := range []string{"b.edf", "b.bdf"} {
		out, report := runJob(t, fileWith(t, "a.edf", edfPlusFile("EDF+C")), name, options, nil, map[int]float32{1: -300, 2: 1000})
		_, got := mustLoad(t, out, options)
		assert.InDeltaSlice(t, []float64{-1, -300, 1000, -4}, got, 1300.0/65535)
		assert.Empty(t, report.Losses)
		assert.Contains(t, report.Warnings[0], "got a wider one: B")
		_, got = mustLoad(t, out, Options{Select: []string{"A"}})
		assert.Equal(t, []float64{1, 2, 3, 499.5}, got)
	}
}

// throughEDF writes one channel as EDF, and returns what that holds.
func throughEDF(t *testing.T, values []float64, rate float64) (Info, []float64, Report) {
	out, report := convert(t, fileWith(t, "a.f64", littleEndian(values...)), "a.edf", Options{Width: 1, Rate: rate})
	info, got := mustLoad(t, out, Options{})
	return info, got, report
}

func TestAnEDFKeepsThePrecisionThatItCan(t *testing.T) {
	_, got, _ := throughEDF(t, []float64{101325.25, math.NaN(), 101324.5}, 1)
	assert.InDelta(t, 101325.25, got[0], 1e-4)

	for _, counts := range [][]float64{{0, 40001, 65535}, {1e6, 1e6 + 7, 1e6 + 65535}} {
		_, got, report := throughEDF(t, counts, 1)
		assert.Equal(t, counts, got)
		assert.Empty(t, report.Warnings)
	}

	values := make([]float64, 100)
	for i := range values {
		values[i] = toneA(i)
	}
	_, _, report := throughEDF(t, values, 1)
	assert.NotContains(t, strings.Join(report.Warnings, ""), "flatten")
	values[50] = 1e6
	_, _, report = throughEDF(t, values, 1)
	assert.Contains(t, strings.Join(report.Warnings, ""), "flatten the rest of ch0")
}

func TestAnEDFKeepsItsLengthAtAnyRate(t *testing.T) {
	for _, rate := range []float64{600.614990234375, 1017.25, 44100, 1.0 / 60, 256} {
		info, got, _ := throughEDF(t, make([]float64, 6007), rate)
		assert.InEpsilon(t, rate, info.Rate, 1e-6)
		assert.Less(t, float64(len(got)-6007), max(rate, 1), rate)
	}
}

func TestEDFNamesStayDistinct(t *testing.T) {
	in := fileWith(t, "a.csv", "linear_acceleration_x,linear_acceleration_y,left_hand_index_force,left_hand_thumb_force,α,β,EDF Annotations\n1.5,2,3,4,5,6,7\n")
	out, _ := convert(t, in, "a.edf", Options{Rate: 1})
	info, _ := mustLoad(t, out, Options{})
	assert.Equal(t, []string{"linear_ac~tion_x", "linear_ac~tion_y", "left_hand~_force", "left_hand_thum~2", "_", "_~3", "EDF Annotation~4"}, format.Names(info.Channels))
}

func TestPausesAreKeptOrAnnounced(t *testing.T) {
	paused := fileWith(t, "a.csv", tableOf("time,a", 700, func(i int) string { return fmt.Sprint(i+60*(i/600), ",1") }))
	bdf, _ := convert(t, fileWith(t, "a.edf", edfPlusFile("EDF+D")), "b.bdf", Options{Select: []string{"A"}})
	for in, at := range map[string]string{paused: `first at "660"`, bdf: `first at "10"`} {
		for name, lost := range map[string]bool{"c.edf": true, "c.wav": true, "c.npy": true, "c.csv": false} {
			_, report := convert(t, in, name, Options{Select: []string{"0"}})
			assert.Equal(t, lost, strings.Contains(strings.Join(report.Warnings, ""), at), name)
		}
	}
}

func TestNoBlockReachesAcrossABreak(t *testing.T) {
	r, err := Open(fileWith(t, "a.edf", edfPlusFile("EDF+D")), Options{Select: []string{"A,B"}})
	require.NoError(t, err)
	defer r.Close()
	r.peek(4, func(*Block) bool { return true })
	b := r.NewBlock(3)
	for _, afterBreak := range []bool{false, true} {
		require.NoError(t, r.Read(b))
		assert.Equal(t, []any{2, afterBreak, 6}, []any{b.Rows, b.AfterBreak, cap(b.Data)})
	}
}

func TestEDFDeclaresItsBreaks(t *testing.T) {
	breaksOf := func(content []byte, channel string) []int64 {
		info, _ := mustLoad(t, fileWith(t, "a.edf", content), Options{Select: []string{channel}})
		return info.Channels[0].Breaks
	}
	paused := edfPlusFile("EDF+D")
	assert.Equal(t, []int64{2}, breaksOf(paused, "B"))
	assert.Equal(t, []int64{1}, breaksOf(paused, "slow"))
	assert.Empty(t, breaksOf(edfPlusFile("EDF+C"), "B"))
	assert.Empty(t, breaksOf(bytes.Replace(paused, []byte("+10\x14\x14\x00"), []byte("+1.1\x14\x14"), 1), "B"), "a start may be rounded")
}
