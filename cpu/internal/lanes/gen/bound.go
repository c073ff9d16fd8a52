package main

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/bound"
)

// The twin of package bound, with a channel in each lane. Its state is the first slots of the group.

// bounded is one row's step of the bound.
type bounded struct {
	*kernel
	// present marks the lanes that have a sample. The others keep their state.
	present mask
}

func (b bounded) set(slot int, v value) {
	b.store(b.state(slot), b.choose(b.present, v, b.state(slot)))
}

// flushed is for portable Go, the only machine with denormals. Its own flush is for calibrated units.
func (k *kernel) flushed(v vec) vec {
	if k.lanes() > 1 {
		return v
	}
	return k.keep(k.compare(k.abs(v), greater, k.constant(bound.Least)), v)
}

func (k *kernel) times(factor float32, a value) vec { return k.mul(k.constant(factor), a) }

func (k *kernel) atLeast(a value, least float32) vec { return k.max(a, k.constant(least)) }

func (k *kernel) square(a vec) vec { return k.mul(a, a) }

// subtractSafely is State.Step.
func (k *kernel) subtractSafely(sample, estimate memory) vec {
	b := bounded{k, k.finite(sample)}
	believed := k.within(k.keep(k.finite(estimate), estimate), bound.Greatest)
	judged := k.within(sample, bound.Greatest)
	b.set(bound.OriginAt, k.choose(k.compare(k.state(bound.RowsAt), equal, k.zero()), judged, k.state(bound.OriginAt)))
	judged = k.sub(judged, k.state(bound.OriginAt))
	rows := k.min(k.add(k.one(), k.state(bound.RowsAt)), k.constant(1/bound.MeanRate))
	b.set(bound.RowsAt, rows)
	rate := k.div(k.one(), rows)

	taken := b.withoutNewWave(judged, believed)
	taken = b.withinCredit(judged, taken, rate)
	b.set(bound.LastAt, taken)
	b.follow(bound.LevelAt, judged, taken, k.atLeast(rate, bound.LevelRate))
	b.follow(bound.TrendAt, judged, taken, k.atLeast(rate, bound.TrendRate))
	b.follow(bound.MeanAt, judged, taken, rate)
	b.judgeSlowPart()
	b.moveOffset(believed, taken)
	// A sample less itself is NaN wherever it is not finite.
	return k.choose(b.present, k.within(k.sub(sample, taken), math.MaxFloat32), k.sub(sample, sample))
}

// distances returns those of the input and of the output from the Means at a slot.
func (b bounded) distances(means int, sample, taken value) (before, after vec) {
	before = b.sub(sample, b.state(means))
	return before, b.sub(before, b.sub(taken, b.state(means+1)))
}

func (b bounded) withoutNewWave(sample, estimate vec) vec {
	own := b.sub(sample, b.state(bound.LevelAt))
	wave := func(taken value) vec { return b.abs(b.sub(own, b.sub(taken, b.state(bound.LevelAt+1)))) }
	envelope := b.flushed(b.max(b.abs(own), b.times(bound.EnvelopeKeep, b.state(bound.EnvelopeAt))))
	b.set(bound.EnvelopeAt, envelope)
	last, usual := b.state(bound.LastAt), b.state(bound.UsualAt)
	jump := b.max(b.times(bound.JumpRatio, b.max(wave(last), b.abs(own))), b.times(bound.JumpUsuals, usual))
	tallest := b.min(b.times(bound.TallestWave, envelope), jump)
	taken := b.choose(b.compare(wave(last), atMost, tallest), last, b.state(bound.LevelAt+1))
	refusals := b.min(b.add(b.one(), b.state(bound.RefusalsAt)), b.constant(2))
	for _, better := range []vec{estimate, b.sub(estimate, b.state(bound.OffsetAt))} {
		safe := b.compare(wave(better), atMost, tallest)
		taken, refusals = b.choose(safe, better, taken), b.choose(safe, b.zero(), refusals)
	}
	b.set(bound.RefusalsAt, refusals)
	b.set(bound.UsualAt, b.flushed(b.fma(b.constant(bound.UsualRate), b.sub(wave(taken), usual), usual)))
	return taken
}

