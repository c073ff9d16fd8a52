package launch

// Sizes that the host and the kernels must agree on. `make generate` writes them to kernels/constants.cuh.
const (
	// Warp is the threads in a warp.
	Warp = 32
	// ShortLags is the most lags of a ShortLine kernel.
	ShortLags = 8
	// MostSums is the most values that a team sums at once.
	MostSums = 4
	// StateThreads is the size of a block of the kernels that move or change states.
	StateThreads = 128
)
