package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// seriesModel is the model of a live table, whose series join a fleet as they appear.
//
// New series gather a calibration window together. It ends when one of them has had its fill, or at the first row of
// an older series, which must not be held up. A series whose window is too short finds its units as it goes.
type seriesModel struct {
	*bank.Fleet
	runner *Runner
	// saved is nil, or the configuration of the checkpoint that was resumed.
	saved   *bank.Config
	horizon int
	info    bank.Info

	// passes has each series of the fleet, and says whether it is a trigger.
	passes map[string]bool
	// first lists the series of the calibration window, and windows has their samples.
	first   []string
	windows map[string][]float32

	// scored belongs to whoever scores.
	scored map[string]*seriesScore
}

// seriesScore is a series' scorer, with the samples of the frame at hand.
type seriesScore struct {
	*summary.Scorer
	in, out []float32
}

// startSeries resumes the saved fleet, or readies an empty one.
func startSeries(r *Runner, saved *bank.Config) (m *seriesModel, err error) {
	m = &seriesModel{runner: r, saved: saved, passes: map[string]bool{}, windows: map[string][]float32{}, scored: map[string]*seriesScore{}}
	if saved != nil {
		return m, m.resume()
	}
	c := r.input.config
	if err := r.checkCoverage(c.Coverage); err != nil {
		return nil, err
	}
	m.horizon = c.Horizon
	if m.Fleet, err = bank.NewFleet(c); err == nil {
		m.TakeCentred(r.input.centred)
	}
	return m, err
}

func (m *seriesModel) resume() error {
	r, saved := m.runner, *m.saved
	if saved.Array {
		return r.spec.checkpoint().Refusal(message.Errorf("it is an array's, which needs the series side by side; give --array"))
	}
	want, err := m.configFor(saved.Names)
	if err == nil {
		err = r.checkCoverage(cmp.Or(want.Coverage, saved.Coverage))
	}
	if err == nil {
		m.Fleet, err = r.spec.checkpoint().ResumeFleet(want, saved, r.input.Info())
	}
	if err != nil {
		return err
	}
	m.horizon = saved.Horizon
	m.TakeCentred(r.input.centred)
	if err := m.announce(saved.Names); err != nil {
		return errors.Join(err, m.Close())
	}
	r.note(fmt.Sprintf("resumed: %s, with %d series", r.spec.State, len(saved.Names)))
	if !r.spec.AddNew {
		r.input.admitOnly(saved.Names, r.spec.State)
	}
	return nil
}

// configFor describes the bank that the spec asks for on some series.
func (m *seriesModel) configFor(names []string) (bank.Config, error) {
	return m.runner.spec.config(names, wiring{targets: pick.All(len(names))})
}

// announce takes note of series that have joined. With the first, it says what the input is and what they run on.
func (m *seriesModel) announce(names []string) error {
	r := m.runner
	if m.info.Backend == "" {
		status, err := m.Status(names[0])
		if err != nil {
			return err
		}
		m.info = status[0].Info
		r.describe(r.input.Reader)
		r.noteBackend(m.info)
	}
	for _, name := range names {
		if m.passes[name] = r.spec.Job == Clean && trigger.IsName(name); m.passes[name] {
			r.note("note: " + r.spell(passedThrough, phrase.Quote(name)))
		}
	}
	return nil
}

// join adds series to the fleet.
func (m *seriesModel) join(names []string) error {
	c, err := m.configFor(names)
	if err == nil && m.saved != nil {
		c, err = checkpoint.Newcomers(c, *m.saved)
	}
	if err != nil {
		return err
	}
	for i, name := range names {
		if err := m.Add(name, c.Filters[i].Settings); err != nil {
			return err
		}
	}
	return m.announce(names)
}

func (*seriesModel) width() int { return 1 }

// NewBuffer returns ordinary memory, since a fleet copies its samples.
func (*seriesModel) NewBuffer(n int) ([]float32, error) { return make([]float32, n), nil }

func (m *seriesModel) gather(f *stage.Frame, rows int) (open bool) {
	for row, name := range f.Series {
		window := m.windows[name]
		if _, older := m.passes[name]; older || len(window) == rows {
			return false
		}
		if window == nil {
			m.first = append(m.first, name)
		}
		m.windows[name] = append(window, f.In[row])
	}
	return true
}

func (m *seriesModel) calibrate() error {
	if m.first == nil {
		return nil
	}
	if err := m.join(m.first); err != nil {
		return err
	}
	for name, window := range m.windows {
		if err := m.Calibrate(name, window); err != nil {
			return err
		}
	}
	m.first = nil
	clear(m.windows)
	return nil
}

func (m *seriesModel) step(ctx context.Context, f *stage.Frame) (rows int, err error) {
	var added []string
	for _, name := range f.Series {
		if _, known := m.passes[name]; !known {
			m.passes[name], added = false, append(added, name)
		}
	}
	if added != nil {
		err = m.join(added)
	}
	if err == nil {
		err = m.StepBlock(ctx, bank.Block(*f))
	}
	if err != nil {
		return 0, err
	}
	for row, name := range f.Series {
		if m.passes[name] {
			f.Out[row] = f.In[row]
		}
	}
	return f.Rows(), nil
}

func (m *seriesModel) scoreOf(name string) (s *seriesScore, err error) {
	if s = m.scored[name]; s == nil {
		s = &seriesScore{}
		s.Scorer, err = summary.New(summary.Config{Job: m.runner.spec.Job, Names: []string{name}, Horizon: m.horizon})
		m.scored[name] = s
	}
	return s, err
}

func (m *seriesModel) score(f *stage.Frame, from *recording.Block) error {
	var due []*seriesScore
	for row, name := range f.Series {
		if m.runner.spec.Job == Clean && from != nil && from.IsAbsent(row, 0) {
			continue
		}
		s, err := m.scoreOf(name)
		if err != nil {
			return err
		}
		if len(s.in) == 0 {
			due = append(due, s)
		}
		s.in, s.out = append(s.in, f.In[row]), append(s.out, f.Out[row])
	}
	for _, s := range due {
		if err := s.Add(s.in, s.out); err != nil {
			return err
		}
		s.in, s.out = s.in[:0], s.out[:0]
	}
	return nil
}

func (m *seriesModel) describe(result *Result) error {
	result.Steps, result.Backend, result.Resumed = result.Rows, m.info, m.saved != nil
	names := m.Names()
	statuses, err := m.Status(names...)
	if err != nil {
		return err
	}
	parts := make([]summary.Summary, len(names))
	for i, name := range names {
		s, err := m.scoreOf(name)
		if err != nil {
			return err
		}
		if m.passes[name] {
			s.MarkPassed(0, summary.Trigger)
			result.Triggers = append(result.Triggers, Trigger{Index: i, Name: name, By: ByLabel})
		}
		parts[i] = s.Summary([]summary.Restarts{summary.Restarts(statuses[i].Health)})
	}
	result.Summary = summary.Join(parts)
	return nil
}
