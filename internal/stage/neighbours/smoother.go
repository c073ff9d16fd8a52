package neighbours

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// afterRows is the most good rows after a piece that shape its repair.
const afterRows = 32

// smoother estimates a piece of damage from both sides.
//
// It works on the offset, which is the channel less the weighted sum of its neighbours. The offset is a level plus a
// residual, as a sample is a level plus a swing. Its forecast from the rows before the piece misses the good rows
// after the piece by some vector d. An innovation moves later offsets by the impulse response ψ. The likeliest
// innovations that explain d are
//
//	e = Ψᵀ (ΨΨᵀ)⁻¹ d,   where Ψ[i,k] = ψ(row of dᵢ − k)
//
// and the estimate is the forecast plus their effect.
type smoother struct {
	spatial, estimates, response, innovations []float64
	gram                                      mat.SymDense
	factor                                    mat.Cholesky
	misses, solution                          mat.VecDense
}

// process is the state of an offset.
type process struct {
	ar        *autoregression
	level     float64
	residuals [residualOrder]float64
}

// observe takes the next offset.
func (p *process) observe(offset float64) {
	residual := offset - p.level
	p.level += levelRate * residual
	push(p.residuals[:], residual)
}

// drive returns the next offset, given its innovation.
func (p *process) drive(innovation float64) float64 {
	offset := p.level + dot(p.ar[:], p.residuals[:]) + innovation
	p.observe(offset)
	return offset
}

// estimate returns a channel's samples over a piece, which are valid until the next call.
// It returns nil if nothing on either side gives their level.
func (s *smoother) estimate(o *Offline, c int, fit *subset, piece span) []float64 {
	m, rows := &o.live.channels[c].Model, piece.rows()
	known := span{max(piece.from-min(lookbehind-maxLag, 64+8*int64(rows)), o.first), piece.to}
	for known.to < min(piece.to+int64(min(afterRows, residualOrder+rows)), o.live.rows) && o.marks[o.index(c, known.to)] == Good {
		known.to++
	}
	s.sumNeighbours(o, m, fit, known)
	offset := func(row int64) float64 { return float64(o.out[o.index(c, row)]) - s.spatial[row-known.from] }

	p, count := process{ar: &m.ResidualAR}, 0
	for row := known.from; row < known.to && count < blockRows; row++ {
		if (row < piece.from || row >= piece.to) && o.marks[o.index(c, row)]&Unrepaired == 0 {
			count++
			p.level += (offset(row) - p.level) / float64(count)
		}
	}
	if count == 0 {
		return nil
	}
	for row := known.from; row < piece.from; row++ {
		if o.marks[o.index(c, row)]&Unrepaired != 0 {
			p.drive(0)
		} else {
			p.observe(offset(row))
		}
	}
	s.estimates = s.estimates[:0]
	for row := piece.from; row < known.to; row++ {
		s.estimates = append(s.estimates, p.drive(0))
	}

	if after := int(known.to - piece.to); after > 0 {
		s.misses.Reset()
		s.misses.ReuseAsVec(after)
		for i := range after {
			s.misses.SetVec(i, offset(piece.to+int64(i))-s.estimates[rows+i])
		}
		s.correct(&m.ResidualAR, rows, after)
	}
	floats.Add(s.estimates, s.spatial[piece.from-known.from:])
	return s.estimates[:rows]
}

// sumNeighbours fills spatial. A neighbour's sample that has no repair is taken to be the next that has, or the last.
func (s *smoother) sumNeighbours(o *Offline, m *model, fit *subset, rows span) {
	s.spatial = zeros(s.spatial, rows.rows())
	for k, t := range m.taps() {
		if fit.Without.has(k) {
			continue
		}
		value, filled := 0.0, 0
		for at := range s.spatial {
			i := o.index(int(t.Channel), max(rows.from+int64(at)-int64(t.Lag), o.first))
			if o.marks[i]&Unrepaired != 0 {
				continue
			}
			value = fit.Weights[k] * float64(o.out[i])
			for ; filled <= at; filled++ {
				s.spatial[filled] += value
			}
		}
		floats.AddConst(value, s.spatial[filled:])
	}
}

// correct adds to the estimates of a piece the effect of the likeliest innovations.
func (s *smoother) correct(ar *autoregression, rows, after int) {
	total, p := rows+after, process{ar: ar}
	// The response is stored backwards, so that row i of Ψ is the end of it.
	s.response = zeros(s.response, total)
	s.response[total-1] = p.drive(1)
	for k := total - 2; k >= 0; k-- {
		s.response[k] = p.drive(0)
	}
	psi := func(i int) []float64 { return s.response[after-1-i:] }

	s.gram.Reset()
	s.gram.ReuseAsSym(after)
	for i := range after {
		for j := i; j < after; j++ {
			s.gram.SetSym(i, j, floats.Dot(psi(i), psi(j)[:len(psi(i))]))
		}
	}
	s.factor.Reset()
	s.solution.Reset()
	if !s.factor.Factorize(&s.gram) || s.factor.SolveVecTo(&s.solution, &s.misses) != nil {
		return
	}
	s.innovations = zeros(s.innovations, total)
	for i := range after {
		floats.AddScaled(s.innovations[:len(psi(i))], s.solution.AtVec(i), psi(i))
	}
	p = process{ar: ar}
	for k, e := range s.innovations[:rows] {
		s.estimates[k] += p.drive(e)
	}
}

// zeros returns n zeros, in the given room if that is enough.
func zeros(room []float64, n int) []float64 {
	room = slices.Grow(room[:0], n)[:n]
	clear(room)
	return room
}
