package launch

// `make generate` writes each struct in this file to kernels/abi.cuh, with its comments.

// Source is what a filter keeps about a channel that it reads.
type Source struct {
	// Column is the channel's place in a row of the input.
	Column              int32
	Centre, Scale, Gain float32
	Variance            float32
	Run                 int32
}

// Centring is the scalars of a centred filter.
type Centring struct {
	TargetMean, Size, Best, Age float32
}

// Header starts a filter's record. A Source for each input follows it, then the history, then w, then
// s and p if the rule has them, and then a centred filter's mean, rest and smoothed weights.
type Header struct {
	Target Source
	// Output is the filter's place in a row of the output.
	Output, Map                int32
	Forget, Gamma, Ridge, Rate float32
	// Threshold2 is the square of the threshold.
	Threshold2         float32
	Held, Decay, Delta float32
	Resets             uint32
	// The history is a ring, which starts at Newest.
	Newest int32
	// These belong to a centred filter.
	CentringRate, Smoothing, Recovery float32
	Centring                          Centring
}

// Span is some rows of one filter: from First on, and at least one.
type Span struct {
	Filter, First, Rows int32
}

// Change is a change of one source's units.
type Change struct {
	Filter, Source, Kind int32
	Centre, Scale        float32
}

// Launch is what a kernel is told about the filters of one shape, and about the rows to step.
type Launch struct {
	Records Floats
	// Matrices holds each filter's packed lower triangle of R/decay, padded to whole float4s.
	Matrices Floats
	// Maps holds for each feature map a row of phases and a row of frequencies for each tap, with a column
	// for each cosine.
	Maps ConstFloats
	// Places holds places in the history: of each tap, of each source's line, and of the forecasts.
	Places      ConstInts
	RecordWords Int

	// Inputs counts the sources besides the target, and History the words of the ring.
	Rule, Cosines, Features, Taps, Inputs, History, Horizon, Change, OwnPast, Centred, Capped, Paired Int
	// CosineScale is √(2/cosines), and LinearScale is 1/√taps.
	Limit, CosineScale, LinearScale Float
	// PerWidening is 1/Shape.Widening, and so may be +Inf.
	PerWidening Float

	// In is rows × Columns. Out is rows × Outputs, and so are Scores and Deviations unless they are null.
	In                      ConstFloats
	Out, Scores, Deviations Floats
	Columns, Outputs        Int
	Mode, Finish            Int
	// The launch steps the items First … End−1. They are Spans or, if that is null, filters with all the Rows.
	Spans            ConstSpans
	First, End, Rows Int
	// SharedWords is the shared memory for each filter of a block.
	SharedWords Int
}

// Arbitration is what the arbiters' kernel is told.
type Arbitration struct {
	// Plans has an element for each output. Candidates and States have one for each filter.
	Plans      ConstPlans
	Candidates ConstCandidates
	States     States
	// In is Rows × Columns. What the filters wrote is Rows × Filters, and the results are Rows × Outputs.
	// Scores and deviations may be null. With as many filters as outputs, the results overwrite what those wrote.
	In, Values, FilterScores, FilterDeviations ConstFloats
	Out, Scores, Deviations                    Floats
	Columns, Filters, Outputs                  Int
	// The launch makes the outputs First … End−1.
	First, End, Rows, Mode Int
}

// Pupil is one of cancel's candidates. It has the fields of a leak.Span, and Steps is 0 or 1.
type Pupil struct {
	Count, Feature, Weight, Lesson, Steps int32
	Handicap                              float32
}

// Cancellation is what the kernel of cancel's targets is told.
type Cancellation struct {
	// States has a row for each of leak.Target.Fields, with a column for each target. The rows are Pitch apart.
	States         Floats
	Targets, Pitch Int
	// Pupils has an element for each of the Candidates. The mix has a number for each of the Features.
	Pupils                                 ConstPupils
	Candidates, WeightsAt, MixAt, Features Int
	// Runs lie end to end, each of RunLength. In and Out are Rows × Pitch, and start at row First of the first run.
	Runs, In               ConstFloats
	Out                    Floats
	RunLength, First, Rows Int
}
