package synth

// Interleave returns the channels, which must be equally long, as one block of samples × channels.
func Interleave(channels ...[]float64) []float32 {
	if len(channels) == 0 {
		return nil
	}
	block := make([]float32, len(channels)*len(channels[0]))
	for c, signal := range channels {
		for t := range channels[0] {
			block[t*len(channels)+c] = float32(signal[t])
		}
	}
	return block
}

// Channel returns channel c of a block of samples × channels.
func Channel(block []float32, channels, c int) []float64 {
	signal := make([]float64, len(block)/channels)
	for t := range signal {
		signal[t] = float64(block[t*channels+c])
	}
	return signal
}
