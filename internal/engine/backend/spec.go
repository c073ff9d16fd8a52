package backend

// Params are the settings that may differ between the filters of one shape.
//
// Under Kalman the covariance fades by Forget, each weight's variance starts at Ridge, and in a step it gains Rate
// times w² and Gamma² times the variance of the noise. KalmanParams sets these four.
type Params struct {
	// Forget is λ, from 0.5 to 1.
	Forget float64
	// Gamma is γ of the Cauchy loss or of the control step, or the width of the correntropy kernel.
	// In a centred filter, 0 makes that of the Cauchy loss follow the size of the error.
	Gamma float64
	// Ridge is ρ, or the regulariser of a dictionary rule.
	Ridge float64
	// Rate is η, the step size of LMS, Correntropy and KLMS.
	Rate float64
	// Threshold is the size of an outlier, in deviations of its gauge. +Inf turns repair off.
	Threshold float64
	// Bandwidth is σ of a dictionary rule's kernel. Random features have it in their FeatureMap.
	Bandwidth float64
	// Spacing and MinError are the least distance and the least |e| at which a sample becomes a centre.
	Spacing, MinError float64

	// Centring and Smoothing are the weights of the newest row in a centred filter's means and smoothed weights.
	Centring, Smoothing float64
	// Recovery is how fast its Centring.Best rises. While its error is far above that, λ is less by twice this.
	Recovery float64
	// Handicap is the lead that a candidate needs over doing nothing, in the units of arbiter.Standing.Regret.
	Handicap float64
}

// Filter is one filter's wiring and settings.
type Filter struct {
	// Shape indexes Spec.Shapes, and Map indexes Spec.Maps. Filters commonly share both.
	Shape, Map int
	// Target and Inputs are columns of Block.In. Any column may serve any number of filters, in either role.
	Target int
	Inputs []int
	Params
}

// Channel returns the column of one of the filter's sources.
func (f *Filter) Channel(source int) int {
	if source == Target {
		return f.Target
	}
	return f.Inputs[source-1]
}

// Spec describes a backend's filters. A backend may keep its slices, and does not change them.
type Spec struct {
	// Channels is the width of Block.In.
	Channels int
	Shapes   []Shape
	Maps     []FeatureMap
	Filters  []Filter
	// Outputs are the columns of Block.Out, and take each filter once, in order. Nil passes each filter's on.
	Outputs []Output
}

// ShapeOf returns the shape of a filter.
func (s *Spec) ShapeOf(filter int) *Shape { return &s.Shapes[s.Filters[filter].Shape] }

// Section is the filters of one shape, in rising order.
type Section struct {
	Shape   Shape
	Filters []int
}

// Place says where a filter is: at Sections[Section].Filters[Index].
type Place struct{ Section, Index int }

// Sections sorts the filters from … to−1 by shape. It returns the place of each, and no empty section.
func (s *Spec) Sections(from, to int) ([]Section, []Place) {
	var sections []Section
	sectionOf, places := map[int]int{}, make([]Place, to-from)
	for i := from; i < to; i++ {
		shape := s.Filters[i].Shape
		k, known := sectionOf[shape]
		if !known {
			k = len(sections)
			sectionOf[shape] = k
			sections = append(sections, Section{Shape: s.Shapes[shape]})
		}
		places[i-from] = Place{k, len(sections[k].Filters)}
		sections[k].Filters = append(sections[k].Filters, i)
	}
	return sections, places
}

// NewStates returns a new state for each listed filter, with room for its matrix or without.
func (s *Spec) NewStates(filters []int, matrices bool) []State {
	states := make([]State, len(filters))
	for k, i := range filters {
		states[k] = s.ShapeOf(i).NewState(matrices)
	}
	return states
}

// Consecutive returns the list from … to−1.
func Consecutive(from, to int) []int {
	list := make([]int, to-from)
	for k := range list {
		list[k] = from + k
	}
	return list
}
