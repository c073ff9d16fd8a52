package recording

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClassesAreInOrder(t *testing.T) {
	const table = "x,kind,y,sign\n1,dog,+10,-\n2,,9,+\n3,cat,10.0,?\n4,dog,null,-\n"
	for path, stdin := range map[string]string{fileWith(t, "a.csv", table): "", "-": table} {
		info, got := mustLoad(t, path, Options{Labels: "2,kind,sign", Format: "csv", Stdin: strings.NewReader(stdin)})
		assert.Equal(t, "[1 1 1 1 2 NaN 0 0 3 0 1 NaN 4 1 NaN 1]", fmt.Sprint(got))
		for i, want := range [][]string{nil, {"cat", "dog"}, {"9", "+10"}, {"+", "-"}} {
			assert.Equal(t, want, info.Channels[i].Classes)
		}
	}
}

func TestGivenClassesKeepTheirOrder(t *testing.T) {
	given := Options{Labels: "1", Classes: func(string) []string { return []string{"7", "-1"} }}
	_, got := mustLoad(t, fileWith(t, "a.npy", npyFile("<i2", "False", "2, 2", littleEndian[int16](5, -1, 6, -1))), given)
	assert.Equal(t, []float64{5, 1, 6, 1}, got)

	_, _, err := load(fileWith(t, "a.csv", "x,y\n1,7\n2,8\n"), given)
	assert.ErrorContains(t, err, `line 3, channel 1 (y): the label "8" is neither "7" nor "-1"`)
}

func TestOtherThanTwoClassesAreRefused(t *testing.T) {
	sorted := func(classes ...string) string {
		text := "x,y\n"
		for _, class := range classes {
			text += strings.Repeat("0.5,"+class+"\n", 600)
		}
		return text
	}
	var measurements []string
	for i := range 2000 {
		measurements = append(measurements, fmt.Sprintf("0.5,%d", i))
	}
	for content, want := range map[string]string{
		sorted("d", "c", "b", "a"): `"y" has 4 classes ("a", "b", "c", "d")`,
		sorted("a"):                `only the class "a"`,
		sorted(""):                 "no label",
		"x,y\n" + strings.Join(measurements, "\n"): `at least 1001 classes ("0", "1", "2",`,
	} {
		_, err := Open(fileWith(t, "a.csv", content), Options{Labels: "y"})
		assert.ErrorContains(t, err, want)
	}

	_, _, err := load("-", Options{Labels: "y", Format: "csv", Stdin: strings.NewReader(sorted("b", "c", "a"))})
	assert.ErrorContains(t, err, `line 1202, channel 1 (y): "y" has at least 3 classes ("a", "b", "c")`)
}

func TestLabelsAreWrittenAsSpelled(t *testing.T) {
	write := func(name string, classes ...string) (string, error) {
		r, err := Open(fileWith(t, "a.csv", "x\n1\n2\n3\n"), Options{})
		require.NoError(t, err)
		defer r.Close()
		out := filepath.Join(t.TempDir(), name)
		w, err := Create(out, r, WriteOptions{Names: []string{"y"}, Classes: [][]string{classes}})
		if err != nil {
			return "", err
		}
		b := r.NewBlock(3)
		require.NoError(t, r.Read(b))
		require.NoError(t, w.Write(b, []float32{1, nan, 0}))
		_, err = w.Commit()
		return out, err
	}
	out, err := write("b.csv", "=1+1", "+1")
	require.NoError(t, err)
	assert.Equal(t, "y\n+1\n\"\"\n'=1+1\n", string(contentOf(t, out)))

	out, err = write("b.npy", "-1", "+7")
	require.NoError(t, err)
	_, got := mustLoad(t, out, Options{})
	assert.Equal(t, "[7 NaN -1]", fmt.Sprint(got))

	_, err = write("b.npy", "1", "cat")
	assert.ErrorContains(t, err, `the label "cat" is text`)
}

func TestStrayLabelsDoNotHideThatAFileIsSorted(t *testing.T) {
	for want, label := range map[bool]func(i int) int{
		true:  func(i int) int { return i/2000 ^ i%100/99 },
		false: func(i int) int { return i % 100 / 99 },
	} {
		path := fileWith(t, "a.csv", tableOf("x,y", 4000, func(i int) string { return fmt.Sprintf("0.5,%d", label(i)) }))
		info, _ := mustLoad(t, path, Options{Labels: "y"})
		assert.Equal(t, want, info.Channels[1].Sorted)
	}
}
