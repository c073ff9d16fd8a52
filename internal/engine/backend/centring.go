package backend

import "math"

// Centring is the part of a Model that only a centred filter has. Such a filter learns from its features and
// target less their running means. So it needs no constant term, and a drift in the target does not mislead it.
type Centring struct {
	// Mean is the running mean of the features. Rest is their mean over the first RestRows, where a leak counts as 0.
	Mean, Rest []float64
	// Smooth is a running mean of W, from which the output is made. It cannot follow the wanted signal as W may.
	Smooth []float64
	// TargetMean is the running mean of the target.
	TargetMean float64
	// Size is the usual size of the error, and Best is the least that it has been of late.
	Size, Best float64
	// Age counts the samples learned from, up to OldestAge. At 0 the other values mean nothing.
	Age float64
}

// CentringScalars is the number of Centring.Scalars.
const CentringScalars = 4

// Vectors and Scalars list the parts in the order in which backends and checkpoints keep them.
func (c *Centring) Vectors() [3][]float64 { return [...][]float64{c.Mean, c.Rest, c.Smooth} }

// Scalars is described at Vectors.
func (c *Centring) Scalars() [CentringScalars]*float64 {
	return [...]*float64{&c.TargetMean, &c.Size, &c.Best, &c.Age}
}

func (c *Centring) forgetMeans() {
	for _, v := range c.Vectors() {
		clear(v)
	}
	c.TargetMean, c.Size, c.Best, c.Age = 0, 0, 0, 0
}

func (c *Centring) copyMeans(src *Centring) {
	for k, v := range c.Vectors() {
		copy(v, src.Vectors()[k])
	}
	c.TargetMean, c.Size, c.Best, c.Age = src.TargetMean, src.Size, src.Best, src.Age
}

// Convert expresses a centred filter's model in the units that a Rescale is about to give one source.
// For an input it converts the linear terms, and so is exact only if there are no cosines.
func (st *State) Convert(c Change, shape *Shape, params *Params) {
	from := st.Sources[c.Source].Calibration
	factor, shift := from.Scale*c.Units.Gain(), (from.Centre-c.Units.Centre)*c.Units.Gain()
	if factor == 0 {
		return
	}
	// With s = 0, the weights are taken to solve the normal equations.
	clear(st.S)
	clear(st.P)
	if shape.Rule == Kalman {
		// The weights are kept, and their covariance starts again from the prior.
		clear(st.Matrix)
		st.Delta = 0
	}
	if c.Source == Target {
		st.convertTarget(factor, shift, shape, params)
		return
	}
	// The ridge was in proportion to z·z. One that is too small is raised by the step.
	st.Delta *= min(factor*factor, 1)
	for j, tap := range shape.Taps {
		if tap.Source == c.Source && shape.Linear {
			st.convertFeature(shape.Cosines+j, factor, shift/math.Sqrt(float64(len(shape.Taps))))
		}
	}
}

func (m *Model) convertTarget(factor, shift float64, shape *Shape, params *Params) {
	for i := range m.W {
		m.W[i] *= factor
		m.Smooth[i] *= factor
	}
	m.TargetMean = m.TargetMean*factor + shift
	m.Size = min(max(m.Size*factor, SizeFloor), shape.Limit)
	m.Best = min(max(m.Best*factor, SizeFloor), shape.Limit)
	if shape.Rule != Cauchy || params.Gamma > 0 {
		return
	}
	// θ is inverse to the square of the error's size.
	m.Delta /= factor * factor
	for i := range m.Matrix {
		m.Matrix[i] /= factor * factor
	}
}

func (m *Model) convertFeature(i int, factor, shift float64) {
	m.W[i] /= factor
	m.Smooth[i] /= factor
	m.Mean[i] = m.Mean[i]*factor + shift
	m.Rest[i] = m.Rest[i]*factor + shift
	if len(m.Matrix) == 0 {
		return
	}
	for j := range m.W {
		row, column := max(i, j), min(i, j)
		m.Matrix[row*(row+1)/2+column] *= factor
	}
	m.Matrix[i*(i+1)/2+i] *= factor
}
