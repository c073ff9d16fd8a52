package main

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// rows steps until no row is left, or until a lane needs a reset.
func (k *kernel) rows() {
	if k.prefetches() {
		k.when(is("Cold", 1), k.prefetchVectors)
	}
	k.loop(func(leaveIf func(condition)) {
		k.step()
		k.increase("Row", 1)
		k.increase("Left", -1)
		health := k.load(k.local(layout.Health))
		leaveIf(anyOf(k.compare(health, unordered, health)))
		leaveIf(is("Left", 0))
	})
}

func (k *kernel) step() {
	k.comment("Age the delay lines, and read this row's samples.")
	k.increase("Newest", -1)
	k.readTarget()
	k.feedInputs()

	k.branch(is("Centred", 1), k.predictCentred, func() {
		k.comment("The forecast is for a later row. The model learns from the taps of this one.")
		k.predict(k.past(k.history(), "Newer"))
		k.queueForecast(k.local(layout.Prediction))
		k.when(isNot("Newer", 0), func() { k.predict(k.history()) })
	})
	k.when(is("Learning", 1), func() {
		k.branch(is("Centred", 1), k.addToMeans, k.fixedTerms)
		k.update()
		k.when(is("Centred", 1), k.smooth)
	})
	k.when(is("WantsDeviations", 1), k.reportDeviation)
	k.finish(k.feedTarget())
}

func (k *kernel) update() {
	if k.along != nil {
		// Only a filter with a matrix counts as large.
		k.updateWithMatrix()
		return
	}
	k.branch(is("HasMatrix", 1), k.updateWithMatrix, k.gradient)
}

// readTarget sets Target to d, or to NaN where the sample is missing.
func (k *kernel) readTarget() {
	sample := k.load(k.column(k.row(), layout.Samples))
	k.store(k.local(layout.Target), k.add(k.calibrate(sample, k.target()), k.sub(sample, sample)))
}

// present is the lanes that have a target.
func (k *kernel) present() mask {
	d := k.load(k.local(layout.Target))
	return k.compare(d, equal, d)
}

// missing is the other lanes.
func (k *kernel) missing() mask {
	d := k.load(k.local(layout.Target))
	return k.compare(d, unordered, d)
}

// error is d − y, and 0 where the target is missing.
func (k *kernel) error() vec {
	return k.keep(k.present(), k.sub(k.local(layout.Target), k.local(layout.Prediction)))
}

// readFeatures sets X and Z from the taps in a history, and points to X.
func (k *kernel) readFeatures(history pointer) pointer {
	x, places := k.past(k.scratch, "X"), k.slice("TapPlaces")
	oneByOne := func() {
		k.eachSlot("Taps", func(j index) { k.store(k.slot(x, 0).plus(j), k.slot(history, 0).plus(k.nextPlace(places))) })
	}
	if k.along == nil {
		oneByOne()
	} else {
		k.branch(is("Consecutive", 0), oneByOne, func() {
			first := k.pointTo(k.slot(history, 0).plus(k.nextPlace(places)))
			k.eachWhole("Taps", func(j index) { k.store(k.whole(x, 0).plus(j), k.whole(first, 0).plus(j)) })
		})
	}
	k.features(x)
	return x
}

// predict sets X, Z, Prediction and Health from the taps in a history.
func (k *kernel) predict(history pointer) {
	x := k.readFeatures(history)
	y := k.dot(k.past(k.group, "W"), k.pointTo(k.local(layout.Z)))
	k.store(k.local(layout.Health), k.sub(y, y))
	y = k.keep(k.finite(y), y)
	k.when(is("Change", 1), func() { k.assign(y, k.add(y, k.slot(x, 0))) })
	k.store(k.local(layout.Prediction), k.limited(y))
}

// queueForecast puts a prediction, in the signal's units, at the front of the forecasts.
func (k *kernel) queueForecast(y value) {
	target, centre := k.target(), k.zero()
	k.when(isNot("Finish", int(backend.Explained)), func() { k.assign(centre, k.slot(target, layout.Centre)) })
	forecast := k.fma(y, k.slot(target, layout.Scale), centre)
	k.store(k.slot(k.history(), 0).plus(k.slots("Forecasts")), k.within(forecast, math.MaxFloat32))
}

func (k *kernel) reportDeviation() {
	target := k.target()
	deviation := k.mul(k.sqrt(k.slot(target, layout.Variance)), k.slot(target, layout.Scale))
	k.store(k.column(k.row(), layout.Deviations), k.min(deviation, k.constant(math.MaxFloat32)))
}

// finish writes the job's output.
func (k *kernel) finish(impulse mask) {
	k.comment("The output")
	row := k.row()
	sample, out := k.column(row, layout.Samples), k.load(k.slot(k.history(), 0).plus(k.slots("Due")))
	k.when(is("Finish", int(backend.Repaired)), func() {
		k.assign(out, k.choose(impulse, out, k.choose(k.present(), sample, out)))
	})
	k.when(is("Finish", int(backend.Residual)), func() {
		// sample − sample is NaN at a gap, and otherwise 0.
		k.assign(out, k.add(k.within(k.sub(sample, out), math.MaxFloat32), k.sub(sample, sample)))
	})
	k.store(k.column(row, layout.Out), out)
}
