package bank

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// ending is a filter whose channel stops short of a chunk's last row. Backends step all their filters
// alike, so its state is put aside at that row and put back after the chunk.
type ending struct {
	place
	row   int
	state []backend.State
}

// endings returns those of the current chunk, earliest first.
func (b *Bank) endings(rows int) []ending {
	var ends []ending
	for c, n := range b.lengths {
		if n < rows {
			for _, i := range b.readers[c] {
				ends = append(ends, ending{place: b.places[i], row: n})
			}
		}
	}
	slices.SortFunc(ends, func(a, b ending) int { return cmp.Compare(a.row, b.row) })
	return ends
}

func (e *ending) park() error {
	e.state = e.spec.NewStates(1, true)
	return e.Export(e.index, e.state)
}

func (e *ending) restore() error { return e.Import(e.index, e.state) }

// ended reports whether row t of the current chunk is past the end of filter i's channel.
func (b *Bank) ended(t, i int) bool { return len(b.lengths) > 0 && t >= b.lengths[b.wires[i].Target] }
