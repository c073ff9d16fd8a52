package neighbours

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// memoryRows is the memory of the weights. Rare events, such as blinks, must stay in it.
const memoryRows = 32 * lessonRows

// lessonsToOne is the number of lessons of which a model takes one, once it has a window's worth. More would add little.
const lessonsToOne = 8

var blas gonum.Implementation

func dot(a, b []float32) float64 { return float64(blas.Sdot(len(a), a, 1, b, 1)) }

// scratch is one thread's working memory.
type scratch struct {
	solver robust.Cholesky
	// columns and units hold a regression's columns, each divided by its unit so that float32 can square it.
	// They are allocated apart, since the order in which BLAS sums depends on their alignment.
	columns *[maxCandidates + 1][windowRows]float32
	units   [maxCandidates + 1]float64
	// residuals is in the unit of column 0.
	residuals [windowRows]float32
	skipped   []int
	trial     model
	selection selection
}

// learn teaches every channel the latest lesson, and lets those that are due choose their neighbours again.
func (s *Stage) learn() {
	window := span{max(s.row-doubtRows-windowRows, 0), s.row - doubtRows}
	lesson := span{max(window.to-lessonRows, s.taught), window.to}
	if lesson.rows() <= 0 {
		return
	}
	s.window, s.lesson = window, lesson
	s.each(lessonStripe, (*Stage).study)
	s.review()
}

// study learns the lesson.
func (s *Stage) study(c int, w *scratch) {
	ch := &s.channels[c]
	ch.stale, ch.sag = true, ch.sag/2
	s.survey(c)
	if ch.Passed || ch.model.chosenFrom == 0 || ch.model.basis == fromOrder {
		return
	}
	level := ch.activity.lasting[fast] / ch.usual.own[fast]
	settled := ch.model.rows > windowRows && !ch.faulty && level < clearly && clearly*level > 1
	if settled && (s.row/lessonRows+int64(c))%lessonsToOne != 0 {
		return
	}
	if good := s.read(c, &ch.model, s.lesson, w); good > 0 {
		ch.measure(&ch.model, s.lesson.rows(), w)
		ch.model.learn(s.lesson.rows(), good, w)
	}
}

// survey notes a channel's power in each block of the lesson and whether it has failed, and counts its good rows.
func (s *Stage) survey(c int) (good int) {
	ch := &s.channels[c]
	for block := range slices.Chunk(s.history.of(c, s.lesson), blockRows) {
		sum, count := 0.0, 0
		for _, swing := range block {
			if !missing(swing) {
				sum, count = sum+float64(swing)*float64(swing), count+1
			}
		}
		if good += count; !isFailure(count, blockRows) {
			ch.powers.Add(sum / float64(count))
		}
	}
	ch.power, ch.failed = ch.powers.Usual(), isFailure(good, s.lesson.rows())
	return good
}

// read fills the scratch with a channel's target and taps in some rows, and with the residuals, which are NaN in
// the rows where any of those is damaged. The columns are 0 there. It counts the other rows.
func (s *Stage) read(c int, m *model, rows span, w *scratch) (good int) {
	n := rows.rows()
	target, residuals := w.columns[0][:n], w.residuals[:n]
	w.units[0] = s.readColumn(target, tap{channel: int32(c)}, rows, m.basis)
	copy(residuals, target)
	for k, t := range m.taps() {
		column := w.columns[k+1][:n]
		w.units[k+1] = s.readColumn(column, t, rows, m.basis)
		// BLAS skips a weight of 0, and with it the NaNs.
		weight := float32(m.whole.weights[k] * w.units[k+1] / w.units[0])
		if weight == 0 {
			weight = 0x1p-60
		}
		blas.Saxpy(n, -weight, column, 1, residuals, 1)
	}
	w.skip(residuals)
	for k := range m.tapCount + 1 {
		w.blank(w.columns[k][:])
	}
	return n - len(w.skipped)
}

// readColumn copies a tap's swings or their changes, divided by the unit that it returns.
func (s *Stage) readColumn(to []float32, t tap, rows span, from basis) (unit float64) {
	unit = s.channels[t.channel].unit()
	clear(to)
	blas.Saxpy(len(to), float32(1/unit), s.history.column(t, rows), 1, to, 1)
	if from == fromChanges {
		for i := len(to) - 1; i > 0; i-- {
			to[i] -= to[i-1]
		}
		to[0] = nan32
	}
	return unit
}

