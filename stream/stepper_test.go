package stream_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream"
)

func TestAStepperGivesTheBitsAndTheCheckpointOfARun(t *testing.T) {
	const rows, width = 1500, 3
	codes := make([]float64, rows)
	codes[300], codes[1200] = 5, 7
	in := synth.Interleave(synth.EEG(rows, 250, 1), synth.ECG(rows, 250, 2), codes)
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	raw := func(samples []float32) []byte {
		encoded, err := binary.Append(nil, binary.LittleEndian, samples)
		require.NoError(t, err)
		return encoded
	}
	read := func(name string) []byte {
		content, err := os.ReadFile(path(name))
		require.NoError(t, err)
		return content
	}
	require.NoError(t, os.WriteFile(path("in.f32"), raw(in), 0o666))
	task := stream.Task{Job: stream.Cancel, Inputs: "1"}
	o := stream.Options{Input: path("in.f32"), Read: recording.Options{Width: width, Rate: 250}}

	s, err := stream.NewStepper(t.Context(), task, o)
	require.NoError(t, err)
	defer s.Close()
	assert.Equal(t, stream.Layout{Channels: []int{0, 1, 2}, Targets: []int{0, 2}, Inputs: []int{1}, Triggers: []int{}, Auxiliary: []int{}, Calibrate: 1000}, s.Layout)
	out := make([]float32, 2*rows)
	for from := 0; from < rows; from += 100 {
		done, err := s.Step(t.Context(), in[from*width:][:100*width], out[from*2:][:100*2])
		require.NoError(t, err)
		require.Equal(t, 100, done)
	}
	require.NoError(t, s.SaveFile(path("stepped")))

	o.Output, o.State = path("out.f32"), path("run")
	_, err = stream.Run(t.Context(), task, o)
	require.NoError(t, err)
	assert.Equal(t, read("out.f32"), raw(out))
	assert.Equal(t, read("run"), read("stepped"))
}

func TestAFrozenStepperLearnsNothing(t *testing.T) {
	in, dir := synth.Interleave(synth.EEG(400, 250, 1)), t.TempDir()
	raw, err := binary.Append(nil, binary.LittleEndian, in)
	require.NoError(t, err)
	task := stream.Task{Job: stream.Predict}
	o := stream.Options{Input: filepath.Join(dir, "in.f32"), Read: recording.Options{Width: 1}, Output: filepath.Join(dir, "out.f32"), State: filepath.Join(dir, "state")}
	require.NoError(t, os.WriteFile(o.Input, raw, 0o666))
	_, err = stream.Run(t.Context(), task, o)
	require.NoError(t, err)

	o.Freeze = true
	s, err := stream.NewStepper(t.Context(), task, o)
	require.NoError(t, err)
	defer s.Close()
	out := make([]float32, len(in))
	_, err = s.Step(t.Context(), in, out)
	require.NoError(t, err)
	got, err := binary.Append(nil, binary.LittleEndian, out)
	require.NoError(t, err)

	for _, o.Freeze = range []bool{true, false} {
		_, err = stream.Run(t.Context(), task, o)
		require.NoError(t, err)
		written, err := os.ReadFile(o.Output)
		require.NoError(t, err)
		assert.Equal(t, o.Freeze, bytes.Equal(written, got))
	}
}
