package main

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// standing is the slots of one leak.Standing, and those that it has in the scratch.
type standing struct{ regret, share, use, score, handicap memory }

func (k targetKernel) eachStanding(body func(standing)) {
	k.each(k.slots("Standings"), leak.StandingNumbers*k.lanes(), func(i index) {
		state := func(slot int) memory { return k.state(leak.StandingsAt + slot).plus(i) }
		local := func(slot int) memory { return k.local(layout.Scoring + slot).plus(i) }
		body(standing{state(leak.RegretAt), state(leak.ShareAt), state(leak.UseAt), local(layout.Score), local(layout.Handicap)})
	})
}

// leastOf returns the least that a function gives for any standing.
func (k targetKernel) leastOf(of func(standing) value) vec {
	least := k.constant(math.MaxFloat32)
	k.eachStanding(func(s standing) { k.assign(least, k.min(least, of(s))) })
	return least
}

// chooseCandidates ends a run, once every candidate has learned.
func (k targetKernel) chooseCandidates() {
	count, useRate := k.load(k.local(layout.Counted)), k.load(scalar(k.slice("Run"), leak.UseRateAt))
	before := k.lastEstimate()
	k.lose(count, useRate)
	k.reshare(count, useRate)
	k.remix()
	base := k.state(leak.BaseAt)
	k.store(base, k.fma(k.times(-leak.BaseRate, k.state(leak.StandingsAt+leak.ShareAt)), base, base))
	carry := k.sub(before, k.lastEstimate())
	k.store(k.state(leak.CarryAt), k.keep(k.compare(k.state(bound.RefusalsAt), equal, k.zero()), carry))
	moved := k.sub(k.add(k.mixedMoves(), base), k.cede())
	k.store(base, k.keep(k.finite(moved), k.flushed(moved)))
}

// mixedMoves is what the moves of the features' means take from the estimate.
func (k targetKernel) mixedMoves() vec {
	mix, moves, total := k.past(k.group, "MixAt"), k.inRun("MovesAt"), k.zero()
	k.eachSlot("MixCount", func(i index) {
		k.addProduct(total, k.load(k.slot(mix, 0).plus(i)), scalar(moves, 0))
		k.advance(moves, 1)
	})
	return total
}

func (k targetKernel) lose(count, useRate vec) {
	best, mixed := k.leastOf(func(s standing) value { return s.score }), k.zero()
	k.eachStanding(func(s standing) {
		loss := k.div(k.times(leak.GreatestLoss, k.sub(s.score, best)), k.add(k.add(s.score, best), k.constant(bound.Least)))
		k.store(s.score, loss)
		k.addProduct(mixed, loss, s.share)
	})
	least := k.leastOf(func(s standing) value {
		// Only doing nothing has no handicap.
		flattered := k.both(k.compare(useRate, equal, k.zero()), k.compare(s.handicap, greater, k.zero()))
		flattered = k.both(flattered, k.compare(s.use, less, k.constant(leak.LeastUse)))
		loss := k.choose(flattered, k.max(mixed, s.score), s.score)
		regret := k.fma(count, k.fma(k.constant(-leak.RegretRate), s.regret, loss), s.regret)
		k.store(s.regret, regret)
		return regret
	})
	k.eachStanding(func(s standing) { k.store(s.regret, k.min(k.sub(s.regret, least), k.constant(leak.GreatestRegret))) })
}

func (k targetKernel) reshare(count, useRate vec) {
	leader, total := k.leastOf(func(s standing) value { return k.add(s.regret, s.handicap) }), k.zero()
	k.eachStanding(func(s standing) {
		behind := k.sub(k.add(s.regret, s.handicap), leader)
		claim := k.square(k.atLeast(k.sub(k.constant(leak.ShareReach), behind), 0))
		k.store(s.score, claim)
		k.assign(total, k.add(total, claim))
	})
	k.eachStanding(func(s standing) {
		due := k.div(s.score, total)
		share := k.fma(k.times(leak.FadeRate, count), k.sub(due, s.share), s.share)
		share = k.choose(k.compare(k.abs(k.sub(due, share)), less, k.constant(leak.FadeEnd)), due, share)
		k.store(s.share, share)
		k.store(s.use, k.flush(k.fma(k.mul(count, useRate), k.sub(share, s.use), s.use)))
	})
}

// lastEstimate is that of the run's last row, without the carry.
func (k targetKernel) lastEstimate() vec {
	lastRow := k.pointTo(scalar(k.slice("Run"), leak.FeaturesAt+leak.RunRows-1))
	return k.add(k.explained(k.past(k.group, "MixAt"), "MixCount", lastRow, 1)[0], k.state(leak.BaseAt))
}

// remix is leak.Target.Remix.
func (k targetKernel) remix() {
	whole, zero := k.past(k.group, "MixAt"), k.zero()
	k.eachSlot("MixCount", func(i index) { k.store(k.slot(whole, 0).plus(i), zero) })
	places := k.slice("MixPlaces")
	k.eachStanding(func(s standing) {
		share := k.load(s.share)
		weights := k.pointTo(k.state(0).plus(k.nextPlace(places)))
		mix := k.pointTo(k.state(0).plus(k.nextPlace(places)))
		k.each(k.nextPlace(places), k.lanes(), func(i index) {
			to := k.slot(mix, 0).plus(i)
			k.store(to, k.fma(share, k.slot(weights, 0).plus(i), to))
		})
	})
}
