package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/interrupt"
	"github.com/rffbank/rffbank/internal/phrase"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/summary"
	"github.com/rffbank/rffbank/internal/trigger"
	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream/internal/fleet"
	"github.com/rffbank/rffbank/stream/internal/pipeline"
)

// liveRows is the most rows of a live table that are read at a time.
const liveRows = 4096

// mayBeLive reports whether someone may be waiting for the output, and no other file needs the series side by side.
func (t Task) mayBeLive(o *Options) bool {
	return recording.WritesLive(o.Output, o.Write) && t.Report == "" && t.Events == "" && !t.Array && !t.Offline && t.Mains == 0
}

// liveRun answers a long table on a pipe row by row. It is its own output.
type liveRun struct {
	*run
	fleet  fleet.Fleet
	writer *recording.Writer
	// places has the fleet's number for each of the table's series, and saved that for each name in the checkpoint.
	places []int
	saved  map[string]int
	// held is the blocks that wait for a new series to be calibrated.
	held     []*recording.Block
	rows     int64
	lastRows int
	horizon  int

	scorers  []*summary.Scorer // by the fleet's number
	triggers []Trigger
	passed   map[int]bool
}

func (r *run) doLive(ctx context.Context) (*Result, error) {
	start := time.Now()
	l := &liveRun{run: r, passed: map[int]bool{}, horizon: r.input.config.Horizon}
	l.fleet = fleet.Fleet{NewBank: l.newBank, Frozen: r.options.Freeze, Observe: l.observe}
	defer l.fleet.Close()
	if err := l.start(); err != nil {
		return nil, err
	}
	write := r.options.Write
	write.Columns, write.Names, write.Classes = nil, nil, nil
	var err error
	if l.writer, err = recording.Create(r.options.Output, r.input.Reader, write); err != nil {
		return nil, err
	}
	defer l.abort()

	// A block once read is finished, so that the state ends where the output does.
	steady := context.WithoutCancel(ctx)
	var end error
	for end == nil {
		var b *recording.Block
		b, end = interrupt.Call(ctx, l.read)
		if end == nil {
			end = l.admit(b)
		}
		if end == nil {
			if err := l.answer(steady, b); err != nil {
				return nil, err
			}
		}
	}
	if err := l.fleet.Form(); err != nil {
		return nil, err
	}
	if err := l.flush(steady); err != nil {
		return nil, err
	}

	flow := pipeline.Flow{Rows: l.rows, Elapsed: time.Since(start), Interrupted: ctx.Err() != nil}
	if !flow.Interrupted && !errors.Is(end, io.EOF) {
		flow.Cut = end
	}
	if l.rows == 0 {
		return nil, flow.Emptiness()
	}
	return r.finish(l, flow)
}

// start resumes the checkpoint, whose series are then all that there may be, or readies the fleet for new ones.
func (l *liveRun) start() error {
	o := l.options
	saved, err := o.checkpoint().Read()
	if err != nil {
		return err
	}
	if saved == nil {
		l.fleet.Record = o.stateDestination() != ""
		if !l.input.config.Textbook {
			l.fleet.Calibrate = o.calibrationRows()
		}
		return nil
	}
	if saved.Array {
		return o.checkpoint().Refusal(errors.New("it is an array's, which needs the series side by side; give --array"))
	}
	l.saved, l.horizon = map[string]int{}, saved.Horizon
	for _, name := range saved.Names {
		if l.saved[name], err = l.begin(name); err != nil {
			return err
		}
	}
	return l.fleet.Form()
}

// newBank makes the first bank as any run does, and the later ones like it.
func (l *liveRun) newBank(names []string) (_ *bank.Bank, err error) {
	if l.input.config, err = l.task.config(l.options, names, wiring{targets: pick.All(len(names))}); err != nil {
		return nil, err
	}
	if l.model != nil {
		return bank.New(l.input.config)
	}
	if err := l.startModel(); err != nil {
		return nil, err
	}
	return l.model.Bank, nil
}

// begin gives a series a place in the fleet, and a scorer.
func (l *liveRun) begin(name string) (int, error) {
	scorer, err := summary.New(summary.Config{Job: summary.Job(l.task.Job), Names: []string{name}, Horizon: l.horizon})
	if err != nil {
		return 0, err
	}
	place := l.fleet.Begin(name)
	l.scorers = append(l.scorers, scorer)
	if l.task.Job == Clean && trigger.IsName(name) {
		scorer.MarkTrigger(0)
		l.triggers, l.passed[place] = append(l.triggers, Trigger{Index: place, Name: name, By: ByLabel}), true
		l.note("note: " + fmt.Sprintf(passedThrough, phrase.Quote(name)))
	}
	return place, nil
}

// read sizes each block by the last, since a slow sender's rows come one at a time and may all be held.
func (l *liveRun) read() (*recording.Block, error) {
	b := l.input.NewBlock(min(2*l.lastRows+8, liveRows))
	err := l.input.Read(b)
	l.lastRows = b.Rows
	return b, err
}

// admit refuses a block that has a series which the checkpoint lacks.
func (l *liveRun) admit(b *recording.Block) error {
	for row := range b.Rows {
		_, name := b.Series(row)
		if _, known := l.saved[name]; !known && l.saved != nil {
			return fmt.Errorf("the series %s is not in %s; to learn it too, give --state a new name", phrase.Quote(name), l.options.State)
		}
	}
	return nil
}

// answer takes a block, and writes all the rows that need not wait.
func (l *liveRun) answer(ctx context.Context, b *recording.Block) (err error) {
	for row, v := range b.Data {
		index, name := b.Series(row)
		if index == len(l.places) {
			place, known := l.saved[name]
			if !known {
				if place, err = l.begin(name); err != nil {
					return err
				}
			}
			l.places = append(l.places, place)
		}
		if err := l.fleet.Add(l.places[index], v); err != nil {
			return err
		}
	}
	l.held = append(l.held, b)
	return l.flush(ctx)
}

func (l *liveRun) flush(ctx context.Context) error {
	if err := l.fleet.Step(ctx); err != nil {
		return err
	}
	for len(l.held) > 0 {
		b := l.held[0]
		places, results := make([]int, b.Rows), make([]float32, b.Rows)
		for row := range places {
			index, _ := b.Series(row)
			places[row] = l.places[index]
			if !l.fleet.IsStepped(places[row]) {
				return nil
			}
		}
		for row, place := range places {
			results[row] = l.fleet.Take(place)
		}
		if err := l.writer.Write(b, results); err != nil {
			return err
		}
		l.held, l.rows = l.held[1:], l.rows+int64(b.Rows)
		l.progress(l.rows, recording.Unknown)
	}
	return nil
}

func (l *liveRun) observe(place int, in, out []float32) error {
	if l.passed[place] {
		copy(out, in)
	}
	return l.scorers[place].Add(in, out)
}

func (l *liveRun) commit() (recording.Report, error) { return l.writer.Commit() }

func (l *liveRun) abort() { l.writer.Abort() }

// score also leaves the model as one bank of all the series, if it is to be saved.
func (l *liveRun) score(result *Result) error {
	health, err := l.fleet.Health()
	if err != nil {
		return err
	}
	parts := make([]summary.Summary, len(l.scorers))
	for i, scorer := range l.scorers {
		parts[i] = scorer.Summary([]summary.Restarts{summary.Restarts(health[i])})
	}
	result.Summary, result.Triggers, result.Steps = summary.Join(parts), l.triggers, l.rows
	l.warn(result.Summary.Harm()...)
	if l.model.saveTo != "" {
		l.model.Bank, err = l.fleet.Merge(context.Background())
	}
	return err
}
