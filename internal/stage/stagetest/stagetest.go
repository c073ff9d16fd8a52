// Package stagetest drives one stage as a bank would, for that stage's tests.
package stagetest

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/stage"
)

// Recording is rows × channels, which come in frames of random lengths.
type Recording struct {
	In       []float32
	Channels int
	// Seed picks the lengths.
	Seed uint64
	// Breaks are the rows that follow a break.
	Breaks []int
}

// Pass is a stage.Pass over the recording. Its frames have no planes.
func (r Recording) Pass(_ context.Context, rows int64, visit func(*stage.Frame) error) error {
	const longestFrame = 400
	rng, end := rand.New(rand.NewPCG(r.Seed, 0)), int(min(rows, int64(len(r.In)/r.Channels)))
	for from, to := 0, 0; from < end; from = to {
		to = min(from+1+rng.IntN(longestFrame), end)
		for _, row := range r.Breaks {
			if row > from {
				to = min(to, row)
			}
		}
		f := &stage.Frame{In: r.In[from*r.Channels : to*r.Channels], AfterBreak: slices.Contains(r.Breaks, from)}
		f.Begin(r.Channels)
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

// Inputs runs a whole pass, and returns the rows that it leaves for later stages.
func Inputs(t testing.TB, pass stage.Pass) (rows []float32) {
	require.NoError(t, pass(t.Context(), stage.AllRows, func(f *stage.Frame) error {
		rows = append(rows, f.Input()...)
		return nil
	}))
	return rows
}

// Copy saves a part of one stage, and loads it into another.
func Copy(t testing.TB, from, to stage.Stage, part stage.Part) {
	var saved bytes.Buffer
	var keys []stage.Key
	w := &stage.Writer{Writer: records.NewWriter(&saved), Begin: func(key stage.Key) { keys = append(keys, key) }}
	require.NoError(t, from.Save(w, part))
	require.NoError(t, w.Flush())
	r := records.NewReader(&saved)
	for _, key := range keys {
		r.Next()
		require.NoError(t, to.Load(&stage.Record{Reader: r, Key: key, Format: 3}))
	}
	require.NoError(t, r.Finish())
	if settler, ok := to.(stage.Settler); ok {
		require.NoError(t, settler.Settle())
	}
}
