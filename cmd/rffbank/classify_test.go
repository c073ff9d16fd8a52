package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/score/summary"
)

// board is points on a checkerboard, whose class is their square's colour. Two squares a side is XOR.
type board struct {
	x, y []float64
	// truth is 0 or 1, and labels is truth with a tenth flipped.
	truth, labels []float64
}

func newBoard(rows int, squares float64, seed uint64) (b board) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		x, y := squares*rng.Float64(), squares*rng.Float64()
		truth := math.Mod(math.Floor(x)+math.Floor(y), 2)
		label := truth
		if rng.Float64() < 0.1 {
			label = 1 - truth
		}
		b.x, b.y, b.truth, b.labels = append(b.x, x), append(b.y, y), append(b.truth, truth), append(b.labels, label)
	}
	return b
}

// table spells the rows from … to−1 by a format that takes x, y and the label.
func (b board) table(header, format string, classes [2]string, from, to int) string {
	var text strings.Builder
	text.WriteString(header)
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, format, b.x[i], b.y[i], classes[int(b.labels[i])])
	}
	return text.String()
}

func (b board) pets(from, to int) string {
	return b.table("x,y,kind\n", "%g,%g,%s\n", [2]string{"cat", "dog"}, from, to)
}

const toText = " -o - --output-format csv"

// TestClassifyWithFlippedLabels logs the table in docs/classify.md.
func TestClassifyWithFlippedLabels(t *testing.T) {
	const rows, runs = 5000, 3
	sh := newShell(t)
	wrong := func(squares float64, flags string) (mean, worst float64) {
		for seed := range uint64(runs) {
			b := newBoard(rows, squares, seed)
			percent := percentChanged(sh.through("classify --label 2 "+flags, b.x, b.y, b.labels)[0], b.truth)
			mean, worst = mean+percent/runs, max(worst, percent)
		}
		return mean, worst
	}
	_, worst := wrong(2, "")
	assert.Less(t, worst, 10.0)

	both := func(flags string) (xor, checkers float64) {
		xor, _ = wrong(2, flags)
		checkers, _ = wrong(4, flags+" --features 200 --bandwidth 0.4")
		t.Logf("%-34s XOR %4.1f%%, 4 × 4 board %4.1f%%", flags, xor, checkers)
		return xor, checkers
	}
	both("")
	xor, checkers := both("--algorithm control")
	bestXOR, bestCheckers := 100.0, 100.0
	for _, rate := range []string{"0.01", "0.03", "0.1"} {
		xor, checkers := both("--algorithm rffklms --rate " + rate)
		bestXOR, bestCheckers = min(bestXOR, xor), min(bestCheckers, checkers)
	}
	assert.InDelta(t, bestXOR, xor, 2, "control is on a par with tuned gradient descent")
	assert.InDelta(t, bestCheckers, checkers, 2, "control is on a par with tuned gradient descent")
}

func TestClassifyCountsWhatItWrites(t *testing.T) {
	sh, b := newShell(t), newBoard(1024, 2, 1)
	sh.put("in.csv", b.pets(0, 1024))
	got := decoded[summary.Classification](sh, sh.must("classify in.csv --label kind -o out.csv --json")).Labels[0]

	var want summary.Confusion
	lateErrors := 0.0
	for i, label := range strings.Fields(sh.cat("out.csv"))[1:] {
		truth, predicted := int(b.labels[i]), map[string]int{"cat": 0, "dog": 1}[label]
		if want[truth][predicted]++; i >= 512 && truth != predicted {
			lateErrors++
		}
	}
	assert.Equal(t, want, got.Confusion)
	assert.Equal(t, []string{"cat", "dog"}, got.Classes)
	assert.InDelta(t, float64(want[0][1]+want[1][0])/1024, *got.Error, 1e-12)
	assert.InDelta(t, lateErrors/512, *got.SecondHalfError, 1e-12)
	assert.Regexp(t, fmt.Sprintf(`predicted cat +predicted dog\n +labelled cat +%d +%d\n`, want[0][0], want[0][1]),
		sh.must("classify in.csv --label kind -o out.csv"))
}

func TestAPredictionComesBeforeItsLabel(t *testing.T) {
	sh, b := newShell(t), newBoard(300, 2, 1)
	for _, row := range []int{0, 200} {
		before := sh.through("classify --label 2 --scores", b.x, b.y, b.labels)[0]
		b.labels[row] = 1 - b.labels[row]
		after := sh.through("classify --label 2 --scores", b.x, b.y, b.labels)[0]
		assert.Equal(t, before[:row+1], after[:row+1])
		assert.NotEqual(t, before[row+1:], after[row+1:])
	}
}

func TestUnlabelledRowsArePredictedAndNotLearned(t *testing.T) {
	sh, b := newShell(t), newBoard(1500, 2, 1)
	sh.put("plain.csv", b.pets(0, 1500))
	sh.put("mixed.csv", b.pets(0, 1200)+"0.5,0.5,\n0.5,1.5,?\n"+strings.TrimPrefix(b.pets(1200, 1500), "x,y,kind\n"))
	plain := strings.Fields(sh.must("classify plain.csv --label kind --scores" + toText))
	mixed := strings.Fields(sh.must("classify mixed.csv --label kind --scores" + toText))
	assert.Equal(t, plain[1201:], mixed[1203:])
	assert.Equal(t, []string{"cat", "dog"}, strings.Fields(sh.must("classify mixed.csv --label kind" + toText))[1201:1203])
}

