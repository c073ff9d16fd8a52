//go:build !amd64

package summary

const (
	vectorChannels = 1
	hasVectors     = false
)

func addVectors(_ *ordinary, _, _, _, _ []float32, c int) int { return c }
