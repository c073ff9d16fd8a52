package neighbours

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// maxTaps is the most inputs of a channel's regression: a ring of eight neighbours, twice over.
	maxTaps = 16
	// maxLag is the oldest row that a tap reads, so that a wave may take some rows from one sensor to the next.
	maxLag = 8
	// A channel's witnesses show the array's level around it. They are the alikeWitnesses most like it, and the two
	// beside it in the file, which may share a spike though they share nothing else.
	alikeWitnesses = 4
	maxWitnesses   = alikeWitnesses + 2
	// forecastOrder is the number of residuals from which the next is forecast.
	forecastOrder = 8

	// leastRidge keeps the weights small where channels are sums of others. It is relative to each input's power.
	leastRidge = 1e-4
	// priorRows is how many rows the belief that a weight is 0 is worth, where the neighbours explain nothing.
	priorRows = 100
	// usefulShare is the most of a channel's power that its neighbours may miss, if they are to stand in for it for long.
	usefulShare = 0.5
	// significant is the number of standard errors from which a correlation is not chance.
	significant = 4
)

// tap is one input of a regression: a neighbour's swing, so many rows back.
type tap struct{ channel, lag int32 }

// offset is the tap's place in history, from that of the present row of channel 0.
func (t tap) offset() int { return int(t.channel)*historyRows - int(t.lag) }

// tapSet has bit k set for tap k.
type tapSet uint32

func (s tapSet) has(k int) bool { return s>>k&1 != 0 }

// basis says what a model was learned from.
type basis int

const (
	fromSwings  basis = iota // the channel's good swings
	fromChanges              // the changes of a faulty channel, in which slow damage counts for little
	fromOrder                // the channels beside it in the file
)

// model is what a channel has learned of its neighbours.
type model struct {
	basis basis
	// The taps and the witnesses are the first so many in their rooms.
	tapCount, witnessCount int
	tapRoom                [maxTaps]tap
	witnessRoom            [maxWitnesses]int32
	// whole is the fit to all of the taps.
	whole fit

	// moments are the sums of products of the swing and the taps, and are worth so many rows.
	moments moments
	rows    float64
	// chosenFrom counts the rows from which the taps were chosen.
	chosenFrom float64

	// missed is the share of the swing's power that the weights left in rows that they had not yet seen.
	// agreement is the correlation there between the changes of the swing and of its estimate. Both are worth tested rows.
	missed, agreement, tested float64

	// echoes is the residual's autocorrelation, and forecast the autoregression that follows from it.
	echoes   [forecastOrder + 1]float64
	forecast [forecastOrder]float64
}

func (m *model) taps() []tap { return m.tapRoom[:m.tapCount] }

func (m *model) witnesses() []int32 { return m.witnessRoom[:m.witnessCount] }

// addWitness adds a channel, unless it is one already.
func (m *model) addWitness(channel int32) {
	if !slices.Contains(m.witnesses(), channel) {
		m.witnessRoom[m.witnessCount] = channel
		m.witnessCount++
	}
}

// power is the mean square of the swings that the model has learned from.
func (m *model) power() float64 { return m.moments[0] / m.rows }

// explained is the share of the swing's power that the neighbours have been shown to explain.
func (m *model) explained() float64 {
	if m.tested == 0 {
		return 0
	}
	return 1 - m.missed
}

// related reports whether the neighbours explain more than chance would. A channel that is not related is isolated.
func (m *model) related() bool {
	return m.explained() > 1-usefulShare || max(m.agreement, m.explained())*math.Sqrt(m.tested) > significant
}

// fit is a model's regression on some of its taps.
type fit struct {
	lost    tapSet
	weights [maxTaps]float64
	// left is the share of the swing's power that the weights leave, in the rows that taught them.
	left float64
}

// moments is the lower triangle of XᵀX, row by row. Column 0 of X is the target, and column k+1 is tap k.
type moments [(maxTaps + 1) * (maxTaps + 2) / 2]float64

// at needs i ≥ j.
func (m *moments) at(i, j int) float64 { return m[i*(i+1)/2+j] }

// without solves the ridge regression on the taps that are not lost.
func (m *model) without(lost tapSet, solver *robust.Cholesky) fit {
	f := fit{lost: lost, left: 1}
	if !(m.moments[0] > 0) {
		return f
	}
	var columnRoom [maxTaps]int
	columns, weights := columnRoom[:0], f.weights
	for k := range m.tapCount {
		if !lost.has(k) && m.moments.at(k+1, k+1) > 0 {
			weights[len(columns)] = m.moments.at(k+1, 0)
			columns = append(columns, k+1)
		}
	}
	ridge := leastRidge + priorRows*m.whole.left/m.rows
	solver.Factorise(len(columns), maxTaps, func(i, j int) float64 {
		if i == j {
			return (1 + ridge) * m.moments.at(columns[i], columns[i])
		}
		return m.moments.at(columns[i], columns[j])
	})
	f.left = max(1-solver.Solve(weights[:len(columns)])/m.moments[0], 0)
	for i, column := range columns {
		f.weights[column-1] = weights[i]
	}
	return f
}

// extra is the share of the swing's power that a fit misses for lack of its lost taps.
func (m *model) extra(f *fit) float64 { return max(f.left-m.whole.left, 0) }

// useful reports whether a fit explains enough to stand in for the channel for long.
func (m *model) useful(f *fit) bool { return m.explained()-m.extra(f) > 1-usefulShare }

// residuals are the latest, newest first.
type residuals [forecastOrder]float64

// next forecasts a residual, and moves on by a row.
func (r *residuals) next(m *model) float64 {
	residual := robust.Dot(m.forecast[:], r[:])
	copy(r[1:], r[:])
	r[0] = residual
	return residual
}
