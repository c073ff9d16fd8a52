package stage

// Seasons is what a filter was told of its target's seasons.
type Seasons struct {
	// Periods are in rows, and rise.
	Periods []int
	// Bind says that there are no others, even if there are none.
	Bind bool
}

// Seasonal is a stage that does better if it knows which seasons are likely.
type Seasonal interface {
	// Suggest takes the periods of each channel, rising. A channel with none keeps what it has.
	Suggest(likely [][]int)
}