func (b bounded) withinCredit(sample, taken, rate vec) vec {
	before, after := b.distances(bound.MeanAt, sample, taken)
	faded := b.times(bound.PeakKeep, b.state(bound.PeakAt))
	peak := b.atLeast(b.max(b.abs(before), faded), bound.Least)
	b.set(bound.PeakAt, peak)
	perPeak := b.div(b.one(), peak)
	kept, added, weight := b.square(b.mul(faded, perPeak)), b.square(b.mul(before, perPeak)), b.sub(b.one(), rate)
	b.set(bound.SquaresAt, b.fma(weight, added, b.mul(kept, b.state(bound.SquaresAt))))
	credit, earned := b.mul(kept, b.state(bound.CreditAt)), b.times(bound.Loudest, added)

	reach := b.mul(peak, b.sqrt(b.fma(b.constant(bound.SpendRate), credit, earned)))
	allowed := b.clamp(after, b.sub(b.zero(), reach), reach)
	b.subProduct(earned, b.mul(allowed, perPeak), b.mul(allowed, perPeak))
	b.set(bound.CreditAt, b.atLeast(b.fma(weight, earned, credit), 0))
	return b.add(taken, b.sub(after, allowed))
}

func (b bounded) follow(means int, sample, taken, rate vec) {
	for i, v := range []vec{sample, taken} {
		mean := b.state(means + i)
		b.set(means+i, b.flushed(b.fma(rate, b.sub(v, mean), mean)))
	}
}

func (b bounded) judgeSlowPart() {
	before, after := b.distances(bound.TrendAt, b.state(bound.LevelAt), b.state(bound.LevelAt+1))
	before, after = b.abs(before), b.abs(after)
	faint := b.fma(b.constant(bound.FaintShare), b.state(bound.EnvelopeAt), b.constant(bound.Least))
	harm := b.div(b.fma(b.constant(-bound.HarmlessRatio), before, after), b.add(b.add(after, before), faint))
	doubt := b.fma(b.constant(bound.DoubtRate), harm, b.state(bound.DoubtAt))
	b.set(bound.DoubtAt, b.clamp(doubt, b.constant(bound.LeastDoubt), b.one()))
}

func (b bounded) moveOffset(estimate, taken vec) {
	offset, distance, zero := b.sub(estimate, taken), b.sub(estimate, b.state(bound.MeanAt+1)), b.zero()
	shown := b.clamp(distance, b.min(offset, zero), b.max(offset, zero))
	doubt := b.load(b.state(bound.DoubtAt))
	b.addProduct(offset, b.times(bound.OffsetRate, b.square(doubt)), b.sub(distance, offset))
	offset = b.choose(b.compare(doubt, greater, zero), offset, shown)
	spike := b.compare(b.state(bound.RefusalsAt), equal, b.one())
	b.set(bound.OffsetAt, b.choose(spike, b.state(bound.OffsetAt), b.flushed(offset)))
}

// holdsJump is State.HoldsJump.
func (k *kernel) holdsJump() mask {
	tall := k.compare(k.abs(k.state(bound.OffsetAt)), greater, k.times(bound.JumpUsuals, k.state(bound.UsualAt)))
	return k.both(tall, k.compare(k.state(bound.DoubtAt), atMost, k.zero()))
}

// cede is State.Cede.
func (k *kernel) cede() vec {
	offset := k.state(bound.OffsetAt)
	ceded := k.keep(k.compare(k.state(bound.DoubtAt), greater, k.zero()), k.times(bound.CededShare, offset))
	k.store(offset, k.sub(offset, ceded))
	return ceded
}
