package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

func (k *kernel) calibrate(sample vec, channel reg.Register) vec {
	u := k.mul(k.sub(sample, k.slot(channel, layout.Centre)), k.slot(channel, layout.Gain))
	return k.clamp(u, k.local(layout.MinusLimit), k.local(layout.Limit))
}

// judge adds a squared error to a channel's gauge in the lanes that are present, and lengthens the run in
// the others. It returns the lanes that hold an impulse, and L².
func (k *kernel) judge(channel reg.Register, squared vec, present mask, floor int) (mask, vec) {
	variance, run := k.slot(channel, layout.Variance), k.slot(channel, layout.Run)
	bound := k.mul(k.state(layout.Threshold), variance)
	outlier := k.both(present, k.compare(squared, greater, bound))
	mild := k.compare(squared, atMost, k.local(layout.GrossSquare))
	most := k.choose(mild, k.local(layout.MaxRun), k.local(layout.SpentRun))
	most = k.choose(present, most, k.max(k.load(run), k.local(layout.MaxRun)))
	impulse := k.both(outlier, k.compare(run, less, most))

	longer := k.add(run, k.local(layout.One))
	longer = k.choose(k.compare(longer, less, k.local(layout.MaxRun)), longer, most)
	k.store(run, k.choose(present, k.keep(outlier, longer), longer))
	next := k.mul(k.local(layout.GaugeKeep), variance)
	k.addProduct(next, k.choose(impulse, k.mul(bound, k.local(layout.ImpulseShare)), k.min(squared, bound)), k.local(layout.GaugeRate))
	k.store(variance, k.choose(present, k.max(next, k.local(floor)), variance))
	return impulse, bound
}

func (k *kernel) feedInputs(in reg.Register) {
	channel, line := k.address(k.state(layout.Channels)), k.past(k.group, "Line")
	k.repeat(k.field("Sources"), func() {
		k.advance(in, 1)
		k.advance(channel, layout.ChannelSlots)
		sample, newest := k.load(k.slot(in, 0)), k.load(k.slot(line, 0))
		present, u := k.finite(sample), k.calibrate(sample, channel)
		jump := k.sub(u, newest)
		impulse, _ := k.judge(channel, k.mul(jump, jump), present, layout.JumpFloor)
		k.push(line, k.choose(impulse, newest, k.choose(present, u, newest)))
	})
}

func (k *kernel) feedTarget() {
	Comment("Repair the delay line.")
	y, held, reach := k.local(layout.Prediction), k.state(layout.Held), k.local(layout.GapReach)
	present, e := k.present(), k.error()
	squared := k.mul(e, e)
	score := k.div(squared, k.state(layout.Channels+layout.Variance))
	impulse, bound := k.judge(k.address(k.state(layout.Channels)), squared, present, layout.ErrorFloor)
	k.store(k.thisRow("Scores"), k.keep(impulse, score))

	d := k.choose(impulse, k.add(k.div(bound, e), y), k.local(layout.Target))
	standIn := k.clamp(y, k.sub(held, reach), k.add(held, reach))
	k.store(held, k.choose(present, d, held))
	k.push(k.past(k.group, "Line"), k.choose(present, d, standIn))
}

// push puts v at the front of a delay line, and leaves line pointing just past it.
func (k *kernel) push(line reg.Register, v vec) {
	k.repeat(k.field("Depth"), func() {
		displaced := k.load(k.slot(line, 0))
		k.store(k.slot(line, 0), v)
		VMOVAPS(displaced, v)
		k.advance(line, 1)
	})
}
