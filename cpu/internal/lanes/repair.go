package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

type channel = *[layout.ChannelSlots]float32

func (c *portable) calibrate(sample float32, ch channel) (u float32, present bool) {
	return flush(clamp((sample-ch[layout.Centre])*ch[layout.Gain], c.Scratch[layout.Limit])), finite(sample)
}

// judge adds a squared error to a channel's gauge, or if the sample is missing only lengthens its run.
// It returns whether the error is an impulse, and L².
func (c *portable) judge(ch channel, squared float32, present bool, floor float32) (impulse bool, bound float32) {
	bound, run := c.Group[layout.Threshold]*ch[layout.Variance], ch[layout.Run]
	if !present {
		if run < backend.MaxRun {
			ch[layout.Run]++
		}
		return false, bound
	}
	most := float32(backend.MaxRun)
	if squared > backend.GrossSquare {
		most = backend.SpentRun
	}
	if ch[layout.Run]++; run+1 >= backend.MaxRun {
		ch[layout.Run] = most
	}
	if squared <= bound {
		ch[layout.Run] = 0
	}
	counted := min(squared, bound)
	if impulse = squared > bound && run < most; impulse {
		counted *= backend.ImpulseShare
	}
	ch[layout.Variance] = max((1-backend.GaugeRate)*ch[layout.Variance]+backend.GaugeRate*counted, floor)
	return impulse, bound
}

func (c *portable) feedInput(k int, sample float32) {
	ch, line := c.channel(1+k), c.Group[c.Line+k*c.Depth:][:c.Depth]
	u, present := c.calibrate(sample, ch)
	jump := u - line[0]
	if impulse, _ := c.judge(ch, jump*jump, present, backend.JumpFloor); impulse || !present {
		u = line[0]
	}
	push(line, u)
}

func (c *portable) feedTarget(d, y float32, present bool) (score float32) {
	ch, held, e := c.channel(0), &c.Group[layout.Held], d-y
	variance := ch[layout.Variance]
	if impulse, bound := c.judge(ch, e*e, present, backend.ErrorFloor); impulse {
		d, score = y+bound/e, e*e/variance
	}
	if present {
		*held = d
	} else {
		d = flush(min(max(y, *held-backend.GapReach), *held+backend.GapReach))
	}
	push(c.Group[c.Line:][:c.Depth], d)
	return score
}

func push(line []float32, v float32) {
	copy(line[1:], line)
	line[0] = v
}