// unit is about the size of a channel's latest swings. Float32 can hold its inverse, and the square of any swing in it.
func (ch *channel) unit() float64 {
	return min(max(scalar.Greater(math.Sqrt(ch.activity.lasting[slow]), (ch.high-ch.low)*0x1p-50), 0x1p-120), 0x1p120)
}

// skip lists the rows in which a column is missing.
func (w *scratch) skip(column []float32) {
	w.skipped = w.skipped[:0]
	for i, v := range column {
		if missing(v) {
			w.skipped = append(w.skipped, i)
		}
	}
}

// blank clears the skipped rows of a column.
func (w *scratch) blank(column []float32) {
	for _, i := range w.skipped {
		column[i] = 0
	}
}

// learn scores the weights on the rows that have been read, and then fits them to those rows too.
func (m *model) learn(rows, good int, w *scratch) {
	var sums moments
	at := 0
	for i := range m.tapCount + 1 {
		for j := range i + 1 {
			sums[at] = dot(w.columns[i][:rows], w.columns[j][:rows]) * w.units[i] * w.units[j]
			at++
		}
	}
	if !(sums[0] > 0) || slices.ContainsFunc(sums[:at], missing) {
		return
	}
	// Rows that are louder than usual count only as much as usual ones, so that no artefact outweighs the rest.
	weight := 1.0
	if m.rows > 0 {
		m.score(rows, good, w)
		for k := range m.tapCount + 1 {
			if usual := m.moments.at(k, k) / m.rows * float64(good); usual > 0 {
				weight = min(weight, usual/sums.at(k, k))
			}
		}
	}
	keep := math.Exp(-float64(good) / memoryRows)
	for i := range at {
		m.moments[i] = keep*m.moments[i] + weight*sums[i]
	}
	first := m.rows == 0
	m.rows = keep*m.rows + float64(good)
	if first {
		// The ridge depends on what is left.
		m.whole = m.without(0, &w.solver)
	}
	m.whole = m.without(0, &w.solver)
}

// score notes how well the weights did on rows that they had not seen.
func (m *model) score(rows, good int, w *scratch) {
	swings, residuals := w.columns[0][:rows], w.residuals[:rows]
	var missed, own, estimated, product float64
	for i := 1; i < rows; i++ {
		residualChange := float64(residuals[i] - residuals[i-1])
		if missing(residualChange) {
			continue
		}
		change := float64(swings[i] - swings[i-1])
		estimate := change - residualChange
		missed += float64(residuals[i]) * float64(residuals[i])
		own, estimated, product = own+change*change, estimated+estimate*estimate, product+change*estimate
	}
	agreement := 0.0
	if own > 0 && estimated > 0 {
		agreement = product / math.Sqrt(own*estimated)
	}
	m.tested = min(m.tested+float64(good), windowRows)
	share := float64(good) / m.tested
	m.missed += share * (min(missed/dot(swings, swings), 1) - m.missed)
	m.agreement += share * (agreement - m.agreement)
}

// learnForecast fits the residual's autoregression by Yule and Walker's equations, whose forecasts always die away.
// Each span of residuals counts alike, however loud.
func (m *model) learnForecast(rows int, w *scratch) {
	clean := w.columns[maxCandidates][:rows]
	copy(clean, w.residuals[:])
	w.blank(clean)
	power := dot(clean, clean)
	if !(power > 0) || missing(power) || len(clean) <= forecastOrder {
		return
	}
	keep := math.Exp(-float64(len(clean)) / windowRows)
	for lag := range m.echoes {
		m.echoes[lag] = keep*m.echoes[lag] + dot(clean[lag:], clean)/power
	}
	w.solver.Factorise(forecastOrder, forecastOrder, func(i, j int) float64 { return m.echoes[i-j] })
	copy(m.forecast[:], m.echoes[1:])
	w.solver.Solve(m.forecast[:])
}

// isFailure reports whether so few good rows are too few to judge a channel by.
func isFailure(good int, rows int) bool { return 4*good <= rows }
