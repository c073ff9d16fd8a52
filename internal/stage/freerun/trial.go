package freerun

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// trial is one candidate's free run over the recording.
type trial struct {
	*model
	// system indexes the recording's.
	system        int
	onDifferences bool
	lines         lines
	// filled counts the measured targets in its lines. miss is the sum of its absolute errors in the scored rows after those.
	filled, scored int
	miss           float64
	// unrefined is the miss of the candidate that it was refined from.
	unrefined float64
	// unknown counts the latest rows in which every source was missing.
	unknown int
	// observe is nil, or hears of each output and its error, which is NaN at a gap.
	observe func(out, e float64)
}

// again returns a trial of another model of the same system, which has yet to run.
func (t *trial) again(p formula.Part) *trial {
	return &trial{
		model: newModel(p), system: t.system, onDifferences: t.onDifferences, unrefined: t.unrefined,
		lines: newLines(len(t.lines), len(t.lines[0])),
	}
}

func runAll(ctx context.Context, rec recording, trials []*trial) error {
	return rec(ctx, func(rows [][]float32) error {
		for _, t := range trials {
			t.run(rows[t.system])
		}
		return nil
	})
}

// run reads measured targets until its lines are full, and its own output from then on. It starts so again after a pause.
func (t *trial) run(rows []float32) {
	for row := range slices.Chunk(rows, len(t.lines)) {
		if t.unknown++; slices.ContainsFunc(row, func(v float32) bool { return isFinite(float64(v)) }) {
			t.unknown = 0
		} else if t.unknown >= len(t.lines[backend.Target]) {
			t.filled = 0
		}
		t.lines.addInputs(row)
		target := float64(row[backend.Target])
		if t.filled < len(t.lines[backend.Target]) {
			t.lines.add(backend.Target, target)
			if isFinite(target) {
				t.filled++
			}
			continue
		}
		out := t.predict(t.lines)
		t.lines.add(backend.Target, out)
		if isFinite(target) {
			t.miss, t.scored = t.miss+math.Abs(target-out), t.scored+1
		}
		if t.observe != nil {
			t.observe(out, target-out)
		}
	}
}
