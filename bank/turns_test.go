package bank_test

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
)

func TestAStepDoesNotWaitForASavesWriter(t *testing.T) {
	// The checkpoint is several megabytes, and so more than any buffer on its way.
	in := tones(20, 400)
	b := open(t, bank.Config{Channels: 400, Runtime: onCPU}, nil)
	step(t, b, in)
	want := save(t, b)

	r, w := io.Pipe()
	go func() { w.CloseWithError(b.Save(w)) }()
	first := make([]byte, 1)
	_, err := r.Read(first)
	require.NoError(t, err)
	step(t, b, in)
	rest, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, append(first, rest...)))

	r, w = io.Pipe()
	r.Close()
	require.ErrorIs(t, b.Save(w), io.ErrClosedPipe)
	step(t, b, in)
}

// stalled is a source that keeps its bank busy until it is released.
type stalled struct{ entered, released chan struct{} }

func (s stalled) Rewind() error {
	close(s.entered)
	<-s.released
	return io.ErrClosedPipe
}

func (stalled) Read() (bank.Block, error) { return bank.Block{}, io.EOF }

func TestAStepThatWaitsHonoursItsContext(t *testing.T) {
	b := open(t, wirings(onCPU)["cancel"], nil)
	source, done := stalled{make(chan struct{}), make(chan struct{})}, make(chan error)
	go func() { done <- b.Offline(t.Context(), source, nil) }()
	<-source.entered

	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	require.ErrorIs(t, b.Step(ctx, make([]float32, 4), make([]float32, 3)), context.Canceled)
	close(source.released)
	require.ErrorIs(t, <-done, io.ErrClosedPipe)
	assert.Zero(t, b.Samples())
}

func TestASaveIsRefusedWhileARunHasTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	b, f := open(t, bank.Config{Channels: 1}, nil), openFleet(t, bank.Config{})
	unlock, err := atomicfile.Lock(path)
	require.NoError(t, err)
	require.ErrorIs(t, b.SaveFile(path), atomicfile.ErrLocked)
	require.ErrorIs(t, f.SaveFile(path), atomicfile.ErrLocked)
	unlock()
	require.NoError(t, b.SaveFile(path))
}
