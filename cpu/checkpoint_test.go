package cpu_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/conformance"
)

var (
	peer    = flag.String("peer", os.Args[0], "the `command` that runs these tests for another architecture")
	peerSet = flag.String("peer-set", cpu.InstructionSets()[0], "the instruction `set` that the peer should use by default")
	asPeer  = flag.Bool("as-peer", false, "run the leg on standard input, in place of the tests")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if !*asPeer {
		m.Run()
		return
	}
	var l leg
	if err := gob.NewDecoder(os.Stdin).Decode(&l); err != nil {
		log.Fatal(err)
	}
	if err := l.run(); err != nil {
		log.Fatal(err)
	}
	if err := gob.NewEncoder(os.Stdout).Encode(l); err != nil {
		log.Fatal(err)
	}
}

// leg is a part of a run, from one checkpoint to the next.
type leg struct {
	Checkpoint []byte
	In, Out    []float32
	// Detail names the instruction set that it ran on.
	Detail string
}

func (l *leg) run() error {
	b, err := bank.Load(bytes.NewReader(l.Checkpoint), bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.CPU}})
	if err != nil {
		return err
	}
	defer b.Close()
	c := b.Config()
	l.Out, l.Detail = make([]float32, len(l.In)/c.Channels*len(c.Filters)), b.Info().Detail
	if err := b.Step(context.Background(), l.In, l.Out); err != nil {
		return err
	}
	var saved bytes.Buffer
	err = b.Save(&saved)
	l.Checkpoint = saved.Bytes()
	return err
}

func (l *leg) runOnPeer(t *testing.T) {
	var request bytes.Buffer
	require.NoError(t, gob.NewEncoder(&request).Encode(l))
	words := append(strings.Fields(*peer), "-as-peer")
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Stdin, command.Stderr = &request, os.Stderr
	reply, err := command.Output()
	require.NoError(t, err)
	require.NoError(t, gob.NewDecoder(bytes.NewReader(reply)).Decode(l))
	require.Contains(t, l.Detail, *peerSet)
}

// The middle third of a run is done by another process: NEON under qemu in make test-neon, and otherwise this
// same program. The vector kernels round alike, so plain filters must give the bits of a run that never moved.
// Arbiters are Go, whose compiler fuses multiply-adds on arm64 alone, and may differ by rounding.
func TestCheckpointMovesToAPeerAndBack(t *testing.T) {
	const channels, rows = 6, 75
	rng, in := rand.New(rand.NewPCG(1, 1)), make([]float32, 3*rows*channels)
	for i := range in {
		in[i] = float32(conformance.Live(i/channels+i%channels, rng.NormFloat64()))
	}
	for at := rows * channels; at < len(in); at += 101 {
		in[at], in[at-50] = 30, float32(math.NaN())
	}

	for name, config := range map[string]bank.Config{
		"plain":     {Settings: bank.Settings{Plain: true}},
		"large":     {Settings: bank.Settings{Plain: true, Features: 450}, Filters: []bank.Filter{{Target: 1}}},
		"no matrix": {Settings: bank.Settings{Plain: true, Algorithm: bank.RFFMC}},
		"predict":   {},
		"cancel":    {Job: bank.Cancel, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}},
	} {
		t.Run(name, func(t *testing.T) {
			config.Channels, config.Backend = channels, bank.CPU
			start := newCheckpoint(t, config, in[:rows*channels])
			unmoved := leg{Checkpoint: start, In: in}
			require.NoError(t, unmoved.run())

			moved := leg{Checkpoint: start}
			var out []float32
			for third := range 3 {
				moved.In = in[third*rows*channels:][:rows*channels]
				if third == 1 {
					moved.runOnPeer(t)
				} else {
					require.NoError(t, moved.run())
				}
				out = append(out, moved.Out...)
			}

			tolerance := 1e-5
			if config.Plain {
				tolerance = 0
			}
			require.InDeltaSlice(t, unmoved.Out, out, tolerance)
		})
	}
}

func newCheckpoint(t *testing.T, config bank.Config, window []float32) []byte {
	b, err := bank.New(config)
	require.NoError(t, err)
	defer b.Close()
	require.NoError(t, b.Calibrate(window))
	var saved bytes.Buffer
	require.NoError(t, b.Save(&saved))
	return saved.Bytes()
}
