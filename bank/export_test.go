package bank_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/synth"
)

// byFormula is docs/reference.md, line for line.
func byFormula(f formula.Filter, signals [][]float64, t int) float64 {
	prediction := f.Offset
	for _, p := range f.Parts {
		clip := func(v float64) float64 { return min(max(v, -p.Limit), p.Limit) }
		x, y := make([]float64, len(p.Taps)), p.Bias
		for j, tap := range p.Taps {
			x[j] = clip((signals[tap.Channel][t-tap.Lag] - tap.Centre) / tap.Scale)
			y += p.Linear[j] * x[j]
		}
		for _, c := range p.Cosines {
			turns := c.Phase
			for j := range x {
				turns += c.Frequency[j] * x[j]
			}
			y += c.Weight * math.Cos(2*math.Pi*turns)
		}
		for _, k := range p.Kernels {
			distance := 0.0
			for j := range x {
				distance += (x[j] - k.At[j]) * (x[j] - k.At[j])
			}
			y += k.Weight * math.Exp(-distance/(2*k.Width*k.Width))
		}
		prediction += p.Share * (p.Centre + p.Scale*clip(y))
	}
	if f.Fallback == nil {
		return prediction
	}
	last := signals[f.Target][t-1]
	if apart := math.Abs(prediction-last) > f.Fallback.Distance; apart && f.Fallback.WhenApart || !apart && f.Fallback.WhenClose {
		return last
	}
	return prediction
}

func TestTheFormulaGivesAFrozenBanksPredictions(t *testing.T) {
	const trained, rows, start = 1000, 1200, 1060
	drive, position := spring(rows, 1)
	stairs := make([]float64, rows)
	for t := range stairs {
		stairs[t] = float64(t * t / 9000 % 5)
	}
	signals := [][]float64{changed(live(rows, 0), 0, func(v float64) float64 { return 30 + 5*v }), drive, position, stairs}
	in, fallbacks := synth.Interleave(signals...), 0
	configs := wirings(onCPU)
	// A slow filter does worse on stairs than the last sample, and so falls back.
	configs["slow"] = bank.Config{Channels: 4, Filters: []bank.Filter{{Target: 3}}, Settings: bank.Settings{Algorithm: bank.RFFKLMS, Features: 14, Lags: 3, Seed: 3}, Runtime: onCPU}
	for name, c := range configs {
		if c.Job != "" {
			assert.ErrorContains(t, open(t, c, nil).Export(io.Discard), "only a model that predicts")
			continue
		}
		// The formula does not repair the samples that it reads.
		c.Threshold = bank.Off
		b := open(t, c, in)
		step(t, b, in[:4*trained])
		var text bytes.Buffer
		require.NoError(t, b.Export(&text))
		var file formula.File
		require.NoError(t, json.Unmarshal(text.Bytes(), &file))

		width := len(file.Filters)
		block := bank.Block{In: in[4*trained:], Out: make([]float32, width*(rows-trained)), Frozen: true}
		require.NoError(t, b.StepBlock(t.Context(), block))
		for i, f := range file.Filters {
			for row := start; row < rows; row++ {
				require.InDelta(t, block.Out[(row-trained)*width+i], byFormula(f, signals, row), 1e-3, "%s, filter %d, row %d", name, i, row)
			}
			if f.Fallback != nil && f.Fallback.WhenClose {
				fallbacks++
			}
		}
	}
	assert.Positive(t, fallbacks)
}
