//go:build !noparquet

package recording

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func asText(t *testing.T, path string) string {
	t.Helper()
	out, _ := convert(t, path, "out.csv", Options{})
	return string(contentOf(t, out))
}

func TestParquetFromPandasIsReadAndKept(t *testing.T) {
	for name, want := range map[string]string{
		"wide": `when,a,b,n
2024-03-01 09:00:00+00:00,0.1,0.1,4611686018427387909
2024-03-01 09:00:00.250+00:00,NaN,1,4611686018427387905
2024-03-01 09:00:00.500+00:00,2.5,2,4611686018427387907
2024-03-01 09:00:00.750+00:00,-3,3,4611686018427387906
2024-03-01 09:00:01+00:00,4,5,4611686018427387913
`,
		"long": `host,ts,value
web,2024-03-01 10:00:00,1
db,2024-03-01 10:00:00,10
web,2024-03-01 10:00:00.250,2
db,2024-03-01 10:00:00.250,NaN
web,2024-03-01 10:00:00.500,3
db,2024-03-01 10:00:00.500,30
`,
		"types": `t,decimal,half,unsigned,small,flag
2024-03-01 10:00:00,-1.25,1.5,4294967295,-7,1
2024-03-01 10:00:00.250,NaN,-2,1,7,0
`,
	} {
		in := "testdata/" + name + ".parquet"
		assert.Equal(t, want, asText(t, in), name)
		again, report := convert(t, in, "again.parquet", Options{})
		assert.Equal(t, want, asText(t, again), name)
		assert.Empty(t, report.Losses, name)
	}

	info, _ := mustLoad(t, "testdata/wide.parquet", Options{})
	assert.Equal(t, 4.0, info.Rate)
	again, _ := convert(t, "testdata/wide.parquet", "again.parquet", Options{})
	assert.Contains(t, string(contentOf(t, again)), `"index_columns":["when"]`)
	assert.Contains(t, string(contentOf(t, again)), "Europe/Berlin")
}

func TestParquetGivesTimesTheTypeThatTheyHave(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"1700000000000000001", "1700000000000000002", "1700000000000000001"},
		{"0.50", "1", "0.5"},
		{"2024-03-01T10:00:00+01:00", "2024-03-01T10:00:01Z", "2024-03-01 09:00:00+00:00"},
		{"1500-03-01", "1500-03-02", "1500-03-01 00:00:00"},
		{"01/02/2024", "01/03/2024", "01/02/2024"},
	} {
		out, _ := convert(t, fileWith(t, "a.csv", fmt.Sprintf("time,x [V],x [V]\n%s,1,2\n%s,3,4\n", c.first, c.second)), "a.parquet", Options{})
		assert.Contains(t, asText(t, out), "time,x [V],x [V].2\n"+c.want+",1,2\n")
	}

	late := tableOf("time,a", 40_000, func(i int) string { return fmt.Sprintf("%d,1", i) }) + "noon,1\n"
	_, err := Convert(t.Context(), fileWith(t, "a.csv", late), filepath.Join(t.TempDir(), "a.parquet"), Options{}, WriteOptions{})
	assert.ErrorContains(t, err, `"noon" in column "time" is not of the type of the rows before it`)
}

func TestParquetKeepsEverySampleAcrossRowGroups(t *testing.T) {
	const rows = 1<<20 + 100_000
	samples := make([]float32, rows)
	for i := range samples {
		samples[i] = float32(i % 1009)
	}
	content := littleEndian(samples...)
	table, _ := convert(t, fileWith(t, "a.f32", content), "a.parquet", Options{Width: 1})
	info, err := Describe(table, Options{})
	require.NoError(t, err)
	assert.Equal(t, "2 row groups", info.Encoding)
	back, _ := convert(t, table, "b.f32", Options{})
	assert.True(t, bytes.Equal(content, contentOf(t, back)))
}

func TestParquetThatIsCutOffIsRefused(t *testing.T) {
	_, err := Open(fileWith(t, "a.parquet", contentOf(t, "testdata/wide.parquet")[:900]), Options{})
	assert.ErrorContains(t, err, "cut off")
}

func FuzzParquet(f *testing.F) {
	fuzzFormat(f, "parquet", "csv", contentOf(f, "testdata/wide.parquet"), contentOf(f, "testdata/long.parquet"), contentOf(f, "testdata/types.parquet"))
}
