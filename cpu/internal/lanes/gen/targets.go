package main

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// The twin of reference.Targets, with a target in each lane. All lanes load a run's numbers alike.

type targetKernel struct{ *kernel }

func targets(m machine) targetKernel { return targetKernel{across(m)} }

// inRun points the number of float32s in a field past the run's start.
func (k targetKernel) inRun(field string) pointer {
	return k.pointTo(memory{base: k.slice("Run"), index: k.distance(field, 1)})
}

// chunk reaches some rows of a run.
type chunk struct {
	*kernel
	// slots is the distance of the first from the run's start, where each row has a slot.
	slots index
}

// local is row u of a vector in the scratch.
func (c chunk) local(vector, u int) memory { return c.kernel.local(vector + u).plus(c.slots) }

// eachChunk runs body for each chunk of rows, and moves the given pointers along the vectors of a run.
func (k targetKernel) eachChunk(body func(chunk), alongRun ...pointer) {
	k.each(k.distance("Chunks", layout.Chunk*k.lanes()), layout.Chunk*k.lanes(), func(i index) {
		body(chunk{k.kernel, i})
		for _, p := range alongRun {
			k.advance(p, layout.Chunk)
		}
	})
}

// eachRow is eachChunk, one row at a time.
func (k targetKernel) eachRow(body func(c chunk, u int), alongRun ...pointer) {
	k.eachChunk(func(c chunk) {
		for u := range layout.Chunk {
			body(c, u)
		}
	}, alongRun...)
}

// eachWeight runs body with the place of each of so many weights, and its vector among those from first on.
func (k targetKernel) eachWeight(count string, first pointer, body func(i index, vector pointer)) {
	vector := k.pointTo(memory{base: first})
	k.eachSlot(count, func(i index) {
		body(i, vector)
		k.advance(vector, leak.RunRows)
	})
}

// explained returns w·z for some consecutive rows.
func (k targetKernel) explained(weights pointer, count string, features pointer, rows int) sum {
	sums := k.newSum(rows)
	k.eachWeight(count, features, func(i index, z pointer) {
		w := k.load(k.slot(weights, 0).plus(i))
		for u, s := range sums {
			k.addProduct(s, w, scalar(z, u))
		}
	})
	return sums
}

// subtract leaves the outputs of the rows from FirstRow on in Results.
func (k targetKernel) subtract() {
	mix, fades := k.past(k.group, "MixAt"), k.slice("Fades")
	features := k.pointTo(scalar(k.slice("Run"), leak.FeaturesAt))
	base := k.load(k.state(leak.BaseAt))
	k.eachChunk(func(c chunk) {
		for u, y := range k.explained(mix, "MixCount", features, layout.Chunk) {
			c.store(c.local(layout.Results, u), k.fma(k.state(leak.CarryAt), scalar(fades, u), k.add(y, base)))
		}
	}, features, fades)
	k.between(k.slots("FirstRow"), k.slots("EndRow"), k.lanes(), func(row index) {
		result := k.local(layout.Results).plus(row)
		k.store(result, k.subtractSafely(k.state(leak.SamplesAt).plus(row), result))
	})
}

// beginLesson is newLesson, and also sets the power of doing nothing.
func (k targetKernel) beginLesson() {
	taught := k.pointTo(scalar(k.slice("Run"), leak.TaughtAt))
	last, count := k.zero(), k.zero()
	k.eachRow(func(c chunk, u int) {
		sample := k.state(leak.SamplesAt + u).plus(c.slots)
		present := k.keep(k.finite(sample), k.load(scalar(taught, u)))
		k.assign(last, k.choose(k.compare(present, greater, k.zero()), k.within(sample, bound.Greatest), last))
		k.store(c.local(layout.Centred, u), last)
		k.store(c.local(layout.Present, u), present)
		k.assign(count, k.add(count, present))
	}, taught)

	perCount, total := k.div(k.one(), k.atLeast(count, 1)), k.newSum(2)
	k.eachRow(func(c chunk, u int) {
		sample := k.sub(c.local(layout.Centred, u), last)
		k.store(c.local(layout.Centred, u), sample)
		k.addProduct(total.part(u), sample, c.local(layout.Present, u))
	})
	mean, sizes := k.mul(k.total(total), perCount), k.newSum(2)
	k.eachRow(func(c chunk, u int) {
		sample := k.mul(k.sub(c.local(layout.Centred, u), mean), c.local(layout.Present, u))
		k.store(c.local(layout.Centred, u), sample)
		k.addProduct(sizes.part(u), k.abs(sample), perCount)
	})

	spread := k.total(sizes)
	moved := k.keep(k.compare(k.constant(bound.Least), atMost, spread), k.one())
	moved = k.choose(k.holdsJump(), k.zero(), moved)
	perSpread := k.div(moved, k.atLeast(spread, bound.Least))
	k.store(k.local(layout.Counted), k.mul(count, moved))
	k.store(k.local(layout.PerSpread), perSpread)
	before, power, greatest := k.zero(), k.newSum(2), k.constant(leak.GreatestSquare)
	k.eachRow(func(c chunk, u int) {
		present := k.mul(moved, c.local(layout.Present, u))
		k.store(c.local(layout.Present, u), present)
		k.store(c.local(layout.Paired, u), k.mul(present, before))
		k.assign(before, present)
		k.addSquare(power.part(u), k.mul(perSpread, c.local(layout.Centred, u)), greatest)
	})
	k.store(k.local(layout.Scoring+layout.Score), k.total(power))
}

