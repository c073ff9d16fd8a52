package room

import "slices"

// Resized returns n values of any content, in the memory of s if that is large enough.
func Resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
