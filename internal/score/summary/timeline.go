package summary

import "slices"

// A Merger summarises a stretch of rows. Its zero value stands for no rows.
type Merger[T any] interface {
	// Merge returns the summary of this stretch and the next.
	Merge(next T) T
}

// Timeline divides a run of unknown length into a bounded number of equal spans, by merging them
// in pairs whenever the bound is reached.
type Timeline[T Merger[T]] struct {
	full     []T
	limit    int
	width    int
	open     T
	openRows int
}

// NewTimeline returns a timeline of at most limit spans, an even number, which start width rows wide.
func NewTimeline[T Merger[T]](limit, width int) Timeline[T] {
	return Timeline[T]{full: make([]T, 0, limit), limit: limit, width: width}
}

// Add appends a stretch of rows, which must not cross the end of a span.
func (t *Timeline[T]) Add(stretch T, rows int) {
	t.open = t.open.Merge(stretch)
	t.openRows += rows
	if t.openRows < t.width {
		return
	}
	var none T
	t.full, t.open, t.openRows = append(t.full, t.open), none, 0
	if len(t.full) < t.limit {
		return
	}
	for i := range t.limit / 2 {
		t.full[i] = t.full[2*i].Merge(t.full[2*i+1])
	}
	t.full, t.width = t.full[:t.limit/2], 2*t.width
}

// Width returns the rows in each span but the last, which may have fewer.
func (t *Timeline[T]) Width() int { return t.width }

// Spans returns a copy of the spans.
func (t *Timeline[T]) Spans() []T {
	spans := slices.Clone(t.full)
	if t.openRows > 0 {
		spans = append(spans, t.open)
	}
	return spans
}

// Clone returns a timeline that can be added to without changing this one.
func (t *Timeline[T]) Clone() Timeline[T] {
	clone := *t
	clone.full = slices.Clone(t.full)
	return clone
}
