package bank_test

import (
	"slices"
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

// format3Rows returns those of five channels.
func format3Rows() []float32 {
	const rows = trainedRows + restRows
	related, counter := relatedChannels(), generate(rows, func(t int) float64 { return float64(t % 256) })
	return synth.Interleave(synth.Channel(related, 3, 0), synth.Channel(related, 3, 1), synth.Channel(related, 3, 2), live(rows, 0), counter)
}

func TestEveryKindOfBankCarriesOnWithItsChannelsInAnotherOrder(t *testing.T) {
	configs, order := format3Banks(), []int{3, 0, 4, 2, 1}
	configs["blinks"] = withReferences(len(order), 1, true)
	for name, c := range configs {
		c.Channels, c.Runtime, c.Roles = len(order), onCPU, nil
		in, trained := format3Rows(), trainedRows
		if name == "blinks" {
			channels, _ := blinking()
			in, trained = synth.Interleave(channels[:len(order)]...), scalpRows/2
		}
		first, rest := in[:c.Channels*trained], in[c.Channels*trained:]
		b := open(t, c, first)
		step(t, b, first)
		reordered := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU, Channels: order})
		want, got := step(t, b, rest), step(t, reordered, columns(rest, c.Channels, order...))
		filters := b.Config().Filters
		for i, f := range reordered.Config().Filters {
			saved := slices.IndexFunc(filters, func(saved bank.Filter) bool { return saved.Target == order[f.Target] })
			assert.InDeltaSlice(t, columns(want, len(filters), saved), columns(got, len(filters), i), 1e-4, "%s, filter %d", name, i)
		}
	}
}

func TestEveryKindOfFormat3CheckpointCarriesOn(t *testing.T) {
	in := format3Rows()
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
