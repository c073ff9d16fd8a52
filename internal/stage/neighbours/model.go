package neighbours

import "math"

const (
	// maxTaps is the most inputs of a channel's regression, and maxLag the oldest row that one reads.
	maxTaps = 16
	maxLag  = 8
	// The orders of the autoregressions of the residual, and of the swing itself.
	residualOrder = 8
	ownOrder      = 4
	// temporalRidge only keeps an autoregression solvable.
	temporalRidge = 1e-7
)

const (
	// levelRate is the share of each swing that the level follows.
	levelRate = 1.0 / 64
	// The ridge is spatialRidge + noiseRidge·Fitted/Rows, so weights that rest on little are drawn towards 0.
	spatialRidge = 1e-4
	noiseRidge   = 100

	// A channel is weak if its neighbours leave weakShare of its power unexplained.
	weakShare = 0.75
	// A correlation matters from leastCorrelation, if it is significant times what chance would give.
	leastCorrelation = 0.15
	significant      = 5
)

// tap is one input of a regression: a neighbour's swing, so many rows back.
type tap struct{ Channel, Lag int32 }

// model is what a channel has learned. Its fields are exported for encoding/binary.
type model struct {
	// Related is the last result of related.
	Related bool
	Count   int32
	Taps    [maxTaps]tap
	Weights [maxTaps]float64
	// ResidualAR forecasts the residual, and OwnAR the swing.
	ResidualAR autoregression
	OwnAR      [ownOrder]float64

	// The usual sizes, as robust deviations: of the swing, the residual, the innovation, and the error of OwnAR.
	Swing, Residual, Innovation, Own float64
	// Wave is the size of the innovations that keep coming back, as a heartbeat's do: three blocks in ten reach it.
	Wave float64
	// Fitted is the share of the swing's power that Weights leave unexplained in the rows that taught them.
	Fitted float64
	// Ridge is the regression's, relative to each tap's power.
	Ridge float64
	// These are means over blocks that the weights had not yet seen, worth Tested rows. Missed is the share of the
	// swing's power left unexplained, and Agreement is the correlation between its changes and the estimate's.
	Missed, Agreement, Tested float64
	// MissedWeight is Tested with loud blocks counting for more.
	MissedWeight float64

	// Rows is how many rows the spatial moments are worth, and TemporalRows the same for the others.
	Rows, TemporalRows float64
	// ChosenFrom is the number of good rows from which the taps were chosen.
	ChosenFrom int32

	Spatial         [spatialMoments]float64
	ResidualMoments [residualMoments]float64
	OwnMoments      [ownMoments]float64
}

func (m *model) taps() []tap { return m.Taps[:m.Count] }

// unexplained is the share of the channel's power that its neighbours are expected to miss.
func (m *model) unexplained() float64 {
	if m.Count == 0 || m.Tested == 0 {
		return 1
	}
	return m.Missed
}

// isolated reports whether the channel has no useful neighbour.
func (m *model) isolated() bool { return !m.Related }

// correlation is the size of the correlation between the swing and tap k.
func (m *model) correlation(k int) float64 {
	spatial := moments(m.Spatial[:])
	return math.Abs(spatial.at(k+1, 0)) / (math.Sqrt(spatial.at(k+1, k+1)) * math.Sqrt(spatial[0]))
}

// related reports whether the neighbours explain more than chance would. Smooth channels are easily alike by chance,
// so they must prove it on unseen rows. Noisy ones have many independent rows, and a slight correlation will do.
func (m *model) related() bool {
	if m.Count == 0 {
		return false
	}
	independent := min(m.Own*m.Own/(m.Swing*m.Swing), 1)
	for k := range m.taps() {
		if rho := m.correlation(k); rho > leastCorrelation && rho*math.Sqrt(m.Rows*independent) > significant {
			return true
		}
	}
	explained := 1 - m.unexplained()
	return explained > lastingShare ||
		explained > leastCorrelation*leastCorrelation && explained*m.Tested*independent > significant*significant/2 ||
		m.Agreement > leastCorrelation && m.Agreement*math.Sqrt(m.Tested) > significant/2
}

// weak reports whether the neighbours explain little of the channel, so that plain clean may see an impulse
// which they do not.
func (m *model) weak() bool { return m.isolated() || !(m.unexplained() < weakShare) }

// cutOff reports whether a channel has taps, and has lost them all.
func (m *model) cutOff(lost tapSet) bool { return m.Count > 0 && lost == 1<<m.Count-1 }

// wavePeak is about the Wave of Gaussian innovations, in deviations.
const wavePeak = 3

// spread is the usual innovation, or more on a channel whose sharp waves the neighbours cannot explain.
func (m *model) spread() float64 { return max(m.Innovation, m.Wave/wavePeak) }

// seasoned reports whether the model has seen enough rows to know what is unusual.
func (m *model) seasoned() bool { return m.TemporalRows > 2*blockRows }

// innovationWith is the usual innovation when only some taps are good. It is no worse than with none.
func (m *model) innovationWith(fit *subset) float64 {
	return min(m.Innovation*fit.Widening, max(m.Own, m.Innovation))
}

// subset is a model's regression on those of its taps that are in good order.
type subset struct {
	Without tapSet
	Weights [maxTaps]float64
	// Fitted and Unexplained are the model's, plus what the missing taps explained.
	Fitted, Unexplained float64
	// Widening is the factor by which the residual grows for lack of those taps.
	Widening float64
}

// without solves the regression again, leaving some taps out.
func (m *model) without(lost tapSet) subset {
	s := subset{Without: lost, Weights: m.Weights, Fitted: m.Fitted, Unexplained: m.unexplained(), Widening: 1}
	if lost != 0 {
		s.Fitted = max(moments(m.Spatial[:]).solve(s.Weights[:m.Count], lost, m.Ridge), m.Fitted)
		s.Unexplained += s.Fitted - m.Fitted
		s.Widening = math.Sqrt(s.Fitted / m.Fitted)
	}
	return s
}
