package job

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/recording"
)

// liveRows is the most rows of a live table that are read at a time.
const liveRows = 4096

// mayBeLive reports whether someone may be waiting for the output, and no other file needs the series side by side.
func (t Task) mayBeLive(o *Options) bool {
	for _, path := range t.measurePaths() {
		if path != "" && !recording.TakesLiveRows(path) {
			return false
		}
	}
	sideBySide := t.Report != "" || t.Events != "" || t.Array || t.Offline || t.Mains != 0 || t.Ahead > 0
	return recording.WritesLive(o.Output, o.Write) && !sideBySide
}

// liveRun answers a long table on a pipe row by row. It is its own output.
type liveRun struct {
	*run
	roster
	writer   *recording.Writer
	measures measureFiles
	// held is the blocks that wait for a new series to be calibrated.
	held     []*recording.Block
	rows     int64
	lastRows int
}

func (r *run) doLive(ctx context.Context) (*Result, error) {
	start := time.Now()
	l := &liveRun{run: r}
	if err := l.startFleet(); err != nil {
		return nil, err
	}
	defer l.fleet.Close()
	r.saver = newSaver(r.options.stateDestination(), l.fleet.Save, r.options.SaveEvery)
	defer r.saver.wait()

	write := r.options.Write
	write.Columns, write.Names, write.Classes = nil, nil, nil
	var err error
	if l.writer, err = recording.Create(r.options.Output, r.input.Reader, write); err != nil {
		return nil, err
	}
	defer l.abort()
	if err := l.measures.create(r, write); err != nil {
		return nil, err
	}

	// A block once read is finished, so that the state ends where the output does.
	steady := context.WithoutCancel(ctx)
	var end error
	for end == nil {
		var b *recording.Block
		b, end = l.read(ctx)
		if end == nil {
			end = l.admit(b)
		}
		if end == nil {
			if err := l.answer(steady, b); err != nil {
				return nil, err
			}
		}
	}
	if err := l.enlist(); err != nil {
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
	return r.finish(l, flow, &Result{Steps: l.rows, Backend: l.info, Resumed: l.saved != nil})
}

// read waits for the next block, and meanwhile saves when that is due. A read that ctx ends is left behind.
func (l *liveRun) read(ctx context.Context) (*recording.Block, error) {
	// Each block is sized by the last, since a slow sender's rows come one at a time and may all be held.
	b, done := l.input.NewBlock(min(2*l.lastRows+8, liveRows)), make(chan error, 1)
	go func() { done <- l.input.Read(b) }()
	for ctx.Err() == nil {
		select {
		case err := <-done:
			l.lastRows = b.Rows
			return b, cmp.Or(ctx.Err(), err)
		case <-l.saver.ticks:
			l.saver.tick(l.rows, &l.journal)
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// answer takes a block, and writes all the rows that need not wait.
func (l *liveRun) answer(ctx context.Context, b *recording.Block) error {
	if err := l.see(b); err != nil {
		return err
	}
	l.held = append(l.held, b)
	return l.flush(ctx)
}

func (l *liveRun) flush(ctx context.Context) error {
	for len(l.held) > 0 {
		b := l.held[0]
		members := make([]*member, b.Rows)
		for row := range members {
			index, _ := b.Series(row)
			members[row] = l.byIndex[index]
			if !members[row].enlisted {
				return nil
			}
		}
		if err := l.step(ctx, b, members); err != nil {
			return err
		}
		l.held, l.rows = l.held[1:], l.rows+int64(b.Rows)
		l.progress(l.rows, recording.Unknown)
	}
	return nil
}

// step filters, scores and writes a block. members has the series of each row.
func (l *liveRun) step(ctx context.Context, b *recording.Block, members []*member) error {
	samples, results := make([]bank.Sample, b.Rows), make([]bank.Result, b.Rows)
	for row, m := range members {
		samples[row] = bank.Sample{Series: m.key, Value: b.Data[row]}
	}
	step := l.fleet.Step
	if l.options.Freeze {
		step = l.fleet.StepFrozen
	}
	if err := step(ctx, samples, results); err != nil {
		return err
	}

	values := make([]float32, b.Rows)
	for row, m := range members {
		values[row] = results[row].Out
		if m.passed {
			values[row] = b.Data[row]
		}
		m.in, m.out = append(m.in, b.Data[row]), append(m.out, values[row])
	}
	for _, m := range members {
		if err := m.score(); err != nil {
			return err
		}
	}
	if err := l.writer.Write(b, values); err != nil {
		return err
	}
	return l.measures.each(func(measure int, w *recording.Writer) error {
		for row, r := range results {
			values[row] = [...]float32{pipeline.Deviations: r.Deviation, pipeline.ZScores: r.ZScore, pipeline.Lower: r.Lower, pipeline.Upper: r.Upper}[measure]
		}
		return w.Write(b, values)
	})
}

func (l *liveRun) commit() (recording.Report, error) {
	written, err := l.writer.Commit()
	if err == nil {
		err = l.measures.commit(l.task, &written)
	}
	return written, err
}

func (l *liveRun) abort() {
	l.writer.Abort()
	l.measures.abort()
}

func (l *liveRun) score(result *Result) error {
	keys := make([]string, len(l.members))
	for i, m := range l.members {
		keys[i] = m.key
	}
	statuses, err := l.fleet.Status(keys...)
	if err != nil {
		return err
	}
	parts := make([]summary.Summary, len(l.members))
	for i, m := range l.members {
		parts[i] = m.scorer.Summary([]summary.Restarts{summary.Restarts(statuses[i].Health)})
		if m.passed {
			result.Triggers = append(result.Triggers, Trigger{Index: i, Name: m.name, By: ByLabel})
		}
	}
	result.Summary = summary.Join(parts)
	l.warn(result.Summary.Harm()...)
	return nil
}
