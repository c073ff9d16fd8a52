package neighbours

import (
	"math"
	"slices"
)

const (
	// lookahead is how many rows Offline holds back, and lookbehind how many it keeps after writing them.
	lookahead  = 1024
	lookbehind = 512
	// delayRows, a power of two, has room for both.
	delayRows = 2048
)

// Offline repairs each stretch of damage from both sides. It runs a Repairer ahead of the rows that it returns, so
// it knows where each stretch began and ended, and has models that have seen what follows.
type Offline struct {
	live *Repairer
	// These are rings of delayRows × channels: the input, plain clean's output, and the result so far.
	in, plain, out, scores []float32
	marks                  []Mark
	// first is the live repairer's count of rows when Offline began, and next is the next row to return.
	first, next int64
	// redone is, for each channel, the row before which its damage has been repaired from both sides.
	redone []int64
	// starts is, for each channel, the first row of its latest stretch.
	starts   []int64
	smoother smoother
}

// OfflineBytes is about the memory of an Offline, beyond its repairer's.
func OfflineBytes(channels int) float64 { return float64(channels) * delayRows * (4*4 + 1) }

// NewOffline returns an Offline that steps the given repairer.
func NewOffline(live *Repairer) *Offline {
	n := len(live.channels)
	ring := func() []float32 { return make([]float32, delayRows*n) }
	return &Offline{
		live: live, in: ring(), plain: ring(), out: ring(), scores: ring(), marks: make([]Mark, delayRows*n),
		first: live.rows, next: live.rows, redone: make([]int64, n), starts: make([]int64, n),
	}
}

func (o *Offline) index(c int, row int64) int { return int(row&(delayRows-1))*len(o.redone) + c }

// Ready reports whether a row must be taken with Pop before the next Push.
func (o *Offline) Ready() bool { return o.live.rows-o.next >= lookahead }

// Held returns how many rows have been pushed and not popped.
func (o *Offline) Held() int { return int(o.live.rows - o.next) }

// Push takes one row, with plain clean's output and scores as for Step. It changes nothing in the block.
func (o *Offline) Push(row Block) {
	n, now := len(o.redone), o.live.rows
	at := o.index(0, now)
	copy(o.in[at:], row.In)
	copy(o.plain[at:], row.Out)
	copy(o.out[at:], row.Out)
	clear(o.scores[at : at+n])
	copy(o.scores[at:], row.Scores)
	o.live.Step(Block{In: row.In, Out: o.out[at : at+n], Scores: o.scores[at : at+n], Marks: o.marks[at : at+n], Frozen: row.Frozen})
	for c := range n {
		if revision := o.live.views[c].revision; revision.rows > 0 {
			o.revise(c, now, revision)
		}
	}
}

// revise changes the marks of the rows before now. Those that turn out to be damaged have no repair as yet.
func (o *Offline) revise(c int, now int64, change revision) {
	if change.mark == Noise {
		// Noise is found after its row has been written.
		now++
	}
	from := max(now-int64(change.rows), o.next)
	if change.mark == Clipped {
		// The rail has just been found, and may have been touched before.
		from = o.next
	}
	for row := from; row < now; row++ {
		switch i := o.index(c, row); {
		case change.mark == Clipped && o.in[i] != o.in[o.index(c, now)]:
		case o.marks[i].Kind() == Gap:
		case change.mark == Good:
			o.out[i], o.scores[i], o.marks[i] = o.in[i], 0, Good
		case o.marks[i] == Good:
			o.marks[i] = change.mark | Unrepaired
		}
	}
}

// Pop writes the oldest row that is held into a block of one row. Call it when Ready, and at the end while any are Held.
func (o *Offline) Pop(row Block) {
	n, at := len(o.redone), o.index(0, o.next)
	for c, mark := range o.marks[at : at+n] {
		if mark != Good && o.redone[c] <= o.next {
			o.redo(c)
		}
	}
	copy(row.In, o.in[at:at+n])
	copy(row.Out, o.out[at:at+n])
	copy(row.Scores, o.scores[at:at+n])
	copy(row.Marks, o.marks[at:at+n])
	o.next++
}

// pieceRows of a long stretch are repaired at a time. The last piece is up to twice as long.
const pieceRows = 256

// redo repairs a channel's next piece of damage.
func (o *Offline) redo(c int) {
	if o.next == o.first || o.marks[o.index(c, o.next-1)] == Good {
		o.starts[c] = o.next
	}
	piece := span{o.next, o.next}
	for piece.to < o.live.rows && piece.rows() <= 2*pieceRows && o.marks[o.index(c, piece.to)] != Good {
		piece.to++
	}
	length := int(min(piece.to-o.starts[c], math.MaxInt32))
	if piece.rows() > 2*pieceRows {
		piece.to = piece.from + pieceRows
	}
	o.redone[c] = piece.to

	m := &o.live.channels[c].Model
	fit := m.without(o.lostTaps(m, piece))
	var estimates []float64
	if !m.isolated() && fit.trusted(length) {
		estimates = o.smoother.estimate(o, c, &fit, piece)
	}
	if estimates == nil {
		o.fallBack(c, piece, length)
		return
	}
	for k, estimate := range estimates {
		i := o.index(c, piece.from+int64(k))
		o.marks[i] = o.marks[i].Kind()
		if o.marks[i] == Clipped {
			estimate, _ = o.live.channels[c].beyondRail(estimate, o.in[i])
		}
		o.out[i] = narrow(estimate)
	}
}

// lostTaps returns the taps whose channels are damaged in over half of a piece. The others are read as repaired.
func (o *Offline) lostTaps(m *model, piece span) (lost tapSet) {
	for k, t := range m.taps() {
		damaged := 0
		for row := piece.from; row < piece.to; row++ {
			switch mark := o.marks[o.index(int(t.Channel), row)]; {
			case mark&Unrepaired != 0:
				damaged = piece.rows()
			case mark != Good:
				damaged++
			}
		}
		if 2*damaged > piece.rows() {
			lost |= 1 << k
		}
	}
	return lost
}

// fallBack deals with a piece that the neighbours cannot repair, in a stretch of the given length.
func (o *Offline) fallBack(c int, piece span, length int) {
	middle := o.index(0, (piece.from+piece.to)/2)
	blackout := !slices.Contains(o.marks[middle:middle+len(o.redone)], Good)
	before, after := o.out[o.index(c, piece.from-1)], o.out[o.index(c, piece.to)]
	if piece.to == o.live.rows {
		after = before
	}
	if piece.from == o.first {
		before = after
	}
	anchored := int64(length) < o.live.rows-o.first
	for row := piece.from; row < piece.to; row++ {
		i := o.index(c, row)
		switch kind := o.marks[i].Kind(); {
		case kind == Impulse && o.plain[i] != o.in[i], kind == Gap && length <= forecastRows && anchored && !missing(o.plain[i]):
			o.out[i], o.marks[i] = o.plain[i], kind
		case (kind == Gap || kind == Pop || kind == Impulse) && length <= shortRows && !blackout && anchored:
			share := float64(row-piece.from+1) / float64(piece.rows()+1)
			o.out[i], o.marks[i] = narrow((1-share)*float64(before)+share*float64(after)), kind|Unrepaired
		default:
			o.out[i], o.marks[i] = o.in[i], kind|Unrepaired
		}
	}
}
