package launch

// Sizes that the host and the kernels must agree on. `make generate` writes them to kernels/constants.cuh.
const (
	// Warp is the threads in a warp.
	Warp = 32
	// ShortLags is the most lags of a ShortLine kernel.
	ShortLags = 8
	// ChipTaps is the most taps of delay lines in shared memory.
	ChipTaps = 32
	// ChipInputs is how many inputs those lines take. A larger team takes one for each thread.
	ChipInputs = 4
	// RingWords is the longest history that is kept in shared memory. It holds three years of days.
	RingWords = 1120
	// BandRows is how many rows of its matrix a Triangle kernel loads or stores at a time.
	BandRows = 16
	// MostSums is the most values that a team sums at once.
	MostSums = 4
	// StateThreads is the size of a block of the kernels that move or change states.
	StateThreads = 128
	// TargetThreads is the size of a block of the kernel of cancel's targets. Small blocks reach more multiprocessors.
	TargetThreads = 32
	// FetchedTogether is how many words a thread asks device memory for before it waits.
	FetchedTogether = 8
	// HeldCandidates is how many of an output's candidates its arbiter keeps in registers: all of a default job's.
	HeldCandidates = 13
)
