// Package pick works with the lists of indices that choose channels and columns.
package pick

// At returns the listed elements.
func At[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}

// All returns the indices below n.
func All(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Others returns the indices below n that are not in the list.
func Others(list []int, n int) []int {
	var rest []int
	for i, listed := range Mask(list, n) {
		if !listed {
			rest = append(rest, i)
		}
	}
	return rest
}

// Mask says, for each index below n, whether it is in the list.
func Mask(list []int, n int) []bool {
	listed := make([]bool, n)
	for _, i := range list {
		listed[i] = true
	}
	return listed
}
