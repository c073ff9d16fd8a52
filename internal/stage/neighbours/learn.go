package neighbours

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// blockRows are learned at a time, and only once as many more have passed. Damage that takes some rows to
// recognise is marked by then.
const blockRows = 128

const (
	// The memories, in rows: of the weights, and of the autoregressions and usual sizes.
	spatialMemory  = 16384
	temporalMemory = 2048
	// loudBlock is the most that a block counts for, in blocks of the usual power.
	loudBlock = 16
)

// scratch is one thread's working memory.
type scratch struct {
	values          []float64
	used            int
	series, columns [][]float64
	bad             []int
	chooser         chooser
}

func (s *scratch) reset() { s.used = 0 }

// take returns room for n values, which lasts until reset.
func (s *scratch) take(n int) []float64 {
	if s.used+n > len(s.values) {
		s.values, s.used = make([]float64, 2*(len(s.values)+n)), 0
	}
	s.used += n
	return s.values[s.used-n : s.used]
}

// learn teaches every channel the block before last, and lets those that are due choose their neighbours again.
func (r *Repairer) learn() {
	if r.rows-blockRows <= r.taught {
		return
	}
	r.signs.update(&r.history, r.window())
	r.each(blockStripe, func(r *Repairer, c int, s *scratch) {
		ch, window := &r.channels[c], r.window()
		if !r.dueToChoose(c) || !r.choose(c, window, s) {
			block := span{max(window.to-blockRows, r.taught), window.to}
			series := r.read(c, &ch.Model, block, s)
			r.learnTemporal(c, &ch.Model, block, series, s)
			r.learnSpatial(c, &ch.Model, block, series, s)
			ch.Model.Related = ch.Model.related()
		}
		ch.Stretch.Fresh = false
		ch.Residuals = r.history.residuals(c, ch.Model.taps(), &ch.Model.Weights, r.rows)
	})
}

// window is the rows of history that are old enough to learn from.
func (r *Repairer) window() span {
	return span{max(r.rows-historyRows+blockRows, 0), r.rows - blockRows}
}

// listDamaged returns the places in a span that are damaged, or up to so many rows after one that is.
func (r *Repairer) listDamaged(c int, rows span, after int, s *scratch) []int {
	s.bad = s.bad[:0]
	until := int64(after) - 1
	if rows.from > until && r.history.countDamaged(c, span{rows.from - int64(after), rows.to}) == 0 {
		return s.bad
	}
	for row := rows.from - int64(after); row < rows.to; row++ {
		if r.history.isDamaged(c, row) {
			until = max(until, row+int64(after))
		}
		if row <= until && row >= rows.from {
			s.bad = append(s.bad, int(row-rows.from))
		}
	}
	return s.bad
}

// read resets the scratch, and returns a channel's swings and then each of its taps' values.
// They cover a span and the residualOrder rows before it.
func (r *Repairer) read(c int, m *model, rows span, s *scratch) [][]float64 {
	s.reset()
	s.series = s.series[:0]
	add := func(t tap) {
		column := s.take(residualOrder + rows.rows())
		r.history.column(column, int(t.Channel), rows.from-residualOrder-int64(t.Lag))
		s.series = append(s.series, column)
	}
	add(tap{Channel: int32(c)})
	for _, t := range m.taps() {
		add(t)
	}
	return s.series
}

// residualsOf returns the first of the series, less the weighted sum of the others.
func (m *model) residualsOf(series [][]float64, s *scratch) []float64 {
	residuals := s.take(len(series[0]))
	copy(residuals, series[0])
	for k, column := range series[1:] {
		floats.AddScaled(residuals, -m.Weights[k], column)
	}
	return residuals
}

func blank(column []float64, places []int) {
	for _, k := range places {
		column[k] = 0
	}
}

// learnSpatial scores the weights on a span's good rows, and then fits them to those rows too.
// It spoils the series, which are as read gives them.
func (r *Repairer) learnSpatial(c int, m *model, rows span, series [][]float64, s *scratch) {
	bad := r.listDamaged(c, rows, 0, s)
	good := float64(rows.rows() - len(bad))
	if good == 0 {
		return
	}
	s.columns = s.columns[:0]
	for _, column := range series {
		blank(column[residualOrder:], bad)
		s.columns = append(s.columns, column[residualOrder:])
	}

	// One huge artefact must not outweigh all that has been learned.
	weight, spatial := 1.0, moments(m.Spatial[:])
	for k, column := range s.columns {
		if usual := spatial.at(k, k) / m.Rows * good; usual > 0 {
			weight = min(weight, loudBlock*usual/floats.Dot(column, column))
		}
	}
	if m.Rows > 0 {
		m.score(s.columns[0], m.residualsOf(s.columns, s), good)
	}
	keep := math.Exp(-good / spatialMemory)
	spatial.add(s.columns, keep, weight)
	m.Rows = keep*m.Rows + good
	if m.Ridge == 0 {
		m.Fitted = spatial.solve(m.Weights[:m.Count], 0, spatialRidge)
	}
	m.Ridge = spatialRidge + noiseRidge*m.Fitted/m.Rows
	m.Fitted = spatial.solve(m.Weights[:m.Count], 0, m.Ridge)
}

