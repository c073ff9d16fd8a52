package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
	"github.com/rffbank/rffbank/recording"
)

// shell runs command lines in an empty directory.
type shell struct{ *testing.T }

func newShell(t *testing.T) shell {
	t.Chdir(t.TempDir())
	return shell{t}
}

// reply is what a command line left behind, apart from its files.
type reply struct {
	code           int
	stdout, stderr string
}

func (sh shell) feed(ctx context.Context, stdin io.Reader, line string) reply {
	var stdout, stderr strings.Builder
	code := run(ctx, strings.Fields(line), stdin, &stdout, &stderr)
	return reply{code, stdout.String(), stderr.String()}
}

func (sh shell) try(line string) reply { return sh.feed(sh.Context(), strings.NewReader(""), line) }

// must returns the standard output of a line that succeeds.
func (sh shell) must(line string) string {
	sh.Helper()
	r := sh.try(line)
	require.Zero(sh, r.code, "rffbank %s\n%s", line, r.stderr)
	return r.stdout
}

// refuses checks that a line fails with a message, and leaves the directory as it was.
func (sh shell) refuses(line, message string) {
	sh.Helper()
	before := sh.files()
	r := sh.try(line)
	assert.NotZero(sh, r.code, line)
	assert.Contains(sh, r.stderr, message, line)
	assert.Empty(sh, r.stdout, line)
	assert.True(sh, assert.ObjectsAreEqual(before, sh.files()), "%s changed the directory", line)
}

func (sh shell) files() map[string]string {
	entries, err := os.ReadDir(".")
	require.NoError(sh, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = sh.cat(entry.Name())
	}
	return files
}

func (sh shell) cat(name string) string {
	sh.Helper()
	content, err := os.ReadFile(name)
	require.NoError(sh, err)
	return string(content)
}

func (sh shell) put(name, content string) {
	require.NoError(sh, os.WriteFile(name, []byte(content), 0o600))
}

func rawBytes(channels ...[]float64) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, synth.Interleave(channels...)) // float32 always encodes
	return raw
}

// save writes channels as float32, in the format of the name's extension.
func (sh shell) save(name string, channels ...[]float64) {
	sh.Helper()
	r := sh.feed(sh.Context(), bytes.NewReader(rawBytes(channels...)), fmt.Sprintf("convert - --width %d -o %s", len(channels), name))
	require.Zero(sh, r.code, r.stderr)
}

func (sh shell) load(name string) (channels [][]float64) {
	sh.Helper()
	r, err := recording.Open(name, recording.Options{})
	require.NoError(sh, err)
	defer r.Close()
	channels = make([][]float64, len(r.Info().Channels))
	for b := r.NewBlock(4096); ; {
		if err := r.Read(b); err != nil {
			require.ErrorIs(sh, err, io.EOF)
			return channels
		}
		for c := range channels {
			channels[c] = append(channels[c], synth.Channel(b.Data, b.Channels, c)...)
		}
	}
}

// through returns what a job, given as its name and flags, makes of some channels.
func (sh shell) through(job string, channels ...[]float64) [][]float64 {
	sh.Helper()
	sh.save("in.npy", channels...)
	sh.must(job + " in.npy -o out.npy")
	return sh.load("out.npy")
}

func decoded[T any](sh shell, text string) (result T) {
	sh.Helper()
	require.NoError(sh, json.Unmarshal([]byte(text), &result), text)
	return result
}

// relativeDB is the error of an estimate from a row on, in dB of the truth's variance.
func relativeDB(estimate, truth []float64, from int) float64 {
	return baseline.ErrorDB(estimate[from:], truth[from:]) - 10*math.Log10(stat.Variance(truth[from:], nil))
}

func TestHelpAndVersion(t *testing.T) {
	sh := newShell(t)
	assert.Contains(t, sh.must(""), "Usage: rffbank <command>")
	assert.Contains(t, sh.must("cancel --help"), "--ref=CH")
	assert.Regexp(t, `^rffbank \S`, sh.must("--version"))
}

func TestExitCodes(t *testing.T) {
	sh := newShell(t)
	assert.Equal(t, 2, sh.try("predict in.csv").code)
	assert.Equal(t, 1, sh.try("predict in.csv -o out.csv").code)
}

func TestDemo(t *testing.T) {
	sh := newShell(t)
	result := decoded[struct{ Signals, Repairs []map[string]json.RawMessage }](sh, sh.must("demo --json"))
	require.Len(t, result.Signals, 3)
	for _, signal := range result.Signals {
		figure := func(key string) float64 { return decoded[float64](sh, string(signal[key])) }
		assert.Less(t, figure("cleaned_db"), figure("damaged_db")-20)
		assert.Less(t, figure("predicted_db"), figure("linear_rls_db")-10)
	}
	assert.Contains(t, sh.cat("rffbank-demo.html"), "Dead, flat: unplugged")

	require.Len(t, result.Repairs, 5)
	for _, repair := range result.Repairs {
		figure := func(key string) float64 { return decoded[float64](sh, string(repair[key])) }
		assert.Less(t, figure("array_db"), figure("cleaned_db")-10)
	}
	assert.Contains(t, sh.cat("rffbank-demo-array.html"), "Bad channels: E21<")
}

