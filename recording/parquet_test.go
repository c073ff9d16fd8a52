//go:build !noparquet

package recording

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/format"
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

// arrowSchemaOf returns the bytes of the schema that Arrow reads in place of Parquet's.
func arrowSchemaOf(t *testing.T, path string) string {
	content := contentOf(t, path)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	text, _ := file.Lookup("ARROW:schema")
	stored, err := base64.StdEncoding.DecodeString(text)
	require.NoError(t, err)
	return string(stored)
}

func TestParquetDurationsKeepTheirUnit(t *testing.T) {
	const in = "testdata/durations.parquet"
	assert.Equal(t, "time [us],a\n0,1\n4000,NaN\n8000,3\n", asText(t, in))
	out, _ := runJob(t, in, "out.parquet", Options{}, nil, nil)
	info, _ := mustLoad(t, out, Options{})
	assert.Equal(t, 250.0, info.Rate)
	assert.Contains(t, arrowSchemaOf(t, in), "Int16")
	assert.NotContains(t, arrowSchemaOf(t, out), "Int16", "the results are floats")
	assert.Contains(t, arrowSchemaOf(t, out), "timedelta64[us]")
}

type reading struct {
	Time  int64    `parquet:"time"`
	Value *float64 `parquet:"value,optional"`
}

func parquetOf[T any](t testing.TB, rows []T, options ...parquet.WriterOption) []byte {
	var content bytes.Buffer
	require.NoError(t, parquet.Write(&content, rows, options...))
	return content.Bytes()
}

func TestAFolderOfPartsIsOneTable(t *testing.T) {
	folder := t.TempDir()
	put := func(name string, content []byte) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	put("_SUCCESS", nil)
	put("README.md", []byte("about"))
	put("host=a%2Fb/.part-2.parquet.crc", []byte("sum"))
	put("host=a%2Fb/year=2023/part-2.parquet", parquetOf(t, []reading{{1, new(0.5)}}))
	put("host=a%2Fb/year=2024/part-10.parquet", parquetOf(t, []reading{{2, new(1.5)}}))
	put("host=c/year=2024/part-0.parquet", parquetOf(t, []reading{{1, nil}, {2, new(7.0)}}))
	assert.Equal(t, "time,value,host\n1,0.5,a/b\n2,1.5,a/b\n1,NaN,c\n2,7,c\n", asText(t, folder))

	_, err := Convert(t.Context(), folder, filepath.Join(folder, "host=c/year=2024/part-0.parquet"), Options{}, WriteOptions{})
	assert.ErrorContains(t, err, "would overwrite the input")

	type narrower struct {
		Time  int64   `parquet:"time"`
		Value float32 `parquet:"value"`
	}
	put("host=d/year=2024/part-0.parquet", parquetOf(t, []narrower{{1, 2}}))
	_, err = Open(folder, Options{})
	assert.ErrorContains(t, err, `its column "value" is FLOAT, and the first part's is DOUBLE`)
}

func TestAPandasIndexInParquetHoldsNoSamples(t *testing.T) {
	type row struct {
		Y     float64 `parquet:"y"`
		Shop  int64   `parquet:"shop"`
		Stamp string  `parquet:"stamp"`
	}
	withIndex := func(index string) string {
		rows := []row{{1, 7, "2024-01-01"}, {2, 7, "2024-01-02"}, {3, 8, "2024-01-01"}, {4, 8, "2024-01-02"}}
		about := `{"index_columns":[` + index + `],"column_indexes":["labels"],"columns":[]}`
		return fileWith(t, "a.parquet", parquetOf(t, rows, parquet.KeyValueMetadata("pandas", about)))
	}
	info, _ := mustLoad(t, withIndex(`"shop","stamp"`), Options{})
	assert.Equal(t, []string{"7", "8"}, format.Names(info.Channels))
	wide := Options{Table: TableOptions{Series: "none"}}
	info, _ = mustLoad(t, withIndex(`"shop"`), wide)
	assert.Equal(t, []string{"y"}, format.Names(info.Channels))

	const numbers = `{"kind":"range","name":"t","start":10,"stop":18,"step":2}`
	out, _ := convert(t, withIndex(numbers), "out.parquet", wide)
	assert.Contains(t, string(contentOf(t, out)), `"index_columns":[`+numbers+`],"columns":[],"column_indexes":["labels"]`)
}

// silentCodec compresses nothing to nothing, as Java's writers do.
type silentCodec struct{ snappy.Codec }

func (c *silentCodec) Encode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Encode(dst, src)
}

func TestParquetPagesOfNullsAndKeysWithNoValueAreRead(t *testing.T) {
	content := parquetOf(t, []reading{{1, nil}, {2, nil}}, parquet.Compression(&silentCodec{}), parquet.KeyValueMetadata("key", ""))
	bare := bytes.Replace(content, []byte("\x03key\x18\x00"), []byte("\x05keyed"), 1)
	require.NotEqual(t, content, bare)
	assert.Equal(t, "time,value\n1,NaN\n2,NaN\n", asText(t, fileWith(t, "a.parquet", bare)))
}

func TestALongTextInParquetIsNotCopiedForEachRow(t *testing.T) {
	type remarked struct {
		Note  string  `parquet:"note,dict"`
		Value float64 `parquet:"value"`
	}
	path := fileWith(t, "a.parquet", parquetOf(t, slices.Repeat([]remarked{{strings.Repeat("x", 1<<16), 1}}, 400)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, values := mustLoad(t, path, Options{})
	runtime.ReadMemStats(&after)
	assert.Len(t, values, 400)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<16))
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
	fuzzFormat(f, "parquet", "csv", contentOf(f, "testdata/wide.parquet"), contentOf(f, "testdata/long.parquet"), contentOf(f, "testdata/types.parquet"),
		contentOf(f, "testdata/durations.parquet"), parquetOf(f, []reading{{1, new(0.5)}, {2, nil}}))
}
