package recording

import "slices"

// readToBreak fills a block with the source's next rows, as far as the next break that it declares.
func (r *Reader) readToBreak(b *Block) error {
	whole, breaks := b.Data, r.selected.Channels[0].Breaks
	next, afterBreak := slices.BinarySearch(breaks, r.delivered)
	if afterBreak {
		next++
	}
	room := int64(cap(whole))
	if next < len(breaks) {
		room = min(room, (breaks[next]-r.delivered)*int64(len(r.chosen.Indices)))
	}
	b.held.Data = whole[:0:room]
	err := r.nextRows(&b.held)
	b.show()
	b.Data, b.AfterBreak = whole[:len(b.Data)], afterBreak
	r.delivered += int64(b.Rows)
	return err
}
