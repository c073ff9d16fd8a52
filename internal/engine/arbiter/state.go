package arbiter

// `make generate` writes each struct in this file to kernels/abi.cuh, with its comments, and with floats.

// Plan says how one output is made.
type Plan struct {
	Kind int32
	// Its filters are First … First+Count−1, and Target is the input column that they predict.
	First, Count, Target int32
	// Threshold is the least score of an impulse.
	Threshold float32
}

// Candidate is what is fixed about one filter as a candidate.
type Candidate struct {
	// Handicap is the lead that it needs over doing nothing, as a regret.
	Handicap float32
	// OffsetRate is that of Standing.Offset. It is 0 for a linear filter, whose offset survives a change of units.
	OffsetRate float32
}

// Fallback is the state of FallingBack.
type Fallback struct {
	// Last is the sample of the row before, if Known is 1.
	Last, Known float64
	// Size is the usual step from one sample to the next.
	Size float64
	// Close and Apart are running means of the filter's squared error less that of Last. Each is over the rows in
	// which the two predictions were that.
	Close, Apart float64
}

// Repair is the state of Repairing. A miss is the distance from a sample to its prediction.
type Repair struct {
	// Age counts the samples. Known is 1 once the channel has a value to fill with.
	Age, Known float64
	// Last is the last output, and Previous the last sample.
	Last, Previous float64
	// Low and High are the range that two believed samples in a row have reached.
	Low, High float64
	// Size is the usual miss, and Recent the largest miss of the last few believed samples.
	Size, Recent float64
	// Quantum is the least move between two samples, or 0 before the first.
	Quantum float64
	// Run counts the impulses in a row.
	Run float64
	// These are the misses of the last three rows, with their signs.
	Miss1, Miss2, Miss3 float64
	// Wave is the size of the wave in progress, or 0. The others are the three largest so far, as they decay.
	Wave, Wave1, Wave2, Wave3 float64
}

// Standing is how one candidate is doing.
type Standing struct {
	// Level is the running mean of what it leaves of the target.
	Level float64
	// Regret is how much more it has lost of late than the best candidate.
	Regret float64
	// Share is its weight in the output, which fades towards Due. Use is its mean, in which later rows count for more.
	Share, Due, Use float64
	// Offset is taken from what it explains. While it has no share, that follows its distance from the others.
	Offset float64
	// Barred is 1 if it may have no share.
	Barred float64
}

// Choice is the state of Selecting and Subtracting, besides each candidate's Standing.
type Choice struct {
	// Nothing is the candidate that does nothing. It has the share that the others leave. Under Selecting, its Level
	// is the last sample and its Offset the target's mean less that: a float32 could not follow the mean far from 0.
	Nothing Standing
	// Age counts the rows that have been judged, up to LastAge.
	Age float64
	// Level is the running mean of the output, and Size its usual error.
	Level, Size float64
	// Power is the long mean of the output's squared error, under Selecting.
	Power float64
}

// State is what the arbiters keep for one filter. It is all zeros at first.
// Each filter of an output has its own Standing, and the first has the rest.
type State struct {
	Fallback Fallback
	Repair   Repair
	Choice   Choice
	Standing Standing
}
