package bench

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type part struct{ name, status, output string }

func readParts(t *testing.T, parts ...part) *Check {
	t.Helper()
	folder := fstest.MapFS{"steps.tsv": {}}
	for _, p := range parts {
		folder["steps.tsv"].Data = fmt.Appendf(folder["steps.tsv"].Data, "%s\t%s\t1\n", p.name, p.status)
		folder[p.name+".json"] = &fstest.MapFile{Data: []byte(p.output)}
		folder[p.name+".log"] = &fstest.MapFile{Data: []byte("first words\nlast words\n")}
	}
	c, err := ReadCheck(folder)
	require.NoError(t, err)
	return c
}

func TestGoalsAreJudgedOnlyAtTheirSizeOnHardware(t *testing.T) {
	c := readParts(t,
		part{"throughput", "passed", `{"filters": 65536, "steps_per_second": 1.8e9}`},
		part{"jobs", "passed", `{"jobs": [{"job": "cancel", "steps_per_second": 2.5e9}, {"job": "clean", "steps_per_second": 1.35e9}]}`},
		part{"torch", "passed", `{"torch": 1.5e8}`},
		part{"jax", "passed", `{"jax": 5e7}`},
		part{"bandwidth", "passed", `{"filters": 65536, "simulated": true, "roofline": {"share": 0.9}}`},
		part{"latency", "passed", `{"filters": 4096, "block_seconds": {"median": 0.0002}}`},
		part{"capacity", "passed", `{"filters": 8, "bytes_per_filter": 10737.41824}`},
	)
	require.Len(t, c.Goals, 7)
	for i, want := range []Goal{
		{Measured: 1.8, Verdict: "met"}, {Measured: 12, Verdict: "missed"}, {Measured: 75, Verdict: "missed"}, {Measured: 2.5, Verdict: "met"},
		{Measured: 90, Verdict: "not judged"}, {Measured: 200, Verdict: "missed"}, {Measured: 10, Verdict: "not judged"},
	} {
		assert.InEpsilon(t, want.Measured, c.Goals[i].Measured, 1e-9, c.Goals[i].Name)
		assert.Equal(t, want.Verdict, c.Goals[i].Verdict, c.Goals[i].Name)
	}
	assert.True(t, c.Passed)
}

func TestWhichStepsFailACheck(t *testing.T) {
	for p, passes := range map[part]bool{
		{"memcheck", "skipped", ""}:      true,
		{"jax", "failed", ""}:            true,
		{"racecheck", "timed out", ""}:   false,
		{"conformance", "failed", "{}"}:  false,
		{"throughput", "passed", `{"st`}: false,
	} {
		c := readParts(t, p)
		assert.Equal(t, passes, c.Passed, "%v", p)
		assert.Regexp(t, "last words|cannot be read", text(t, c.WriteText))
	}
}
