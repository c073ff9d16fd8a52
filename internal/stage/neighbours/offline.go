package neighbours

import (
	"context"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

const (
	// heldRows is how far the stage runs ahead of an offline output, and ringRows has room for as many behind it.
	heldRows = 2 * lessonRows
	ringRows = 2 * heldRows
)

// Offline returns a pass that repairs each stretch of damage from both sides.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		const bytesPerSample = 4*4 + 1
		if err := room.CheckFilters(float64(s.width)*ringRows*bytesPerSample, s.width); err != nil {
			return err
		}
		d := newDelay(s, visit)
		if err := earlier(ctx, rows, d.add); err != nil {
			return err
		}
		return d.flush()
	}
}

// delay runs the stage ahead of the rows that it gives, so it knows where each stretch began and ended.
type delay struct {
	*Stage
	// These are rings of ringRows × channels: the input, plain clean's output, and the result so far.
	// The input's first sightRows come again after its last, so that the rows in sight always lie together.
	input, plain, result, resultScores []float32
	damage                             []stage.Mark
	// first is the first row since the start or a break. The rows before taken have come, and those before given have gone.
	first, taken, given int64
	// redone is, for each channel, the row before which its damage has been repaired from both sides.
	redone []int64
	bridge [lessonRows]float64

	// Frames go to visit in the sizes that they came in. sizes has the values in each that is yet to go.
	// The first of those is frame, as far as it is filled.
	visit func(*stage.Frame) error
	sizes []int
	frame stage.Frame
}

func newDelay(s *Stage, visit func(*stage.Frame) error) *delay {
	ring := func(rows int) []float32 { return make([]float32, rows*s.width) }
	return &delay{
		Stage: s, input: ring(ringRows + sightRows), plain: ring(ringRows), result: ring(ringRows), resultScores: ring(ringRows),
		damage: make([]stage.Mark, ringRows*s.width), first: s.row, taken: s.row, given: s.row,
		redone: make([]int64, s.width), visit: visit,
	}
}

func (d *delay) index(c int, row int64) int { return int(row&(ringRows-1))*d.width + c }

// add takes a frame from the earlier stages.
func (d *delay) add(f *stage.Frame) error {
	if f.AfterBreak {
		if err := d.flush(); err != nil {
			return err
		}
		d.first, d.frame.AfterBreak = d.row, true
		d.restart()
	}
	d.sizes = append(d.sizes, len(f.In))
	for from := 0; from < len(f.In); from += d.width {
		at, to := d.index(0, d.taken), from+d.width
		copy(d.input[at:], f.In[from:to])
		if at < sightRows*d.width {
			copy(d.input[at+ringRows*d.width:], f.In[from:to])
		}
		copy(d.plain[at:], f.Out[from:to])
		copy(d.result[at:], f.Out[from:to])
		clear(d.resultScores[at:][:d.width])
		if f.Scores != nil {
			copy(d.resultScores[at:], f.Scores[from:to])
		}
		d.taken++
		if err := d.catchUp(sightRows, heldRows); err != nil {
			return err
		}
	}
	return nil
}

func (d *delay) flush() error { return d.catchUp(0, 0) }

// catchUp steps all but so many of the rows that have come, and gives all but so many of those.
func (d *delay) catchUp(unstepped, held int64) (err error) {
	for d.taken-d.row > unstepped && err == nil {
		err = d.step()
	}
	for d.row-d.given > held && err == nil {
		err = d.give()
	}
	return err
}

// step steps a row, and marks the rows that passed for good before each verdict came. Those have no repair as yet.
// An impulse has no such rows, and nor has an episode that is excused.
func (d *delay) step() error {
	now := d.row
	from, to := d.index(0, now), d.index(d.width, now)
	err := d.Step(&stage.Frame{
		In: d.input[from:to], Next: d.input[to:][:int(d.taken-now-1)*d.width],
		Out: d.result[from:to], Scores: d.resultScores[from:to], Damage: d.damage[from:to],
	})
	for c, mark := range d.damage[from:to] {
		ch := &d.channels[c]
		for row := max(now-int64(ch.late), d.given); row < now && mark.Kind() > stage.Impulse; row++ {
			if i := d.index(c, row); d.damage[i] == stage.Good {
				d.damage[i] = mark | stage.Unrepaired
			}
		}
		if ch.acquitted > 0 {
			d.acquit(c, now-int64(ch.acquitted))
		}
	}
	return err
}

// acquit takes back the detector's verdicts on a channel, from the stretch that holds a row until now.
func (d *delay) acquit(c int, from int64) {
	for row := d.row - 2; row >= d.given && (row >= from || !d.isGood(c, row)); row-- {
		if i := d.index(c, row); isDetected(d.damage[i].Kind()) {
			d.result[i], d.damage[i], d.resultScores[i] = d.plain[i], asPlain(d.input[i], d.plain[i]), 0
		}
	}
}

// give moves the oldest row into the frame, and passes that on once it is full.
func (d *delay) give() error {
	f := &d.frame
	from, to := d.index(0, d.given), d.index(d.width, d.given)
	for c, mark := range d.damage[from:to] {
		if mark != stage.Good && d.redone[c] <= d.given {
			d.redo(c)
		}
	}
	f.In, f.Out = append(f.In, d.input[from:to]...), append(f.Out, d.result[from:to]...)
	f.Scores, f.Damage = append(f.Scores, d.resultScores[from:to]...), append(f.Damage, d.damage[from:to]...)
	if d.given++; len(f.In) < d.sizes[0] {
		return nil
	}
	f.Begin(d.width)
	err := d.visit(f)
	*f, d.sizes = stage.Frame{In: f.In[:0], Out: f.Out[:0], Scores: f.Scores[:0], Damage: f.Damage[:0]}, d.sizes[1:]
	return err
}
