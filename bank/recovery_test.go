package bank_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

const changeRow = 5000

// resonance is noise through a resonator of unit variance, whose frequency jumps at changeRow.
func resonance(rows int, seed uint64) []float64 {
	const radius = 0.97
	rng, signal := rand.New(rand.NewPCG(seed, 5)), make([]float64, rows)
	for t := 2; t < rows; t++ {
		frequency := 0.6
		if t >= changeRow {
			frequency = 2
		}
		gain := math.Sqrt(4*(1-radius)) * math.Sin(frequency)
		signal[t] = 2*radius*math.Cos(frequency)*signal[t-1] - radius*radius*signal[t-2] + gain*rng.NormFloat64()
	}
	return signal
}

// recovery returns the rows after changeRow until the squared error of some columns is within twice its final value,
// and that value in decibels.
func recovery(out []float32, want [][]float64) (rows int, finalDB float64) {
	const window = 100
	power := func(from, to int) (sum float64) {
		for c, signal := range want {
			for t := from; t < to; t++ {
				sum += math.Pow(float64(out[t*len(want)+c])-signal[t], 2)
			}
		}
		return sum / float64(len(want)*(to-from))
	}
	end := len(want[0])
	final := power(end-2000, end)
	for power(changeRow+rows, changeRow+rows+window) > 2*final {
		rows += 10
	}
	return rows, 10 * math.Log10(final)
}

func TestPredictRecoversFromAChangeAsFastAsSquaredError(t *testing.T) {
	const channels, rows = 16, 11_000
	var signals, damaged [][]float64
	for c := range uint64(channels) {
		signals = append(signals, resonance(rows, c))
		damaged = append(damaged, synth.Damage{Impulses: 0.02}.Apply(signals[c], c))
	}
	measure := func(s bank.Settings, in [][]float64) (int, float64) {
		return recovery(run(t, bank.Config{Channels: channels, Settings: s, Runtime: onCPU}, synth.Interleave(in...)), signals)
	}
	ours, clean := measure(bank.Settings{}, signals)
	squared, _ := measure(bank.Settings{Algorithm: bank.RFFCG}, signals)
	fixed, _ := measure(bank.Settings{Widening: bank.Off}, signals)
	_, hit := measure(bank.Settings{}, damaged)
	_, fixedHit := measure(bank.Settings{Widening: bank.Off}, damaged)
	t.Logf("rows to recover: %d, squared error %d, fixed γ %d; error %.1f dB, with impulses %.1f, fixed γ %.1f", ours, squared, fixed, clean, hit, fixedHit)
	assert.Less(t, float64(ours), 1.1*float64(squared))
	assert.Greater(t, fixed, 2*ours)
	assert.Less(t, hit, fixedHit+0.1)
	assert.Less(t, hit, clean+1)
}

func TestIdentifyRecoversFromAChangeFasterThanSquaredError(t *testing.T) {
	const rows = 11_000
	rng, drive, response := rand.New(rand.NewPCG(1, 6)), make([]float64, rows), make([]float64, rows)
	for t := 2; t < rows; t++ {
		drive[t] = rng.NormFloat64()
		response[t] = drive[t] + 0.5*drive[t-1] + 0.05*rng.NormFloat64()
		if t >= changeRow {
			response[t] -= 2*drive[t] - 0.5*drive[t-2]
		}
	}
	measure := func(s bank.Settings, target []float64) (int, float64) {
		c := bank.Config{Channels: 2, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}, Settings: s, Runtime: onCPU}
		return recovery(run(t, c, synth.Interleave(drive, target)), [][]float64{response})
	}
	squared, clean := measure(bank.Settings{Algorithm: bank.RFFCG, Plain: true}, response)
	ours, hit := measure(bank.Settings{}, synth.Damage{Impulses: 0.02}.Apply(response, 1))
	t.Logf("rows to recover: %d with impulses, squared error %d without", ours, squared)
	assert.Less(t, ours, squared/2)
	assert.Less(t, hit, clean+0.5)
}
