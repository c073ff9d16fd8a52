package arbiter

import "math"

// step returns the better of the filter's prediction and the last sample, going by earlier rows.
//
// Rows in which the two are far apart are counted on their own. They follow an outlier, and so show whether this
// channel's outliers are impulses, which the filter is right to ignore, or steps.
func (f *Fallback) step(sample, prediction float64, r *Rows) float64 {
	distance := math.Abs(prediction - f.Last)
	lead, rate := &f.Close, CloseRate
	if distance > ApartSizes*f.Size {
		lead, rate = &f.Apart, ApartRate
	}
	out := prediction
	if f.Known > 0 && *lead > LeastLead {
		out = f.Last
	}
	switch {
	case r.Ahead:
		return out
	case !finite(sample):
		f.Known = 0
		return out
	case f.Known > 0 && r.Learning:
		// The errors are in units of how far they could differ. An impulse is far beyond that for both, and is a tie.
		unit, move := 1/(f.Size+distance+Negligible), math.Abs(sample-f.Last)
		ours, theirs := lesser(math.Abs(sample-prediction)*unit, ApartSizes), lesser(move*unit, ApartSizes)
		follow(lead, rate, (ours-theirs)*(ours+theirs)-*lead)
		follow(&f.Size, SizeRate, move-f.Size)
	}
	f.Last, f.Known = sample, 1
	return out
}
