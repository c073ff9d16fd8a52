package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// centring is one of the scalars of a centred filter.
func (k *kernel) centring(i int) memory { return k.state(i).plus(k.slots("Centring")) }

// predictCentred leaves Z less its mean, sets Prediction and Health, and queues the smoothed weights' output.
func (k *kernel) predictCentred() {
	k.comment("A centred filter's prediction and output")
	k.readFeatures(k.history())
	z, mean := k.pointTo(k.local(layout.Z)), k.past(k.group, "Mean")
	w, smooth, anchor := k.past(k.group, "W"), k.past(k.group, "Smooth"), k.past(k.group, "Anchor")
	ofW, ofSmooth := k.newSum(2), k.newSum(2)
	k.eachFeature(func(u int, at element) {
		raw := k.load(at(z))
		centred := k.flush(k.sub(raw, at(mean)))
		k.store(at(z), centred)
		k.addProduct(ofW.part(u), centred, at(w))
		k.addProduct(ofSmooth.part(u), k.sub(raw, at(anchor)), at(smooth))
	})
	targetMean := k.load(k.centring(layout.TargetMean))
	y, out := k.add(k.total(ofW), targetMean), k.total(ofSmooth)
	k.when(isNot("Finish", int(backend.Explained)), func() { k.assign(out, k.add(out, targetMean)) })
	both := k.add(y, out)
	healthy := k.finite(both)
	k.store(k.local(layout.Health), k.sub(both, both))
	k.store(k.local(layout.Prediction), k.limited(k.keep(healthy, y)))
	k.queueForecast(k.limited(k.keep(healthy, out)))
}

// fixedTerms sets the terms of the step to the filter's settings.
func (k *kernel) fixedTerms() {
	k.store(k.local(layout.ForgetNow), k.state(layout.Forget))
	k.store(k.local(layout.GammaNow), k.state(layout.Gamma))
	k.store(k.local(layout.RidgeNow), k.state(layout.Ridge))
}

// addToMeans adds the row to the running means, and sets the terms of the step.
func (k *kernel) addToMeans() {
	k.comment("The running means")
	k.store(k.local(layout.Width), k.mul(k.sinceFirst(layout.Size), k.constant(backend.GammaSizes)))
	k.when(anyOf(k.first()), k.startMeans)
	z := k.pointTo(k.local(layout.Z))
	power := k.dot(z, z)
	leverage := k.add(k.div(power, k.min(k.add(k.centring(layout.Age), k.one()), k.constant(backend.Leverage))), k.one())
	k.adaptTerms(power, leverage)
	k.moveMeans(leverage)

	present, size := k.present(), k.sinceFirst(layout.Size)
	size = k.fma(k.sub(k.min(k.abs(k.error()), k.local(layout.Width)), size), k.constant(backend.ErrorSizeRate), size)
	size = k.max(size, k.constant(backend.SizeFloor))
	best := k.sinceFirst(layout.Best)
	update := func(scalar int, v vec) { k.store(k.centring(scalar), k.choose(present, v, k.centring(scalar))) }
	update(layout.Size, size)
	update(layout.Best, k.min(k.fma(best, k.state(layout.Recovery), best), size))
	update(layout.Age, k.min(k.add(k.centring(layout.Age), k.one()), k.constant(backend.OldestAge)))
}

// started is the lanes that have learned from a sample before.
func (k *kernel) started() mask { return k.compare(k.centring(layout.Age), greater, k.zero()) }

// sinceFirst reads a scalar that is 1 at the first sample.
func (k *kernel) sinceFirst(scalar int) vec {
	return k.choose(k.started(), k.centring(scalar), k.one())
}

// first is the lanes that have their first sample.
func (k *kernel) first() mask {
	return k.both(k.present(), k.compare(k.centring(layout.Age), equal, k.zero()))
}

// startMeans makes a first sample the means, and leaves nothing of it to learn from.
func (k *kernel) startMeans() {
	first, targetMean := k.first(), k.centring(layout.TargetMean)
	k.store(targetMean, k.choose(first, k.within(k.local(layout.Target), backend.FirstReach), targetMean))
	z, mean := k.pointTo(k.local(layout.Z)), k.past(k.group, "Mean")
	k.eachFeature(func(_ int, at element) {
		k.store(at(mean), k.choose(first, k.within(at(z), backend.FirstReach), at(mean)))
		k.store(at(z), k.choose(first, k.zero(), at(z)))
	})
}

func (k *kernel) moveMeans(leverage vec) {
	age, e, width := k.load(k.centring(layout.Age)), k.error(), k.load(k.local(layout.Width))
	width = k.mul(width, width)
	share := k.max(k.div(k.one(), k.add(age, k.one())), k.state(layout.CentringRate))
	moving := k.both(k.present(), k.started())
	share = k.keep(moving, k.div(k.mul(share, width), k.mul(k.fma(e, e, width), k.sqrt(leverage))))
	targetMean := k.load(k.centring(layout.TargetMean))
	k.addProduct(targetMean, share, k.keep(moving, k.sub(k.local(layout.Target), targetMean)))
	k.store(k.centring(layout.TargetMean), k.flush(targetMean))

	haste := k.constant(backend.RestHaste)
	ofRest := k.keep(k.both(k.present(), k.compare(age, less, k.constant(backend.RestRows))), k.div(haste, k.add(age, haste)))
	z, mean, rest := k.pointTo(k.local(layout.Z)), k.past(k.group, "Mean"), k.past(k.group, "Rest")
	k.eachFeature(func(_ int, at element) {
		moved := k.flush(k.fma(share, at(z), at(mean)))
		k.store(at(mean), moved)
		k.store(at(rest), k.fma(ofRest, k.sub(moved, at(rest)), at(rest)))
	})
}

func (k *kernel) adaptTerms(power, leverage vec) {
	width, given := k.load(k.local(layout.Width)), k.load(k.state(layout.Gamma))
	gamma2 := k.choose(k.compare(given, greater, k.zero()), given, k.mul(width, width))
	k.store(k.local(layout.GammaNow), k.mul(gamma2, leverage))
	k.store(k.local(layout.RidgeNow), k.mul(k.add(power, k.constant(backend.RidgePower)), k.state(layout.Ridge)))
	stale := k.compare(k.sinceFirst(layout.Size), greater, k.mul(k.sinceFirst(layout.Best), k.constant(backend.StaleRatio)))
	k.store(k.local(layout.ForgetNow), k.fma(k.keep(stale, k.state(layout.Recovery)), k.constant(-2), k.state(layout.Forget)))
}

// smooth moves the smoothed weights towards w.
func (k *kernel) smooth() {
	share, w, smooth := k.keep(k.present(), k.state(layout.Smoothing)), k.past(k.group, "W"), k.past(k.group, "Smooth")
	k.eachFeature(func(_ int, at element) {
		k.store(at(smooth), k.flush(k.fma(share, k.sub(at(w), at(smooth)), at(smooth))))
	})
}