// score notes how well the weights did on rows that they had not seen.
func (m *model) score(swings, residuals []float64, good float64) {
	var own, estimated, product float64
	for k := 1; k < len(swings); k++ {
		change := swings[k] - swings[k-1]
		estimate := change - (residuals[k] - residuals[k-1])
		own, estimated, product = own+change*change, estimated+estimate*estimate, product+change*estimate
	}
	missed, agreement := 1.0, 0.0
	if own > 0 && estimated > 0 {
		missed = min(floats.Dot(residuals, residuals)/floats.Dot(swings, swings), 2)
		agreement = product / math.Sqrt(own*estimated)
	}
	keep := math.Exp(-good / temporalMemory)
	m.Tested = keep*m.Tested + good
	// A quiet block says little, and one loud block must not say everything.
	loudness := floats.Dot(swings, swings) / (m.Spatial[0] / m.Rows * good)
	weight := good
	if loudness >= 0 {
		weight *= min(max(loudness, 0.01), 3)
	}
	m.MissedWeight = keep*m.MissedWeight + weight
	m.Missed += (missed - m.Missed) * weight / m.MissedWeight
	m.Agreement += (agreement - m.Agreement) * good / m.Tested
}

// learnTemporal fits the autoregressions and the usual sizes to a span's good rows.
func (r *Repairer) learnTemporal(c int, m *model, rows span, series [][]float64, s *scratch) {
	bad := r.listDamaged(c, rows, residualOrder, s)
	good := float64(rows.rows() - len(bad))
	if good == 0 {
		return
	}
	keep := math.Exp(-good / temporalMemory)
	m.TemporalRows = keep*m.TemporalRows + good
	fit := temporalFit{bad: bad, good: good, keep: keep, share: good / m.TemporalRows, scratch: s}
	fit.run(series[0], m.OwnMoments[:], m.OwnAR[:], &m.Swing, &m.Own)
	residuals := m.residualsOf(series, s)
	fit.run(residuals, m.ResidualMoments[:], m.ResidualAR[:], &m.Residual, &m.Innovation)
	m.ResidualAR.stabilise()
	innovations := s.columns[0]
	if !m.weak() {
		keepShared(innovations, series[0], residuals)
	}
	m.learnWave(innovations, s)

	// No error is smaller than the rounding of the samples.
	floor := max(r.channels[c].Stillness.Quantum/3, m.Swing*1e-4)
	m.Own, m.Residual, m.Innovation = max(m.Own, floor), max(m.Residual, floor), max(m.Innovation, floor)
}

// temporalFit is what the two autoregressions of a span have in common.
type temporalFit struct {
	bad []int
	// good counts the other rows. keep is the share of the old moments that stays, and share is the span's in the sizes.
	good, keep, share float64
	*scratch
}

// run fits an autoregression to a series that starts residualOrder rows before the span.
// It updates the usual sizes of the series and of the prediction's error, and leaves those errors in columns[0].
func (f temporalFit) run(series []float64, sums moments, coefficients []float64, size, errorSize *float64) {
	f.columns = f.columns[:0]
	for lag := range len(coefficients) + 1 {
		column := f.take(len(series) - residualOrder)
		copy(column, series[residualOrder-lag:])
		blank(column, f.bad)
		f.columns = append(f.columns, column)
	}
	errors, weight := f.columns[0], 1.0
	if usual := sums[0] * f.share; usual > 0 {
		weight = min(weight, loudBlock*usual/floats.Dot(errors, errors))
	}
	sums.add(f.columns, f.keep, weight)
	sums.solve(coefficients, 0, temporalRidge)

	f.updateSize(size, errors)
	for k, a := range coefficients {
		floats.AddScaled(errors, -a, f.columns[k+1])
	}
	f.updateSize(errorSize, errors)
}

// updateSize moves a deviation towards that of some values. It goes by their mean size, which a few large ones
// move less than they do the mean square.
func (f temporalFit) updateSize(size *float64, values []float64) {
	deviation := floats.Norm(values, 1) / f.good * math.Sqrt(math.Pi/2)
	if *size > 0 && f.share < 1 {
		deviation = min(deviation, 4**size)
	}
	*size += f.share * (deviation - *size)
}
