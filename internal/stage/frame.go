package stage

import "slices"

// Frame is a run of consecutive rows, and what to do with it. A plane is a slice shaped like Out.
type Frame struct {
	// In is rows × channels. NaN and ±Inf are missing samples, from which nothing is learned.
	In []float32
	// Out gets rows × filters.
	Out []float32
	// Scores is nil or a plane. Where a filter that reads its own past took its sample for an impulse,
	// it gets the error's size in deviations, and elsewhere 0.
	Scores []float32
	// The next four are for Predict. Each is nil or a plane.
	//
	// Deviations gets the error to expect: the running deviation of the filter's errors before the row, in which
	// impulses count for little. ZScores gets each sample less its prediction, in those deviations, or NaN at a gap.
	Deviations, ZScores []float32
	// Lower and Upper get the bounds of the band that Config.Coverage asks for. Like the prediction, they are set
	// before the sample is seen.
	Lower, Upper []float32
	// Damage is nil, or for an array is shaped like Out and gets what was wrong with each sample.
	Damage []Mark
	// Lengths is nil, or gives how many of the rows each channel has. Time stands still for a channel past
	// its length: its input there is ignored and its output is NaN. The channels that one filter reads
	// must have the same length, and a bank with a Delay takes none.
	Lengths []int
	// Frozen uses the models and calibration as they are, and learns nothing. Deviations and bands still follow the errors.
	Frozen bool
	// FreeRun is Frozen, and also ignores the targets: each filter reads its own predictions in their place.
	// It is for Predict.
	FreeRun bool
	// Next is nil, or the rows that follow In, which stages may look at but do not step. They are NaN past a
	// channel's end. It is empty but not nil at the end of a recording.
	Next []float32
	// Series is for a fleet, whose rows are one sample wide. It names the series of each.
	Series []string
	// AfterBreak says that the first row does not follow on from the row before: an unknown time has passed, and
	// levels may have jumped. A stage keeps what it has learned and forgets the latest rows: delay lines, phases
	// and stretches in progress. No frame reaches across a break, and nor does Next.
	AfterBreak bool

	rows  int
	input []float32
}

// Begin readies a frame of so many channels for its first stage.
func (f *Frame) Begin(channels int) { f.rows, f.input = len(f.In)/channels, f.In }

// Rows counts the frame's rows.
func (f *Frame) Rows() int { return f.rows }

// Input is what the filters are to read: In, unless an earlier stage has called SetInput.
func (f *Frame) Input() []float32 { return f.input }

// SetInput gives later stages other rows to read. They may be wider than In, with references that the stage has
// made after the channels.
func (f *Frame) SetInput(rows []float32) { f.input = rows }

// PlaneNames are those of Frame.Planes.
var PlaneNames = [...]string{"output", "scores", "deviations", "z-scores", "lower bounds", "upper bounds"}

// Planes lists Out and the slices of float32 that are shaped like it.
func (f *Frame) Planes() [len(PlaneNames)]*[]float32 {
	return [...]*[]float32{&f.Out, &f.Scores, &f.Deviations, &f.ZScores, &f.Lower, &f.Upper}
}

// Length returns how many of the rows a channel has.
func (f *Frame) Length(channel int) int {
	if f.Lengths == nil {
		return f.rows
	}
	return f.Lengths[channel]
}

// CopyColumns fills each row of out with the listed columns of a row of in, which has so many.
func CopyColumns(out, in []float32, width int, columns []int) {
	for ; len(in) > 0; in, out = in[width:], out[len(columns):] {
		for i, c := range columns {
			out[i] = in[c]
		}
	}
}

// Clone returns a frame that can wait while later ones are read. Its rows and lengths are its own, but not its planes.
func (f *Frame) Clone() *Frame {
	clone := *f
	clone.In, clone.Lengths = slices.Clone(f.In), slices.Clone(f.Lengths)
	clone.input = clone.In
	if len(f.In) > 0 && &f.input[0] != &f.In[0] {
		clone.input = slices.Clone(f.input)
	}
	return &clone
}