func TestEveryFormOfLabelsGivesTheSameScores(t *testing.T) {
	sh, b := newShell(t), newBoard(600, 2, 1)
	sh.save("in.npy", b.x, b.y, b.labels)
	want := sh.must("classify in.npy --label 2 --scores -o -")
	sh.put("in.csv", b.pets(0, 600))
	sh.put("in.svm", b.table("", "%[3]s 1:%[1]g 2:%[2]g\n", [2]string{"-1", "+1"}, 0, 600))
	assert.True(t, want == sh.must("classify in.csv --label kind --scores -o -"))
	assert.True(t, want == sh.must("classify in.svm --label label --scores -o -"))
	assert.True(t, want == sh.feed(t.Context(), strings.NewReader(b.pets(0, 600)), "classify - --format csv --label 2 --scores -o -").stdout)
}

func TestLabelColumnsTrainSideBySide(t *testing.T) {
	sh, b := newShell(t), newBoard(600, 2, 1)
	both := sh.through("classify --label 3,0", b.truth, b.x, b.y, b.labels)
	assert.Equal(t, sh.through("classify --label 2", b.x, b.y, b.labels)[0], both[0])
	assert.Equal(t, sh.through("classify --label 2", b.x, b.y, b.truth)[0], both[1])
}

func TestClassesSurviveACheckpoint(t *testing.T) {
	sh, b := newShell(t), newBoard(2000, 2, 1)
	table := func(from, to int) string {
		return b.table("x,y,kind\n", "%g,%g,%s\n", [2]string{`"<b>, 5% {a,b}"`, "=1+1"}, from, to)
	}
	sh.put("all.csv", table(0, 2000))
	sh.put("first.csv", table(0, 1999))
	sh.put("last.csv", table(1999, 2000))
	want := sh.must("classify all.csv --label kind --state whole --report r.html" + toText)
	assert.NotContains(t, sh.cat("r.html"), "<b>,")
	got := sh.must("classify first.csv --label kind --state parts" + toText)
	assert.Equal(t, want, got+strings.TrimPrefix(sh.must("classify last.csv --label kind --state parts"+toText), "kind\n"))
	assert.True(t, sh.cat("whole") == sh.cat("parts"))

	sh.put("bare.csv", "x,y\n0.5,1.5\n0.5,0.5\n")
	sh.put("blank.csv", "x,y,kind\n0.5,1.5,\n0.5,0.5,\n")
	for _, line := range []string{"bare.csv", "bare.csv --label kind", "blank.csv", "blank.csv --label kind"} {
		assert.Equal(t, "kind\n'=1+1\n\"<b>, 5% {a,b}\"\n", sh.must("classify --state whole --freeze "+line+toText), line)
	}
}

func TestASparseFileNeedNotMentionEveryFeature(t *testing.T) {
	sh := newShell(t)
	sh.put("train.svm", strings.Repeat("2 1:1 3:0.5\n4 2:1\n", 100))
	sh.put("test.svm", "2:1\n")
	sh.must("classify train.svm --label label --state s -o out.npy")
	assert.Equal(t, "label\n4\n", sh.must("classify test.svm --state s --freeze"+toText))
}

func TestClassifyMistakes(t *testing.T) {
	sh, b := newShell(t), newBoard(700, 2, 1)
	sh.put("in.csv", b.pets(0, 700))
	sh.put("three.csv", b.pets(0, 700)+"1,1,bird\n")
	sh.put("one.csv", "x,y,kind\n1,2,cat\n3,4,cat\n")
	sh.must("classify one.csv --label kind --classes dog,cat --state pets -o out.csv")
	sh.must("predict in.csv --state other -o out.csv")
	for line, message := range map[string]string{
		"three.csv --label kind":                             `3 classes ("bird", "cat", "dog")`,
		"three.csv --label kind --state pets --freeze":       `line 702, channel 2 (kind): the label "bird" is neither "dog" nor "cat"`,
		"one.csv --label kind":                               "name both with --classes",
		"in.csv":                                             "needs --label",
		"in.csv --label kind --classes 1,1.0":                "two different labels",
		"in.csv --label kind --classes cat,dog --state pets": "it has --classes dog,cat",
		"in.csv --label kind --channels kind":                "no column of numbers is left",
		"in.csv --label kind --output-format npy":            `the label "cat" is text`,
		"in.csv --label kind --state other":                  "saved by predict, not classify",
	} {
		sh.refuses("classify -o out.csv "+line, message)
	}
}

// heapWatch is a stream that repeats a text, and notes the live heap each time that it starts again.
type heapWatch struct {
	text    string
	repeats int
	rest    strings.Reader
	heap    []uint64
}

func (w *heapWatch) Read(p []byte) (int, error) {
	if w.rest.Len() == 0 && len(w.heap) < w.repeats {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.heap = append(w.heap, stats.HeapAlloc)
		w.rest.Reset(w.text)
	}
	return w.rest.Read(p)
}

func TestRowsStreamInConstantMemory(t *testing.T) {
	in := &heapWatch{text: strings.TrimPrefix(newBoard(20000, 2, 1).pets(0, 20000), "x,y,kind\n"), repeats: 10}
	args := strings.Fields("classify - --format csv --label 2 --algorithm control" + toText)
	require.Zero(t, run(t.Context(), args, in, io.Discard, io.Discard))
	require.Len(t, in.heap, 10)
	// Keeping two bytes of each row would show.
	assert.Less(t, in.heap[9], in.heap[1]+256<<10)
}