func TestMistakesAreNamedAndLeaveNothing(t *testing.T) {
	sh := newShell(t)
	eeg := synth.EEG(3000, 250, 1)
	sh.save("in.npy", eeg, eeg)
	sh.save("in.csv", eeg, eeg)
	sh.put("cut.npy", sh.cat("in.npy")[:130])
	sh.put("late.csv", sh.cat("in.csv")+"1,oops\n")
	sh.put("out.csv", "an earlier result")
	for line, message := range map[string]string{
		"predict absent.edf":                                         "absent.edf: ",
		"predict cut.npy":                                            "cut.npy: the file is cut off",
		"clean late.csv --events e.csv --state s":                    `line 3002, channel 1 (ch1): "oops" is not a number`,
		"predict in.npy --forget 2":                                  "--forget is 2; it must be from 0.5 to 1",
		"predict in.npy --gamma 0":                                   "--gamma: got \"0\"; it must be a number above 0",
		"predict in.npy --block 10000000000":                         "is too large",
		"predict in.npy --features 5000":                             "to 1024",
		"predict in.npy --algorithm rls":                             "rffccg",
		"predict in.npy --channels Fp1":                              `no channel is named "Fp1"`,
		"predict in.npy --report in.npy":                             "would overwrite the input",
		"predict in.npy --report absent/r.html":                      "its directory is missing",
		"predict in.npy --settings absent.json":                      "rffbank: --settings absent.json: ",
		"predict in.npy --freeze":                                    "name its checkpoint with --state",
		"predict in.npy --output-format wav":                         "give --sample-rate",
		"predict - --width 2":                                        "holds no samples",
		"predict - --width 100000 --algorithm qkrls --features 4096": "100000 filters would need",
		"clean in.npy --events out.csv":                              "are the same file",
		"cancel in.npy --ref 0,1":                                    "none is left",
		"identify in.npy --input 0":                                  "needs --target",
		"identify in.npy --input 0 --target 0,1":                     `both list "ch0"`,
	} {
		sh.refuses(line+" -o out.csv", message)
	}
}

func TestInfoAndConvert(t *testing.T) {
	sh := newShell(t)
	sh.put("in.csv", "time;a [mV];b\n0;1,5;2\n0,5;2,5;3\n1;3,5;4\n")
	info := decoded[recording.Info](sh, sh.must("info in.csv --json"))
	assert.Equal(t, recording.Channel{Name: "a", Unit: "mV", Rate: 2, Length: 3}, info.Channels[0])
	assert.Equal(t, "time\tb\n0\t2\n0.5\t3\n1\t4\n", sh.must("convert in.csv --channels b -o - --output-format tsv"))
}

func TestARepeatedListAddsUp(t *testing.T) {
	sh := newShell(t)
	sh.put("in.csv", "a,b,c,d\n1,2,0,1\n3,5,1,0\n4,1,1,1\n")
	for repeated, joined := range map[string]string{
		"convert --channels b --channels a":                  "convert --channels b,a",
		"cancel --ref a --ref b":                             "cancel --ref a,b",
		"identify --input a --input b --target c --target d": "identify --input a,b --target c,d",
		"classify --label c --label d":                       "classify --label c,d",
	} {
		const rest = " in.csv -o - --output-format csv"
		assert.Equal(t, sh.must(joined+rest), sh.must(repeated+rest), repeated)
	}
}

func TestChannelsBeyondFloat32AreNamed(t *testing.T) {
	sh := newShell(t)
	table := []string{"plain,offset,tiny,huge,tesla,counts,level,label"}
	for i := range 300 {
		v := math.Sin(float64(i))
		table = append(table, fmt.Sprintf("%v,%v,%v,%v,%v,%v,0.1,%d", v, 1e9+v, 1e-42*v, 1e60*v, 1e-15*v, 1e4+v, i%2))
	}
	sh.put("in.csv", strings.Join(table, "\n"))
	sh.put("short.csv", strings.Join(table[:50], "\n"))
	sh.must("convert in.csv -o in.npy")
	for line, names := range map[string]string{
		"predict in.csv":                "tiny, huge",
		"clean short.csv --block 1":     "tiny, huge",
		"classify in.csv --label label": "tiny, huge",
		"cancel in.npy --ref 1":         "ch2, ch3",
		"tune predict short.csv":        "tiny, huge",
	} {
		r := sh.try(line + " -q -o out.csv")
		assert.Zero(t, r.code, line)
		assert.Contains(t, r.stderr, "loses the changes in "+names+";", line)
	}
	assert.Empty(t, sh.try("predict in.csv --channels plain,tesla,counts,level -q -o out.csv").stderr)
}
