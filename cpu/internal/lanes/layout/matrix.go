package layout

import "slices"

// The sizes by which a large filter is laid out, in float32s. They are the same for vectors of every width,
// and so are the order of each sum and the bits.
const (
	// Quad is 128 bits, within which every instruction set shuffles cheaply.
	Quad = 4
	// Strip is the number of rows of R that are stored together, and of the parts in which a sum is kept.
	Strip = 16
	// AlongBatch is the number of cosines that are worked out together.
	AlongBatch = 32
	// bandSize is about the most in a band, which is some consecutive strips. One fits a second cache of 512 KiB.
	bandSize = 96 << 10
)

// Element is the slot of R[i][j], counted from Geometry.Matrix, and whether that element is stored at all.
// Every element with j ≤ i is. They lie in the order in which they are walked.
func (g *Geometry) Element(i, j int) (slot int, stored bool) {
	if g.Along > 0 {
		return inStrips(i, j, g.Along), j/Strip <= i/Strip
	}
	return inPanels(i, j), j <= i
}

// inPanels stores each panel of rows column by column, and ends it with its triangle on the diagonal.
func inPanels(i, j int) int {
	top := i / Panel * Panel
	start := top * (top + 1) / 2
	if j < top {
		return start + j*Panel + i - top
	}
	column := j - top
	return start + top*Panel + column*Panel - column*(column-1)/2 + i - j
}

// stripStart counts the elements above a row that starts a strip. A strip ends with a whole square on the diagonal.
func stripStart(top int) int { return top * (top + Strip) / 2 }

// inStrips cuts each strip into sweeps, which have as many rows as a vector has lanes. A sweep is stored four
// columns at a time, in four vectors. Quad a of vector v has those columns of the sweep's row 4a + v.
func inStrips(i, j, lanes int) int {
	top := i / Strip * Strip
	columns := top + Strip
	sweep, row := (i-top)/lanes, i%lanes
	vector := j/Quad*Quad + row%Quad
	return stripStart(top) + sweep*lanes*columns + vector*lanes + row/Quad*Quad + j%Quad
}

// ListBands cuts the matrix into bands of about equal size. It gives four ints for each: the slot of the group at
// which it starts, its first row, the row past its last, and the slot of the scratch for its share of R p.
func (g *Geometry) ListBands() (down, up []int) {
	first := 0
	for band := range g.Bands {
		end := first + Strip
		for stripStart(end)*g.Bands < g.Triangle*(band+1) {
			end += Strip
		}
		entry := []int{g.Matrix + stripStart(first), first, end, g.BandSums + band*g.Padded}
		down = append(down, entry...)
		up = slices.Concat(entry, up)
		first = end
	}
	return down, up
}
