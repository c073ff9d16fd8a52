package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
)

func (d *delay) isGood(c int, row int64) bool {
	return row >= d.first && row < d.row && d.damage[d.index(c, row)] == stage.Good
}

// redo repairs a channel's next piece of damage. The middle of a long stretch stays as it was repaired live.
func (d *delay) redo(c int) {
	ch, whole := &d.channels[c], span{d.given, d.given}
	for whole.from > max(d.first, d.given-heldRows/2) && !d.isGood(c, whole.from-1) {
		whole.from--
	}
	for whole.to < d.row && !d.isGood(c, whole.to) {
		whole.to++
	}
	piece := span{d.given, whole.to}
	if piece.rows() > lessonRows {
		piece.to = piece.from + lessonRows/2
	}
	d.redone[c] = piece.to
	if ch.faulty || !d.isGood(c, piece.from-1) && !d.isGood(c, piece.to) {
		return
	}

	f := ch.model.without(d.lostTaps(&ch.model, piece), &d.workers[0].solver)
	for k, estimate := range d.estimate(c, &f, piece) {
		i := d.index(c, piece.from+int64(k))
		d.result[i], d.damage[i] = ch.outcome(&f, d.damage[i].Kind(), whole.rows(), estimate, d.input[i], d.plain[i])
	}
}

// lostTaps returns the taps whose channels are unrepaired anywhere in a piece, or damaged in over half of it.
func (d *delay) lostTaps(m *model, piece span) (lost tapSet) {
	for k, t := range m.taps() {
		damaged := 0
		for row := piece.from; row < piece.to && int(t.channel) < d.width; row++ {
			switch mark := d.damage[d.index(int(t.channel), max(row-int64(t.lag), d.first))]; {
			case mark&stage.Unrepaired != 0:
				damaged = piece.rows()
			case mark != stage.Good:
				damaged++
			}
		}
		if 2*damaged > piece.rows() || int(t.channel) == d.width {
			lost |= 1 << k
		}
	}
	return lost
}

// weigh returns Σ weight·sample over a channel's taps.
func (d *delay) weigh(m *model, f *fit, row int64) (sum float64) {
	for k, t := range m.taps() {
		if f.weights[k] != 0 {
			sum += f.weights[k] * float64(d.result[d.index(int(t.channel), max(row-int64(t.lag), d.first))])
		}
	}
	return sum
}

// estimate returns the neighbours' estimate of a piece, plus a bridge between what they miss on its two sides.
// They are NaN if neither side can be seen.
func (d *delay) estimate(c int, f *fit, piece span) []float64 {
	m, estimates := &d.channels[c].model, d.bridge[:piece.rows()]
	before, past := d.side(c, f, piece.from-1, -1)
	after, future := d.side(c, f, piece.to, 1)
	// along is the share of the later side.
	along := func(k int) float64 {
		if missing(before) || missing(after) {
			return float64(bit(!missing(after)))
		}
		return float64(k+1) / float64(len(estimates)+1)
	}
	for k := range estimates {
		estimates[k] = d.weigh(m, f, piece.from+int64(k))
		if share := 1 - along(k); share > 0 {
			estimates[k] += share * (before + past.next(m))
		}
	}
	// An autoregression holds backwards too.
	for k := len(estimates) - 1; k >= 0; k-- {
		if share := along(k); share > 0 {
			estimates[k] += share * (after + future.next(m))
		}
	}
	return estimates
}

// side looks from a row away from a piece. It returns the level of what the neighbours miss there, or NaN, and the
// nearest residuals about that level. Rows that are yet to be given count only if they are good.
func (d *delay) side(c int, f *fit, row, step int64) (level float64, nearest residuals) {
	m, weight, total := &d.channels[c].model, 1.0, 0.0
	if step > 0 && !d.isGood(c, row) {
		return math.NaN(), nearest
	}
	for k := range 2 * levelRows {
		i, residual := d.index(c, row), math.NaN()
		if d.isGood(c, row) || step < 0 && row >= d.first && d.damage[i].Repaired() {
			residual = float64(d.result[i]) - d.weigh(m, f, row)
		}
		if !missing(residual) {
			level, total = level+weight*residual, total+weight
		}
		if k < len(nearest) {
			nearest[k] = residual
		}
		weight, row = weight*(1-1.0/levelRows), row+step
	}
	level /= total
	for k := range nearest {
		if nearest[k] -= level; missing(nearest[k]) {
			nearest[k] = 0
		}
	}
	return level, nearest
}
