package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// mostFuzzedRows ends a file whose few bytes stand for millions of equal rows.
const mostFuzzedRows = 1000

// fuzzFormat checks that any input is refused by name, or else passes whole to a writer. It never
// commits, and reuses one input file, because waiting for the disk would take all the time.
func fuzzFormat(f *testing.F, in, out Format, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir()
	file, err := os.Create(filepath.Join(dir, "in."+string(in)))
	require.NoError(f, err)
	f.Cleanup(func() { file.Close() })
	require.NoError(f, os.WriteFile(filepath.Join(dir, "in.eeg"), make([]byte, 24), 0o600)) // for a header to name
	options := Options{Exact: true}
	if in == "edf" || in == "libsvm" {
		options.Select = []string{"index:0"} // one rate, and no megabytes of zeros
	}

	f.Fuzz(func(t *testing.T, content []byte) {
		_, err := file.WriteAt(content, 0)
		require.NoError(t, errors.Join(err, file.Truncate(int64(len(content)))))
		r, err := Open(file.Name(), options)
		if err != nil {
			require.ErrorContains(t, err, file.Name())
			return
		}
		defer r.Close()
		w, err := Create(filepath.Join(dir, "out."+string(out)), r, WriteOptions{})
		if err != nil {
			require.ErrorContains(t, err, "WAV cannot state a rate")
			return
		}
		defer w.Abort()

		b := r.NewBlock(3)
		for err = r.Read(b); err == nil; err = r.Read(b) {
			require.NoError(t, w.Write(b, b.Data))
			if w.rows > mostFuzzedRows {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			require.ErrorContains(t, err, file.Name())
			return
		}
		require.NoError(t, w.encoder.Finish(w.rows))
		require.Contains(t, []int64{w.rows, Unknown}, r.Info().Rows)
	})
}

func FuzzNPY(f *testing.F) {
	fuzzFormat(f, "npy", "npy", npyFile("<f4", "False", "2, 2", make([]byte, 16)), npyFile(">i2", "True", "2, 3", []byte("abcdefghijkl")))
}

func FuzzWAV(f *testing.F) {
	plain := wavFile("RIFF", binary.LittleEndian, tagPCM, 2, "abcd")
	rf64 := slices.Concat([]byte("RF64\xFF\xFF\xFF\xFFWAVEds64\x1C\x00\x00\x00"), make([]byte, 28), plain[12:])
	fuzzFormat(f, "wav", "wav", plain, rf64, wavFile("RIFX", binary.BigEndian, tagPCM, 3, "abc"), slices.Concat(plain, []byte("LIST\x02\x00\x00\x00ab")))
}

func FuzzEDF(f *testing.F) { fuzzFormat(f, "edf", "bdf", edfPlusFile("EDF+C"), edfPlusFile("EDF+D")) }

func FuzzTable(f *testing.F) {
	fuzzFormat(f, "csv", "csv", []byte("Title\n\ntime;a [V];b\ns;V;V\n0;1,5;\"2\"\n0,5;;3\n"), []byte("# a b\n1 2\n3 4\n"),
		[]byte("series,time,value\na,1,2\nb,1,3\na,2,4\n"), []byte("v\n1\n\"\"\n2\n"), []byte(",0,1\n0,1.5,2\n"))
}

// FuzzPlacing checks that a table whose rows are placed by time is refused, or else written with every row that it has.
func FuzzPlacing(f *testing.F) {
	f.Add(hourly(false, 0, 1, 2, 3, 4, 5, 5, 8, 7, 9), false)
	f.Add("series,time,value\na,1,2\nb,1,3\na,2,4\na,3,4\na,4,4\na,5,4\nb,5,1\na,7,\na,7,1\n", true)
	f.Fuzz(func(t *testing.T, content string, paired bool) {
		if len(content) > 400 {
			return // Each line may be a pause of thousands of steps.
		}
		var plain strings.Builder
		_, plainErr := Convert(t.Context(), "-", "-", Options{Format: "csv", Stdin: strings.NewReader(content)}, WriteOptions{Format: "csv", Stdout: &plain})
		for _, live := range []bool{false, true} {
			o, err := timedJob{placing: Placing{Seasonal: !paired, Paired: paired}, block: 7, live: live}.run(content)
			if err == nil && plainErr == nil && strings.HasSuffix(content, "\n") {
				require.Equal(t, strings.Count(plain.String(), "\n"), strings.Count(o.text, "\n"))
			}
		}
	})
}

// FuzzLabels checks that a stream, whose start is read twice, gives the same rows as one with known classes.
func FuzzLabels(f *testing.F) {
	f.Add("kind,x\ncat,1\n,2\ndog,3\n")
	f.Add("1 0.5\n+1 2\n-1.0 3\n")
	f.Fuzz(func(t *testing.T, content string) {
		options := Options{Format: "csv", Labels: "index:0", Select: []string{"index:0"}, Stdin: strings.NewReader(content)}
		info, surveyed, err := load("-", options)
		if err != nil {
			require.ErrorContains(t, err, "standard input")
			return
		}
		require.Len(t, info.Channels[0].Classes, 2)
		options.Stdin, options.Classes = strings.NewReader(content), func(string) []string { return info.Channels[0].Classes }
		_, known := mustLoad(t, "-", options)
		require.Equal(t, fmt.Sprint(known), fmt.Sprint(surveyed))
	})
}

func FuzzLIBSVM(f *testing.F) {
	fuzzFormat(f, "libsvm", "npy", []byte("+1 1:0.5 3:2 # x\n-1 qid:1 0:1\n"))
}

// FuzzLiveTable checks that a long table which is read as it arrives is written as its file would be.
func FuzzLiveTable(f *testing.F) {
	f.Add("series,time,value\na,1,2\nb,1,3\na,2,4\n")
	f.Add("ts;host;metric;v\n10:00;a;x;1,5\n10:00;a;y;\n")
	f.Fuzz(func(t *testing.T, content string) {
		var live, sorted strings.Builder
		_, err := Convert(t.Context(), "-", "-", Options{Format: "csv", Stdin: strings.NewReader(content)}, WriteOptions{Format: "csv", Stdout: &live})
		r, openErr := Open("-", Options{Format: "csv", Stdin: strings.NewReader(content), Exact: true})
		if err != nil || openErr != nil || !strings.HasSuffix(content, "\n") || len(content) > 1<<15 {
			return
		}
		defer r.Close()
		w, err := Create("-", r, WriteOptions{Format: "csv", Stdout: &sorted})
		require.NoError(t, err)
		for b := r.NewBlock(5); r.Read(b) == nil; {
			require.NoError(t, w.Write(b, b.Data))
		}
		_, err = w.Commit()
		require.NoError(t, err)
		require.Equal(t, sorted.String(), live.String())
	})
}
