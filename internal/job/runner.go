package job

import (
	"context"
	"io"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

// A Runner is a job as it runs. Files, pipes, live tables and other programs all push their rows through one.
// It alone owns the calibration window, the rows that wait, the scores and the checkpoint.
//
// Call its methods one at a time, but for Score and Release, which may run beside Push.
type Runner struct {
	spec  *Spec
	input *input
	model model
	journal

	// window is the rows that a new channel takes its units from, or 0. gathering says that frames wait for it to fill.
	window    int
	gathering bool
	// lookahead is how many later rows a frame waits for.
	lookahead int
	// held are the frames that wait, oldest first, and next is room for the rows that follow one.
	held []*stage.Frame
	next []float32
	// shown are the rows that follow the last frame, and are never stepped.
	shown []float32
	// survey is nil, or looks among the rows that pass for a path that the filters do not reach.
	survey *pathSurvey
	// spare has the planes that Release has given back.
	spare chan stage.Frame

	// rows counts those that have been stepped.
	rows  int64
	start time.Time
}

// model is what a runner steps: a bank of fixed channels, or a fleet whose series come and go.
// Its frames are as wide as the input, and their planes as the output.
type model interface {
	// gather adds a frame to a calibration window of so many rows, and reports whether that is still open.
	gather(f *stage.Frame, rows int) (open bool)
	// calibrate takes units from what has been gathered, if anything.
	calibrate() error
	// step returns how many rows it did: all, unless ctx ends first.
	step(ctx context.Context, f *stage.Frame) (rows int, err error)
	// score takes the block that the frame was read from, or nil.
	score(f *stage.Frame, from *recording.Block) error
	// describe adds what the model knows to a result.
	describe(*Result) error

	// width is the columns of output.
	width() int
	NewBuffer(n int) ([]float32, error)
	Save(io.Writer) error
	SaveFile(path string) error
	Close() error
}

// newRunner resumes the checkpoint that a spec names, or starts afresh. Close the runner when done.
func newRunner(s *Spec, in *input) (_ *Runner, err error) {
	r := &Runner{spec: s, input: in, journal: journal{monitor: s.Monitor}, spare: make(chan stage.Frame, framesInFlight), start: time.Now()}
	saved, err := s.checkpoint().Read()
	if err != nil {
		return nil, err
	}
	if saved == nil && !in.config.Textbook {
		r.window = s.calibrationRows()
	}
	if saved == nil {
		r.warnOfRate()
		r.suitPath()
	}
	if in.Info().Live {
		r.model, err = startSeries(r, saved)
	} else {
		r.model, err = startChannels(r, saved)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Push takes the next rows. It steps each frame that need wait no longer, and gives it to done, in order.
// A frame must stay as it is until then. One with no Out is lent the planes that the spec asks for, until Release.
//
// If ctx ends, Push stops between two rows, and Rows says where.
func (r *Runner) Push(ctx context.Context, f *stage.Frame, done func(*stage.Frame) error) error {
	f.Begin(r.input.width())
	r.held = append(r.held, f)
	r.watchPath(f)
	if err := r.see(f); err != nil {
		return err
	}
	return r.stepHeld(ctx, false, done)
}

// Show takes rows that follow the last frame, for it to look at. They are not stepped, and only Flush may come next.
func (r *Runner) Show(f *stage.Frame) { r.shown = append(r.shown, f.In...) }

// Flush is for the end of the input. It steps the frames that still wait.
func (r *Runner) Flush(ctx context.Context, done func(*stage.Frame) error) error {
	r.watchPath(nil)
	if err := r.endWindow(); err != nil {
		return err
	}
	return r.stepHeld(ctx, true, done)
}

// see adds a frame to the calibration window.
func (r *Runner) see(f *stage.Frame) error {
	if r.gathering = r.window > 0 && r.model.gather(f, r.window); r.gathering {
		return nil
	}
	return r.endWindow()
}

func (r *Runner) endWindow() error {
	r.gathering = false
	return r.model.calibrate()
}

// calibrateOn fills the window from a reader whose rows are not to be stepped yet.
func (r *Runner) calibrateOn(ctx context.Context, in *input) error {
	if r.window == 0 {
		return nil
	}
	if err := in.readFirst(ctx, r.window, r.see); err != nil {
		return err
	}
	return r.endWindow()
}

func (r *Runner) stepHeld(ctx context.Context, ended bool, done func(*stage.Frame) error) error {
	for !r.gathering && len(r.held) > 0 {
		f := r.held[0]
		if r.lookahead > 0 {
			var complete bool
			if f.Next, complete = r.following(); !complete && !ended {
				return nil
			}
		}
		r.held = r.held[:copy(r.held, r.held[1:])]
		if err := r.equip(f); err != nil {
			return err
		}
		f.Frozen, f.FreeRun = r.spec.Freeze, r.runsFree()
		rows, err := r.model.step(ctx, f)
		r.rows, f.Next = r.rows+int64(rows), nil
		if err == nil {
			err = done(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// following returns the rows that follow the oldest frame, and whether they reach as far as the lookahead or a break.
func (r *Runner) following() (rows []float32, complete bool) {
	if r.next == nil {
		r.next = make([]float32, r.lookahead*r.input.width())
	}
	n := 0
	for _, f := range r.held[1:] {
		if f.AfterBreak || n == len(r.next) {
			return r.next[:n], true
		}
		n += copy(r.next[n:], f.In)
	}
	n += copy(r.next[n:], r.shown)
	return r.next[:n], n == len(r.next)
}

// runsFree reports whether the models are to read their own output, since the input has no targets.
func (r *Runner) runsFree() bool { return r.spec.Job == Identify && len(r.input.wiring.targets) == 0 }

// equip lends planes to a frame that has none.
func (r *Runner) equip(f *stage.Frame) (err error) {
	if f.Out != nil {
		return nil
	}
	var spare stage.Frame
	select {
	case spare = <-r.spare:
	default:
	}
	n, paths := f.Rows()*r.model.width(), r.spec.planePaths()
	for k, plane := range f.Planes() {
		if paths[k] == "" {
			continue
		}
		if *plane = *spare.Planes()[k]; cap(*plane) < n {
			// Pinned memory lasts as long as the bank, so a plane that was too small is not followed by many.
			if *plane, err = r.model.NewBuffer(max(n, 2*cap(*plane))); err != nil {
				return err
			}
		}
		*plane = (*plane)[:n]
	}
	if r.input.config.RepairsArray() {
		f.Damage = room.Resized(spare.Damage, n)
	}
	return nil
}

// Release takes back the planes that a frame was lent.
func (r *Runner) Release(f *stage.Frame) {
	select {
	case r.spare <- *f:
	default:
	}
	*f = stage.Frame{}
}

// Score adds a frame that has been stepped to the scores. It takes the block that the frame was read from, or nil.
func (r *Runner) Score(f *stage.Frame, from *recording.Block) error { return r.model.score(f, from) }

// Rows counts those that the runner has stepped.
func (r *Runner) Rows() int64 { return r.rows }

// Forecast returns the rows that follow the last one stepped, and changes nothing.
func (r *Runner) Forecast(ctx context.Context, rows int) (bank.Forecast, error) {
	return r.channels().forecast(ctx, rows)
}

// Save writes a checkpoint of the rows that have been stepped.
func (r *Runner) Save(w io.Writer) error { return r.model.Save(w) }

// SaveFile is Save to a file, which appears whole or not at all. It is refused while a run is using the file.
func (r *Runner) SaveFile(path string) error { return r.model.SaveFile(path) }

// Result describes the rows that have been scored so far.
func (r *Runner) Result() (*Result, error) {
	result := &Result{Rows: r.rows, Elapsed: time.Since(r.start)}
	err := r.model.describe(result)
	r.warn(result.Summary.Harm()...)
	result.Warnings = r.allWarnings()
	return result, err
}

// Close frees the runner's threads and device memory.
func (r *Runner) Close() error { return r.model.Close() }

// channels returns the model, unless the input is a live table.
func (r *Runner) channels() *channelModel {
	m, _ := r.model.(*channelModel)
	return m
}
