package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// channelModel is the model of an input whose channels are fixed.
type channelModel struct {
	*bank.Bank
	runner *Runner
	// config has every default filled in. Its channels start with the input's, and its filters with those that are
	// written. Any more are the checkpoint's, and absent from the input.
	config bank.Config
	absent padding
	// targets has the channel of each filter that is written, and names has its name.
	targets []int
	names   []string
	info    bank.Info
	resumed bool
	// sized is set once checkSizes has passed an input.
	sized bool
	// saveTo is where the state is to be saved, or empty.
	saveTo string

	// window has the first rows until the bank is calibrated.
	window     []float32
	calibrated bool
	scores     scores
	// seasons are those of the last forecast.
	seasons []bank.Periods
}

const pairedByOrder = "the series of a long table are paired by their order of rows, not by time; check that they line up"

// startChannels loads the saved bank, if there is one and it suits the input, and otherwise makes one.
func startChannels(r *Runner, saved *bank.Config) (_ *channelModel, err error) {
	s, in := r.spec, r.input
	m := &channelModel{runner: r, resumed: saved != nil, saveTo: s.stateDestination()}
	if m.resumed {
		m.Bank, err = s.checkpoint().Resume(in.config, *saved, in.Info())
	} else {
		m.Bank, err = bank.New(in.config)
	}
	if err != nil {
		return nil, err
	}
	m.config, m.info, m.targets = m.Config(), m.Info(), in.wiring.targets
	if s.Offline {
		m.info = m.OfflineInfo()
	}
	if len(m.targets) == 0 {
		// The targets are the checkpoint's, and absent from the input.
		for _, f := range m.config.Filters {
			m.targets = append(m.targets, f.Target)
		}
	}
	m.names = pick.At(m.config.Names, m.targets)
	m.absent = newPadding(&m.config, in.width(), len(m.targets))
	in.config.Array = m.config.Array

	if err = cmp.Or(m.adoptOrigins(), m.suggestSeasons()); err == nil {
		err = m.announce(saved)
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// announce says what the input is and what the bank runs on, and refuses a bank that cannot do the job.
func (m *channelModel) announce(saved *bank.Config) error {
	r := m.runner
	if r.spec.Runtime.Backend == bank.GPU && m.info.Backend != bank.GPU {
		return message.Errorf("--backend is gpu, but %s; leave it out", m.info.Reason)
	}
	r.describe(r.input.Reader)
	if info := r.input.Info(); info.Long && (info.Time == nil || r.spec.Read.Table.IgnoreTimes) && (m.config.Array || len(m.config.Filters[0].Inputs) > 0) {
		differs := func(c recording.Channel) bool { return c.Length != info.Channels[0].Length }
		if m.config.Array && (slices.ContainsFunc(info.Channels, differs) || m.config.Channels > len(info.Channels)) {
			return message.Errorf("--array needs channels that are sampled together, and this table's series differ in length; " +
				"choose series of one length with --channels, or leave out --array")
		}
		r.warn(pairedByOrder)
	}
	r.noteBackend(m.info)
	r.announcePath(m.config.Path)
	if m.resumed {
		if err := m.announceResuming(saved); err != nil {
			return err
		}
	}
	if err := r.checkCoverage(m.config.Coverage); err != nil || r.window > 0 {
		return err
	}
	return m.noteTriggers()
}

func (m *channelModel) announceResuming(saved *bank.Config) error {
	r, state := m.runner, m.runner.spec.State
	r.note(fmt.Sprintf("resumed: %s, after %s", state, phrase.Count(m.Samples(), "row")))
	kept := len(m.config.Filters)
	if r.spec.AddNew {
		added, err := checkpoint.Newcomers(r.input.config, *saved)
		if err != nil {
			return err
		}
		kept -= added.Channels
		if added.Channels > 0 {
			r.note("note: new to the checkpoint: " + phrase.Names(added.Names))
		}
	}
	if lacking := m.config.Names[r.input.width():]; len(lacking) > 0 && len(r.input.wiring.targets) > 0 {
		r.note("note: absent from the input, and kept in the checkpoint: " + phrase.Names(lacking))
	}
	if kept < len(saved.Filters) && m.saveTo == state {
		m.saveTo = ""
		r.warn(r.spell("this run uses %d of the %d filters in %s, so it leaves that file as it is; give --save-state FILE to keep what they learn",
			kept, len(saved.Filters), state))
	}
	return nil
}

func (r *Runner) warnOfRate() {
	c := &r.input.config
	if c.Rate != 0 && c.Algorithm != bank.RFFKLMS && c.Algorithm != bank.RFFMC && c.Algorithm != bank.KLMS {
		r.warn(r.spell("--rate is the step size of rffklms, rffmc and klms; for samples a second, give --sample-rate"))
	}
}

func (r *Runner) noteBackend(info bank.Info) {
	text := fmt.Sprintf("backend: %s (%s)", info.Backend, info.Detail)
	switch {
	case info.Suspect:
		r.warn("the job runs on the CPU, since the GPU failed a check: " + info.Reason)
	case info.Reason != "":
		text += "; no GPU: " + info.Reason
	}
	r.note(text)
}

func (m *channelModel) width() int { return len(m.targets) }

func (m *channelModel) gather(f *stage.Frame, rows int) (open bool) {
	if m.calibrated {
		return false
	}
	size := m.runner.input.atMost(rows) * m.config.Channels
	if m.window == nil {
		m.window = make([]float32, 0, min(size, usualCalibrationRows*m.config.Channels))
	}
	m.window = append(m.window, f.In[:min(len(f.In), size-len(m.window))]...)
	return len(m.window) < size
}

func (m *channelModel) calibrate() error {
	window := m.window
	if window == nil {
		return nil
	}
	m.window, m.calibrated = nil, true
	if err := m.Calibrate(window); err != nil {
		return err
	}
	return m.noteTriggers()
}

func (m *channelModel) step(ctx context.Context, f *stage.Frame) (rows int, err error) {
	if width := m.runner.input.width(); len(f.In)%width != 0 {
		return 0, fmt.Errorf("the input has %d values, which is not whole rows of %d channels", len(f.In), width)
	}
	if len(f.Out) != f.Rows()*m.width() {
		return 0, fmt.Errorf("the output has %d values; %d rows of %d columns need %d", len(f.Out), f.Rows(), m.width(), f.Rows()*m.width())
	}
	before, wide := m.Samples(), m.absent.widen(f)
	err = m.StepBlock(ctx, bank.Block(*wide))
	m.absent.narrow(f, wide)
	return int(m.Samples() - before), err
}

func (m *channelModel) forecast(ctx context.Context, rows int) (bank.Forecast, error) {
	f, err := m.Forecast(ctx, rows)
	for _, plane := range []*[]float32{&f.Out, &f.Lower, &f.Upper} {
		*plane = firstColumns((*plane)[:0], *plane, len(m.config.Filters), m.width())
	}
	if err == nil {
		f.Seasons = f.Seasons[:m.width()]
		m.seasons = f.Seasons
	}
	return f, err
}

func (m *channelModel) score(f *stage.Frame, from *recording.Block) error {
	if err := m.startScores(); err != nil {
		return err
	}
	return m.scores.add(f, from)
}

func (m *channelModel) describe(result *Result) error {
	result.Steps, result.Backend, result.Resumed = result.Rows*int64(len(m.config.Filters)), m.info, m.resumed
	result.Seasons = m.listSeasons()
	if err := m.startScores(); err != nil {
		return err
	}
	return m.scores.describe(result)
}