// addSquare adds e² to a sum, or else the greatest that it may, as for a NaN.
func (k targetKernel) addSquare(sum, e, greatest vec) {
	k.assign(sum, k.add(sum, k.min(k.square(e), greatest)))
}

// learn scores one candidate, and moves its weights.
func (k targetKernel) learn() {
	mean, size := k.errors(), k.zero()
	k.branch(is("Steps", 1), func() { k.assign(size, k.measure(mean, true)) }, func() { k.assign(size, k.measure(mean, false)) })

	lesson := k.inRun("LessonAt")
	usualAt := k.state(leak.StandingsAt + leak.SizeAt).plus(k.slots("StandingAt"))
	usual := k.choose(k.compare(usualAt, less, k.constant(bound.Least)), size, usualAt)
	presence := k.mul(k.load(k.local(layout.Counted)), scalar(k.slice("Run"), leak.PerTaughtAt))
	haste := k.haste(presence, lesson)
	rate := k.mul(k.mul(haste, presence), scalar(lesson, leak.SizeRateAt))
	k.addProduct(usual, rate, k.sub(k.min(size, k.times(leak.SizeGrowth, usual)), usual))
	k.store(usualAt, k.keep(k.finite(size), usual))
	perGamma := k.div(scalar(lesson, leak.NarrownessAt), k.atLeast(usual, bound.Least))
	loudness := k.times(leak.LoudRun, k.square(k.square(k.mul(size, perGamma))))
	k.changes(perGamma, k.add(loudness, k.one()), k.pointTo(scalar(lesson, leak.GainsAt)))

	sound, weights, changes := k.finite(size), k.past(k.group, "WeightsAt"), k.slice("Changes")
	k.eachSlot("WeightCount", func(i index) {
		w, change := k.slot(weights, 0).plus(i), k.slot(changes, 0).plus(i)
		k.store(w, k.keep(sound, k.fma(haste, change, w)))
		k.store(change, k.zero())
	})
}

// haste moves the candidate's Missed, and returns what its gains are multiplied by.
func (k targetKernel) haste(presence vec, lesson pointer) vec {
	missedAt := k.state(leak.StandingsAt + leak.MissedAt).plus(k.slots("StandingAt"))
	missed := k.flush(k.fma(k.sub(k.sub(k.one(), presence), missedAt), scalar(lesson, leak.SizeRateAt), missedAt))
	k.store(missedAt, missed)
	return k.min(k.div(k.one(), k.atLeast(k.sub(k.one(), missed), bound.Least)), scalar(lesson, leak.GreatestHasteAt))
}

// errors sets Errors, and returns their mean.
func (k targetKernel) errors() vec {
	weights, features, total := k.past(k.group, "WeightsAt"), k.inRun("FeaturesAt"), k.newSum(2)
	k.eachChunk(func(c chunk) {
		for u, y := range k.explained(weights, "WeightCount", features, layout.Chunk) {
			e := k.sub(c.local(layout.Centred, u), y)
			k.store(c.local(layout.Errors, u), e)
			k.addProduct(total.part(u), e, c.local(layout.Present, u))
		}
	}, features)
	return k.div(k.total(total), k.atLeast(k.local(layout.Counted), 1))
}

// measure centres the errors and scores their power. It leaves those to learn from, and returns their size.
func (k targetKernel) measure(mean vec, steps bool) vec {
	leverage := k.pointTo(scalar(k.inRun("LessonAt"), leak.LeverageAt))
	perSpread, power, size := k.load(k.local(layout.PerSpread)), k.newSum(2), k.newSum(2)
	greatest := k.constant(leak.GreatestSquare)
	var before vec
	if steps {
		before = k.zero()
	}
	k.eachRow(func(c chunk, u int) {
		e := k.mul(k.sub(c.local(layout.Errors, u), mean), c.local(layout.Present, u))
		k.addSquare(power.part(u), k.mul(e, perSpread), greatest)
		if steps {
			step := k.mul(k.sub(e, before), c.local(layout.Paired, u))
			k.assign(before, e)
			e = step
		}
		k.store(c.local(layout.Errors, u), e)
		k.addProduct(size.part(u), k.abs(e), scalar(leverage, u))
	}, leverage)
	k.store(k.local(layout.Scoring+layout.Score).plus(k.slots("StandingAt")), k.total(power))
	return k.total(size)
}

// changes adds G ψ(e) to Changes, which holds zeros. Added to a weight row by row, it would be lost in rounding.
func (k targetKernel) changes(perGamma, leastDivisor vec, gains pointer) {
	changes := k.slice("Changes")
	k.eachChunk(func(c chunk) {
		influences := make([]vec, layout.Chunk)
		for u := range influences {
			scaled := k.mul(perGamma, c.local(layout.Errors, u))
			influences[u] = k.div(c.local(layout.Errors, u), k.fma(scaled, scaled, leastDivisor))
		}
		k.eachWeight("WeightCount", gains, func(i index, gain pointer) {
			change := k.load(k.slot(changes, 0).plus(i))
			for u, influence := range influences {
				k.addProduct(change, influence, scalar(gain, u))
			}
			k.store(k.slot(changes, 0).plus(i), change)
		})
	}, gains)
}
