package neighbours

import "github.com/rffbank/rffbank/internal/stage"

// Mark says what was wrong with a sample.
type Mark = stage.Mark

// The kinds of damage.
const (
	Good       = stage.Good
	Gap        = stage.Gap
	Impulse    = stage.Impulse
	Pop        = stage.Pop
	Noise      = stage.Noise
	Flat       = stage.Flat
	Clipped    = stage.Clipped
	Unrepaired = stage.Unrepaired
)
