package job

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// roster is the series of a live table, which join its fleet as they appear.
type roster struct {
	fleet   *bank.Fleet
	info    bank.Info
	horizon int
	// saved is nil, or the configuration of the checkpoint that was resumed.
	saved *bank.Config

	// members start with the checkpoint's. byIndex has them by the table's numbers.
	members, byIndex []*member
	byName           map[string]*member

	// A new series takes its units from its first samples, up to windowRows of them. So those that are waiting join
	// once some series has had more than that since the first of them began, which sinceNew counts.
	windowRows int
	waiting    []*member
	sinceNew   map[*member]int
}

type member struct {
	// key is its name in the fleet, which may also hold what a checkpoint must keep.
	name, key string
	// enlisted says that it is in the fleet. Until then, window has its samples.
	enlisted bool
	window   []float32
	// passed says that it is a trigger.
	passed bool
	// in and out wait for the scorer.
	scorer  *summary.Scorer
	in, out []float32
}

func (m *member) score() error {
	if len(m.in) == 0 {
		return nil
	}
	err := m.scorer.Add(m.in, m.out)
	m.in, m.out = m.in[:0], m.out[:0]
	return err
}

// startFleet resumes the checkpoint, or readies an empty fleet.
func (l *liveRun) startFleet() (err error) {
	o, c := l.options, l.input.config
	l.byName, l.sinceNew = map[string]*member{}, map[*member]int{}
	if l.saved, err = o.checkpoint().Read(); err != nil {
		return err
	}
	if l.saved != nil {
		return l.resumeFleet()
	}
	if err := l.checkCoverage(c.Coverage); err != nil {
		return err
	}
	if !c.Textbook {
		l.windowRows = o.calibrationRows()
	}
	l.horizon = c.Horizon
	l.warnOfRate()
	l.fleet, err = bank.NewFleet(c)
	return err
}

func (l *liveRun) resumeFleet() error {
	o, saved := l.options, *l.saved
	if saved.Array {
		return o.checkpoint().Refusal(errors.New("it is an array's, which needs the series side by side; give --array"))
	}
	want, err := l.configFor(saved.Names)
	if err == nil {
		err = l.checkCoverage(cmp.Or(want.Coverage, saved.Coverage))
	}
	if err != nil {
		return err
	}
	if l.fleet, err = o.checkpoint().ResumeFleet(want, saved, l.input.Info()); err != nil {
		return err
	}
	l.horizon = saved.Horizon
	for i, key := range l.fleet.Names() {
		m, err := l.newMember(saved.Names[i])
		if err != nil {
			return errors.Join(err, l.fleet.Close())
		}
		m.key, m.enlisted = key, true
	}
	if err := l.announce(); err != nil {
		return errors.Join(err, l.fleet.Close())
	}
	l.note(fmt.Sprintf("resumed: %s, with %d series", o.State, len(l.members)))
	return nil
}

// configFor describes the bank that the options ask for on some series.
func (l *liveRun) configFor(names []string) (bank.Config, error) {
	return l.task.config(l.options, names, wiring{targets: pick.All(len(names))})
}

// announce says what the input is, and what the first series runs on.
func (l *liveRun) announce() error {
	status, err := l.fleet.Status(l.members[0].key)
	if err != nil {
		return err
	}
	l.info = status[0].Info
	l.describe(l.input.Reader)
	l.note("backend: " + describeBackend(l.info))
	return nil
}

func (l *liveRun) newMember(name string) (*member, error) {
	scorer, err := summary.New(summary.Config{Job: summary.Job(l.task.Job), Names: []string{name}, Horizon: l.horizon})
	if err != nil {
		return nil, err
	}
	m := &member{name: name, key: name, scorer: scorer, passed: l.task.Job == Clean && trigger.IsName(name)}
	if m.passed {
		scorer.MarkTrigger(0)
		l.note("note: " + fmt.Sprintf(passedThrough, phrase.Quote(name)))
	}
	l.members, l.byName[name] = append(l.members, m), m
	return m, nil
}

// admit refuses a block that has a series which the checkpoint lacks, unless such are to be added.
func (l *liveRun) admit(b *recording.Block) error {
	if l.saved == nil || l.options.AddNew {
		return nil
	}
	for row := range b.Rows {
		if _, name := b.Series(row); l.byName[name] == nil {
			return fmt.Errorf("the series %s is not in %s; to learn it too, give --add-new", phrase.Quote(name), l.options.State)
		}
	}
	return nil
}

// see notes a block's new series, and enlists those that have waited long enough.
func (l *liveRun) see(b *recording.Block) (err error) {
	for row, v := range b.Data {
		index, name := b.Series(row)
		if index == len(l.byIndex) {
			m := l.byName[name]
			if m == nil {
				if m, err = l.newMember(name); err != nil {
					return err
				}
				l.waiting = append(l.waiting, m)
			}
			l.byIndex = append(l.byIndex, m)
		}
		if l.waiting == nil || l.windowRows == 0 {
			continue
		}
		m := l.byIndex[index]
		l.sinceNew[m]++
		if l.sinceNew[m] > l.windowRows {
			if err := l.enlist(); err != nil {
				return err
			}
		}
		if !m.enlisted {
			m.window = append(m.window, v)
		}
	}
	if l.windowRows == 0 {
		return l.enlist()
	}
	return nil
}

// enlist adds the series that wait to the fleet, however few samples they have had.
func (l *liveRun) enlist() error {
	if l.waiting == nil {
		return nil
	}
	names := make([]string, len(l.waiting))
	for i, m := range l.waiting {
		names[i] = m.name
	}
	c, err := l.configFor(names)
	if err == nil && l.saved != nil {
		c, err = checkpoint.Newcomers(c, *l.saved)
	}
	if err != nil {
		return err
	}
	for i, m := range l.waiting {
		err := l.fleet.Add(m.key, c.Filters[i].Settings)
		if err == nil && m.window != nil {
			err = l.fleet.Calibrate(m.key, m.window)
		}
		if err != nil {
			return err
		}
		m.enlisted, m.window = true, nil
	}
	l.waiting = nil
	clear(l.sinceNew)
	if l.info.Backend == "" {
		return l.announce()
	}
	return nil
}
