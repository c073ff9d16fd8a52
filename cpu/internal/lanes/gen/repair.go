package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

func (k *kernel) calibrate(sample vec, source pointer) vec {
	return k.flush(k.limited(k.mul(k.sub(sample, k.slot(source, layout.Centre)), k.slot(source, layout.Gain))))
}

// judge adds a squared error to a source's gauge in the lanes that are present, and lengthens the run in
// the others. It returns the lanes that hold an impulse, and L².
func (k *kernel) judge(source pointer, squared vec, present mask, floor float32) (mask, vec) {
	variance, run := k.slot(source, layout.Variance), k.slot(source, layout.Run)
	bound := k.mul(k.state(layout.Threshold), variance)
	outlier := k.both(present, k.compare(squared, greater, bound))
	mild, maxRun := k.compare(squared, atMost, k.constant(backend.GrossSquare)), k.constant(backend.MaxRun)
	most := k.choose(mild, maxRun, k.constant(backend.SpentRun))
	most = k.choose(present, most, k.max(run, maxRun))
	impulse := k.both(outlier, k.compare(run, less, most))

	longer := k.add(run, k.one())
	longer = k.choose(k.compare(longer, less, maxRun), longer, most)
	k.store(run, k.choose(present, k.keep(outlier, longer), longer))

	counted := k.choose(impulse, k.mul(bound, k.constant(backend.ImpulseShare)), k.min(squared, bound))
	next := k.fma(counted, k.constant(backend.GaugeRate), k.mul(k.constant(1-backend.GaugeRate), variance))
	k.store(variance, k.choose(present, k.max(next, k.constant(floor)), variance))
	return impulse, bound
}

// feedInputs puts each input's sample at the front of its line. A gap or a spike repeats the newest value.
func (k *kernel) feedInputs() {
	row, source, history, places := k.row(), k.target(), k.history(), k.slice("LinePlaces")
	k.repeat("Inputs", func() {
		k.skip(row, layout.TileStride)
		k.skip(source, layout.SourceSlots)
		line := k.nextPlace(places)
		sample, newest := k.load(k.column(row, layout.Samples)), k.load(k.slot(history, 1).plus(line))
		present, u := k.finite(sample), k.calibrate(sample, source)
		jump := k.sub(u, newest)
		impulse, _ := k.judge(source, k.mul(jump, jump), present, backend.JumpFloor)
		k.store(k.slot(history, 0).plus(line), k.choose(impulse, newest, k.choose(present, u, newest)))
	})
}

// feedTarget puts the target at the front of its line, and returns the lanes in which it is an impulse.
// A gap gets the prediction y, and an impulse gets y + L²/e.
func (k *kernel) feedTarget() mask {
	k.comment("Repair the delay line.")
	target, present, e := k.target(), k.present(), k.error()
	squared, variance := k.mul(e, e), k.load(k.slot(target, layout.Variance))
	impulse, bound := k.judge(target, squared, present, backend.ErrorFloor)
	k.when(is("WantsScores", 1), func() {
		score := k.sqrt(k.div(squared, variance))
		k.store(k.column(k.row(), layout.Scores), k.keep(impulse, score))
	})

	y, held, reach := k.local(layout.Prediction), k.slot(target, layout.Held-layout.Sources), k.local(layout.Reach)
	d := k.choose(impulse, k.add(k.div(bound, e), y), k.local(layout.Target))
	standIn := k.flush(k.clamp(y, k.sub(held, reach), k.add(held, reach)))
	k.store(held, k.choose(present, d, held))
	k.store(k.slot(k.history(), 0), k.choose(present, d, standIn))
	return impulse
}
