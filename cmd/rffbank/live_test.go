package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/job/verbs"
)

// metrics is a long table in which each series has a row at every time from its start up to its end.
func metrics(spans map[string][2]int, sorted bool) string {
	var rows []string
	names := slices.Sorted(maps.Keys(spans))
	for time := range 400 {
		for i, name := range names {
			if time >= spans[name][0] && time < spans[name][1] {
				rows = append(rows, fmt.Sprintf("%s,%d,%.3f\n", name, time, float64(100*i)+math.Sin(float64(time*time%97+i))))
			}
		}
	}
	if sorted {
		slices.SortStableFunc(rows, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
	}
	return "series,time,value\n" + strings.Join(rows, "")
}

func TestALongTableOnAPipeGivesWhatItsFileDoes(t *testing.T) {
	comeAndGo := map[string][2]int{"a": {0, 400}, "b": {0, 30}, "c": {150, 400}, "d": {290, 300}, "events": {0, 400}}
	together := map[string][2]int{"a": {0, 400}, "b": {0, 30}, "c": {100, 110}, "events": {0, 400}}
	// A series that joins others has no window on a pipe, since it would hold them up.
	calibrating := []string{"predict --horizon 2 --calibrate 120", "clean --calibrate 120"}
	for table, jobs := range map[string][]string{
		metrics(comeAndGo, true): calibrating, metrics(together, false): calibrating, metrics(comeAndGo, false): {"predict --calibrate 0"},
	} {
		for _, job := range jobs {
			sh := newShell(t)
			sh.put("in.csv", table)
			for range 3 { // afresh, and then from the checkpoint of each kind of run
				line := job + " --format csv -o - --output-format csv --json --state "
				file := sh.try(line + "file.state in.csv")
				live := sh.feed(t.Context(), iotest.HalfReader(strings.NewReader(table)), line+"live.state -")
				require.Zero(t, live.code, live.stderr)
				assert.True(t, file.stdout == live.stdout, job)
				want, got := decoded[verbs.Result](sh, file.stderr), decoded[verbs.Result](sh, live.stderr)
				assert.Equal(t, want.Total, got.Total, job)
				assert.Equal(t, want.HeadlineGain, got.HeadlineGain, job)
			}
		}
	}
}

func TestALongTableOnAPipeIsAnsweredRowByRow(t *testing.T) {
	stdin, send := io.Pipe()
	answers, stdout := io.Pipe()
	done := make(chan int)
	go func() {
		done <- run(t.Context(), strings.Fields("clean - --format csv -o - --output-format csv --calibrate 0"), stdin, stdout, io.Discard)
	}()
	for _, rows := range []string{"series,time,value\nweb,1,1.5\ndb,1,20\n", "web,2,1.75\n", "new,2,7\n", "db,2,21\n"} {
		_, err := io.WriteString(send, rows)
		require.NoError(t, err)
		answer := make([]byte, len(rows))
		_, err = io.ReadFull(answers, answer)
		require.NoError(t, err)
		assert.Equal(t, rows, string(answer))
	}
	send.Close()
	assert.Zero(t, <-done)
}

func TestALiveSeriesThatTheCheckpointLacksIsRefused(t *testing.T) {
	sh := newShell(t)
	sh.put("in.csv", metrics(map[string][2]int{"a": {0, 50}}, false))
	sh.must("predict in.csv -o out.csv --state s")
	r := sh.feed(t.Context(), strings.NewReader(metrics(map[string][2]int{"b": {0, 50}}, false)), "predict - --format csv -o - --output-format csv --state s")
	assert.Equal(t, exitFailure, r.code)
	assert.Contains(t, r.stderr, `the series "b" is not in s`)
}

func TestANewSeriesOnAPipeHoldsUpNoOther(t *testing.T) {
	stdin, send := io.Pipe()
	answers, stdout := io.Pipe()
	done := make(chan int)
	go func() {
		done <- run(t.Context(), strings.Fields("clean - --format csv -o - --output-format csv --calibrate 2"), stdin, stdout, io.Discard)
	}()
	const first = "series,time,value\nweb,1,1.5\ndb,1,20\nweb,2,1.75\ndb,2,21\nweb,3,1.5\n"
	for _, turn := range [][2]string{{first, first}, {"db,3,22\nnew,3,7\n", "db,3,22\n"}, {"web,4,2\n", "new,3,7\nweb,4,2\n"}} {
		_, err := io.WriteString(send, turn[0])
		require.NoError(t, err)
		answer := make([]byte, len(turn[1]))
		_, err = io.ReadFull(answers, answer)
		require.NoError(t, err)
		assert.Equal(t, turn[1], string(answer))
	}
	send.Close()
	assert.Zero(t, <-done)
}
