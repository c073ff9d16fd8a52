package sample

// Loss counts the samples of one channel that the output format could not hold.
type Loss struct {
	Channel string `json:"channel"`
	Clipped int64  `json:"clipped,omitempty"` // out of range, written as the nearest limit
	Missing int64  `json:"missing,omitempty"` // NaN, written as the value nearest zero
	Rounded int64  `json:"rounded,omitempty"` // meant to be kept exactly, but written less precisely
}
