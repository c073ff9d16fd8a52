package job

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/recording"
)

const pipedRows = 700

var piped = synth.Interleave(synth.EEG(pipedRows, 250, 1), synth.ECG(pipedRows, 250, 1))

func pipedBytes(t *testing.T) io.Reader {
	raw, err := binary.Append(nil, binary.LittleEndian, piped)
	require.NoError(t, err)
	return bytes.NewReader(raw)
}

func pipelineFrom(t *testing.T, stdin io.Reader, window int, write func(*stage.Frame, *recording.Block) error) *pipeline {
	s := &Spec{Task{Job: Predict}, Options{Input: "-", Read: recording.Options{Width: 2, Stdin: stdin}, Block: 16, Calibrate: window}}
	in, err := s.open(t.Context())
	require.NoError(t, err)
	t.Cleanup(in.Close)
	r, err := newRunner(s, in)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return &pipeline{Runner: r, write: write, saver: r.newSaver(nil)}
}

func discard(*stage.Frame, *recording.Block) error { return nil }

func TestAPipelineIsCalibrateAndStep(t *testing.T) {
	for _, window := range []int{bank.Off, 1, 100, pipedRows, 2 * pipedRows} {
		direct, err := bank.New(bank.Config{Channels: 2})
		require.NoError(t, err)
		defer direct.Close()
		if window > 0 {
			require.NoError(t, direct.Calibrate(piped[:2*min(window, pipedRows)]))
		}
		want := make([]float32, len(piped))
		require.NoError(t, direct.Step(t.Context(), piped, want))

		for _, stdin := range []io.Reader{pipedBytes(t), iotest.OneByteReader(pipedBytes(t))} {
			var in, out []float32
			cut, err := pipelineFrom(t, stdin, window, func(f *stage.Frame, _ *recording.Block) error {
				in, out = append(in, f.In...), append(out, f.Out...)
				return nil
			}).flow(t.Context())
			require.NoError(t, errors.Join(cut, err))
			assert.Equal(t, piped, in, "a window of %d", window)
			assert.Equal(t, want, out, "a window of %d", window)
		}
	}
}

// peeking is a model that notes the rows that follow each frame, by the rows before them.
type peeking struct {
	model
	values int
	next   map[int][]float32
}

func (m *peeking) step(ctx context.Context, f *stage.Frame) (int, error) {
	m.values += len(f.In)
	m.next[m.values] = slices.Clone(f.Next)
	return m.model.step(ctx, f)
}

func TestAFrameWaitsForTheRowsThatFollowIt(t *testing.T) {
	const lookahead = 20
	for _, stdin := range []io.Reader{pipedBytes(t), iotest.OneByteReader(pipedBytes(t))} {
		p := pipelineFrom(t, stdin, 100, discard)
		m := &peeking{model: p.model, next: map[int][]float32{}}
		p.model, p.lookahead = m, lookahead
		cut, err := p.flow(t.Context())
		require.NoError(t, errors.Join(cut, err))
		require.Contains(t, m.next, len(piped))
		for end, next := range m.next {
			assert.Equal(t, piped[end:min(end+2*lookahead, len(piped))], next)
		}
	}
}

func TestAnInterruptedPipelineWritesAllThatWasStepped(t *testing.T) {
	for _, stopAt := range []int64{0, 96, 100, 308} {
		ctx, cancel := context.WithCancel(t.Context())
		written := int64(0)
		p := pipelineFrom(t, pipedBytes(t), 100, func(_ *stage.Frame, from *recording.Block) error {
			if written += int64(from.Rows); from.Start >= stopAt {
				cancel()
			}
			return nil
		})
		cut, err := p.flow(ctx)
		require.NoError(t, err)
		require.ErrorIs(t, cut, ErrInterrupted)
		assert.Less(t, written, int64(pipedRows))
		assert.Equal(t, []int64{written, written}, []int64{p.Rows(), p.Samples()})
	}
}

func TestAFailureToWriteEndsThePipeline(t *testing.T) {
	failure := errors.New("planted")
	p := pipelineFrom(t, pipedBytes(t), 100, func(*stage.Frame, *recording.Block) error { return failure })
	_, err := p.flow(t.Context())
	require.ErrorIs(t, err, failure)
	assert.Less(t, p.Rows(), int64(pipedRows))
}

func TestTheRowsBeforeAFailureOfTheInputAreWritten(t *testing.T) {
	failure := errors.New("planted")
	for _, rows := range []int64{0, 10, pipedRows} {
		p := pipelineFrom(t, io.MultiReader(io.LimitReader(pipedBytes(t), 8*rows+3), iotest.ErrReader(failure)), 100, discard)
		cut, err := p.flow(t.Context())
		require.NoError(t, err)
		require.ErrorIs(t, cut, failure)
		assert.Equal(t, []int64{rows, rows}, []int64{p.Rows(), p.Samples()})
	}
}
