package recording

import (
	"slices"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// roomBeforeCut returns how many values a block may hold, so that it reaches neither across a break that the source
// declares nor into the rows that the source only shows.
func (r *Reader) roomBeforeCut(b *format.Block) int {
	rows := int64(cap(b.Data) / len(r.chosen.Indices))
	breaks := r.selected.Channels[0].Breaks
	if next, _ := slices.BinarySearch(breaks, r.delivered+1); next < len(breaks) {
		rows = min(rows, breaks[next]-r.delivered)
	}
	if own := r.source.OwnRows; r.delivered < own {
		rows = min(rows, own-r.delivered)
	}
	return int(rows) * len(r.chosen.Indices)
}

// markCut says on which side of those cuts a block lies.
func (r *Reader) markCut(b *Block) {
	_, b.AfterBreak = slices.BinarySearch(r.selected.Channels[0].Breaks, b.held.Start)
	b.OnlyShown = r.source.OwnRows > 0 && b.held.Start >= r.source.OwnRows
}
