package bank_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// format3 is as format2, for checkpoints whose records name their stages.
const format3 = "v3-jobs/"

// format3Banks between them have every stage.
func format3Banks() map[string]bank.Config {
	configs := format2Banks()
	small, fromFirst := configs["clean"].Settings, configs["cancel"].Filters
	configs["bounded"] = bank.Config{Job: bank.Cancel, Filters: fromFirst, Settings: bank.Settings{Features: 8, Lags: 2, Gamma: 1}}
	configs["path"] = bank.Config{Job: bank.Cancel, Filters: fromFirst, Path: bank.Path{Lags: 32, Hop: 32}}
	configs["common"] = bank.Config{Job: bank.Cancel, Array: true, Settings: bank.Settings{Lags: 1}}
	configs["kalman"] = bank.Config{Settings: bank.Settings{Algorithm: bank.Kalman, Features: 8, Lags: 2}, NoForecasts: true}
	configs["trigger"] = bank.Config{Job: bank.Clean, Settings: small, Roles: []bank.Role{4: bank.Surveyed}}
	return configs
}

func TestEveryKindOfFormat3CheckpointCarriesOn(t *testing.T) {
	const rows = trainedRows + restRows
	related, counter := relatedChannels(), generate(rows, func(t int) float64 { return float64(t % 256) })
	in := synth.Interleave(synth.Channel(related, 3, 0), synth.Channel(related, 3, 1), synth.Channel(related, 3, 2), live(rows, 0), counter)
	for name, c := range format3Banks() {
		t.Run(name, func(t *testing.T) {
			c.Channels, c.Names, c.Runtime = 5, []string{"a", "b", "c", "d", "count"}, onReference
			first := in[:c.Channels*trainedRows]
			rest := samplesFixture(t, format3+"rest.in", func() []float32 { return in[len(first):] })
			trained := func() *bank.Bank {
				b := open(t, c, nil)
				assert.NoError(t, b.Calibrate(first))
				out := make([]float32, trainedRows*len(b.Config().Filters))
				assert.NoError(t, b.StepBlock(t.Context(), bank.Block{In: first, Out: out, Next: rest}))
				return b
			}
			checkpoint := fixture(t, format3+name+".state", func() []byte { return save(t, trained()) })
			want := samplesFixture(t, format3+name+".out", func() []float32 { return stepWithBands(t, trained(), rest) })

			b := load(t, checkpoint, bank.LoadOptions{Runtime: onReference, Roles: c.Roles})
			assertRecorded(t, want, stepWithBands(t, b, rest))
			triggers, err := b.Triggers()
			assert.NoError(t, err)
			assert.Len(t, triggers, min(len(c.Roles), 1))
		})
	}
}
