package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage/hum"
)

// humStage removes mains hum from every channel, on the host, before the filters see them.
type humStage struct {
	*hum.Canceller
	pool     *pool.Pool
	channels int
	// block is the one in hand. priming says that it is a recording's first rows, to start from.
	block   hum.Block
	priming bool
}

// humChannelsPerJob fill a cache line of each row.
const humChannelsPerJob = 16

func (p *plan) checkMains() error {
	c := &p.config
	hasModels := func(r recipe) bool { return len(r.models) > 0 }
	switch {
	case c.Mains == 0:
		return nil
	case c.Job != Cancel:
		return &SettingError{Field: "Mains", problem: fmt.Sprintf("the %s job takes no $Mains", c.Job)}
	case !(c.SampleRate > 0):
		return &SettingError{Field: "SampleRate", problem: "$Mains needs the $SampleRate"}
	case !(c.Mains >= hum.LowestFrequency*c.SampleRate && c.Mains < c.SampleRate/2):
		return &SettingError{"Mains", fmt.Sprint(c.Mains), fmt.Sprintf("at a $SampleRate of %g it must be at least %g and under %g",
			c.SampleRate, hum.LowestFrequency*c.SampleRate, c.SampleRate/2)}
	case slices.ContainsFunc(p.recipes, hasModels) && slices.ContainsFunc(p.recipes, func(r recipe) bool { return !hasModels(r) }):
		return errors.New("some filters have Inputs and some have none; with Mains, give all of them Inputs, or none")
	case c.Delay > 0 && !hasModels(p.recipes[0]):
		return &SettingError{Field: "Delay", problem: "the filters have no Inputs, which $Delay needs"}
	}
	return nil
}

func (b *Bank) startHum() error {
	if b.config.Mains == 0 {
		return nil
	}
	frequency := b.config.Mains / b.config.SampleRate
	if err := checkMemory(hum.Bytes(b.config.Channels, frequency), len(b.wires)); err != nil {
		return err
	}
	canceller, err := hum.New(b.config.Channels, frequency)
	if err != nil {
		return err
	}
	h := &humStage{Canceller: canceller, channels: b.config.Channels}
	h.pool = pool.New(min(b.config.threads(), h.jobs()), func(_, job int) {
		from, to := job*humChannelsPerJob, min((job+1)*humChannelsPerJob, h.channels)
		if h.priming {
			h.Prime(h.block, from, to)
		} else {
			h.Step(h.block, from, to)
		}
	})
	b.hum = h
	return nil
}

func (h *humStage) jobs() int { return (h.channels + humChannelsPerJob - 1) / humChannelsPerJob }

// remove returns some rows without their hum. They are valid until the next call.
func (h *humStage) remove(in []float32, lengths []int) []float32 {
	h.block.Out = slices.Grow(h.block.Out[:0], len(in))[:len(in)]
	h.run(in, lengths, false)
	return h.block.Out
}

func (h *humStage) run(in []float32, lengths []int, priming bool) {
	h.block.In, h.block.Lengths, h.priming = in, lengths, priming
	h.pool.Run(h.jobs())
	h.block.In, h.block.Lengths = nil, nil
}

// copyTargets fills out with each filter's target.
func (b *Bank) copyTargets(out, in []float32) {
	for ; len(in) > 0; in, out = in[b.config.Channels:], out[len(b.wires):] {
		for i := range b.wires {
			out[i] = in[b.wires[i].Target]
		}
	}
}
