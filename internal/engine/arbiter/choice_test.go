package arbiter

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFillValueInTheTargetSpoilsNoLaterSelection(t *testing.T) {
	const spoiled, fill = 1000, 9.97e36
	rng := rand.New(rand.NewPCG(1, 1))
	noise := func(size float64) float32 { return float32(size * rng.NormFloat64()) }
	stage := Stage{Plans: []Plan{{Kind: Selecting, Count: 2}}, States: make([]State, 2), Candidates: make([]Candidate, 2)}
	for row := range 3 * spoiled {
		wanted, out := noise(1), Results{Values: []float32{0}, Width: 1}
		sample, predictions := wanted+noise(0.1), Results{Values: []float32{wanted + noise(0.01), wanted + noise(0.01)}, Width: 2}
		if row == spoiled {
			sample = fill
		}
		stage.Run(0, 1, &Rows{Count: 1, In: []float32{sample}, Channels: 1, From: predictions, To: out, Learning: true})
		if row >= spoiled {
			require.InDelta(t, wanted, out.Values[0], 0.05, "row %d", row)
		}
	}
}
