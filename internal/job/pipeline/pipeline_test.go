package pipeline

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/recording"
)

const pipedRows = 700

var (
	piped = synth.Interleave(synth.EEG(pipedRows, 250, 1), synth.ECG(pipedRows, 250, 1))
)

func pipedBytes(t *testing.T) io.Reader {
	raw, err := binary.Append(nil, binary.LittleEndian, piped)
	require.NoError(t, err)
	return bytes.NewReader(raw)
}

func twoChannelBank(t *testing.T) *bank.Bank {
	b, err := bank.New(bank.Config{Channels: 2})
	require.NoError(t, err)
	t.Cleanup(func() { b.Close() })
	return b
}

func pipelineFrom(t *testing.T, stdin io.Reader, consume func(*Chunk) error) *Pipeline {
	r, err := recording.Open("-", recording.Options{Width: 2, Stdin: stdin})
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return &Pipeline{Reader: r, Bank: twoChannelBank(t), Channels: 2, Filters: 2, Block: 16, Calibrate: 100, Consume: consume}
}

func TestPipelineIsCalibrateAndStep(t *testing.T) {
	for _, window := range []int{0, 1, 100, pipedRows, 2 * pipedRows} {
		direct, want := twoChannelBank(t), make([]float32, len(piped))
		if window > 0 {
			require.NoError(t, direct.Calibrate(piped[:2*min(window, pipedRows)]))
		}
		require.NoError(t, direct.Step(t.Context(), piped, want))

		for _, stdin := range []io.Reader{pipedBytes(t), iotest.OneByteReader(pipedBytes(t))} {
			var in, out []float32
			p := pipelineFrom(t, stdin, func(c *Chunk) error {
				in, out = append(in, c.In...), append(out, c.Out...)
				return nil
			})
			p.Calibrate = window
			flow, err := p.Run(t.Context())
			require.NoError(t, err)
			assert.False(t, flow.Interrupted)
			assert.Equal(t, piped, in, "a window of %d", window)
			assert.Equal(t, want, out, "a window of %d", window)
		}
	}
}

func TestAnInterruptedPipelineConsumesAllThatWasStepped(t *testing.T) {
	for _, stopAt := range []int64{0, 96, 100, 308} {
		ctx, cancel := context.WithCancel(t.Context())
		consumed := int64(0)
		p := pipelineFrom(t, pipedBytes(t), func(c *Chunk) error {
			if consumed += int64(c.Rows); c.Start >= stopAt {
				cancel()
			}
			return nil
		})
		flow, err := p.Run(ctx)
		require.NoError(t, err)
		assert.True(t, flow.Interrupted)
		assert.Less(t, consumed, int64(pipedRows))
		assert.Equal(t, []int64{consumed, consumed}, []int64{flow.Rows, p.Bank.Samples()})
	}
}

func TestAFailureAtAnyStageEndsThePipeline(t *testing.T) {
	failure, accept := errors.New("planted"), func(*Chunk) error { return nil }
	preparing := pipelineFrom(t, pipedBytes(t), accept)
	preparing.Prepare = func(*recording.Block, []float32) error { return failure }
	for stage, p := range map[string]*Pipeline{
		"reading":   pipelineFrom(t, io.MultiReader(io.LimitReader(pipedBytes(t), 3), iotest.ErrReader(failure)), accept),
		"preparing": preparing,
		"consuming": pipelineFrom(t, pipedBytes(t), func(*Chunk) error { return failure }),
	} {
		_, err := p.Run(t.Context())
		assert.ErrorIs(t, err, failure, stage)
	}
}

func TestTheRowsBeforeAFailureOfTheInputAreConsumed(t *testing.T) {
	failure := errors.New("planted")
	for _, rows := range []int64{10, pipedRows} {
		stdin := io.MultiReader(io.LimitReader(pipedBytes(t), 8*rows), iotest.ErrReader(failure))
		p := pipelineFrom(t, stdin, func(*Chunk) error { return nil })
		flow, err := p.Run(t.Context())
		require.NoError(t, err)
		assert.ErrorIs(t, flow.Cut, failure)
		assert.Equal(t, []int64{rows, rows}, []int64{flow.Rows, p.Bank.Samples()})
	}
}
